package claude

import (
	"context"
	"fmt"
	"slices"

	"github.com/h2c/h2c/internal/claude/rules"
)

// added is what a running worker has been given beyond its Launch's settings. Nothing of it goes to disk.
type added struct {
	Allow, Ask, Deny []string
	Hidden           map[string][]string // the sandbox's denyRead and denyWrite
	Effort           string
}

// settings returns all of it, since each change replaces the one before.
func (a added) settings() object {
	permissions := object{}
	for behavior, texts := range map[string][]string{"allow": a.Allow, "ask": a.Ask, "deny": a.Deny} {
		if len(texts) > 0 {
			permissions[behavior] = texts
		}
	}
	settings := object{"permissions": permissions}
	if len(a.Hidden) > 0 {
		settings["sandbox"] = object{"filesystem": a.Hidden}
	}
	if a.Effort != "" {
		settings["effortLevel"] = a.Effort
	}
	return settings
}

// apply reads the rules back, since Claude Code drops without a word those that it dislikes.
func (w *Worker) apply(ctx context.Context, settings object) error {
	if err := w.call(ctx, object{"subtype": "apply_flag_settings", "settings": settings}, nil); err != nil {
		return err
	}
	return w.readRules(ctx)
}

// AddRules adds rules for as long as the worker lives. It returns those that are not in effect all the same.
func (w *Worker) AddRules(ctx context.Context, allow, deny []string) (missing []string, err error) {
	w.added.Allow, w.added.Deny = slices.Concat(w.added.Allow, allow), slices.Concat(w.added.Deny, deny)
	err = w.apply(ctx, w.added.settings())
	return w.Config.lacks(slices.Concat(allow, deny)), err
}

// lacks returns the rules that are not in effect, or nil.
func (c Config) lacks(texts []string) (missing []string) {
	for _, text := range texts {
		if !slices.ContainsFunc(c.Rules, func(rule rules.Rule) bool { return rules.Same(rule.Text, text) }) {
			missing = append(missing, text)
		}
	}
	return missing
}

// A needsRulesError says that a worker has to start again, with these deny rules on its command line.
type needsRulesError struct{ deny []string }

func (e *needsRulesError) Error() string {
	return fmt.Sprintf("the deny rules %q were not accepted by Claude Code", e.deny)
}

// takeRules gives a worker its task's rules, and in a worktree the counterparts of every guard.
func (w *Worker) takeRules(ctx context.Context, launch Launch) error {
	deny := slices.Clone(launch.Deny)
	if launch.Worktree.Path != "" {
		if err := w.guardWorktree(ctx, launch.Worktree); err != nil {
			return err
		}
		for _, text := range launch.Deny {
			deny = append(deny, launch.Worktree.Counterparts(rules.Rule{Text: text}, w.Config.Anchors)...)
		}
	}
	w.Config.OwnersRules = w.Config.Rules

	if len(launch.Allow)+len(deny) > 0 {
		if _, err := w.AddRules(ctx, launch.Allow, deny); err != nil {
			return err
		}
	}
	w.Config.Unapplied = w.Config.lacks(launch.Allow)
	// There is no flag for an ask rule, so where one cannot be added it becomes a deny rule.
	if missing := w.Config.lacks(slices.Concat(w.added.Deny, w.added.Ask)); missing != nil {
		return &needsRulesError{missing}
	}
	return nil
}

// Adopt makes a worker that was started with launch.Plain, and has had no prompt, into one of launch.
// Its model has to be in Aliases: given a name, Claude Code would first call the model to try it out.
func (w *Worker) Adopt(ctx context.Context, launch Launch) error {
	if launch.Model != "" {
		if err := w.call(ctx, object{"subtype": "set_model", "model": w.Aliases[launch.Model]}, nil); err != nil {
			return err
		}
	}
	if launch.Effort != "" {
		w.added.Effort = launch.Effort
		if err := w.apply(ctx, w.added.settings()); err != nil {
			return err
		}
	}
	return w.takeRules(ctx, launch)
}
