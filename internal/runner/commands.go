package runner

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/clip"
)

// custom returns the skills and custom commands.
func custom(all []claude.Command) (commands []api.Command) {
	for _, c := range all {
		if !c.Builtin {
			commands = append(commands, api.Command{Name: c.Name, Description: oneLine(c.Description), ArgumentHint: oneLine(c.ArgumentHint)})
		}
	}
	slices.SortFunc(commands, func(a, b api.Command) int { return cmp.Compare(a.Name, b.Name) })
	return commands
}

// checkCommand refuses any name but a skill's or a custom command's. Claude Code would take an unknown one for text.
func checkCommand(name string, all []claude.Command) error {
	if slices.ContainsFunc(all, func(c claude.Command) bool { return c.Is(name) && !c.Builtin }) {
		return nil
	}
	var names []string
	for _, c := range custom(all) {
		names = append(names, c.Name)
	}
	known := clip.Text(cmp.Or(strings.Join(names, ", "), "none"), 1500)
	if slices.ContainsFunc(all, func(c claude.Command) bool { return c.Is(name) }) {
		return api.ErrInvalidRequest.Errorf("the command %q is built into Claude Code, and a task runs only the owner's and the project's: %s", name, known)
	}
	return api.ErrInvalidRequest.Errorf("there is no command %.200q; the project has %s", name, known)
}

// commandExpanded is called before the first tool of a task that is a command.
func (t *turn) commandExpanded() {
	t.expanding = false
	hooked, err := t.worker.AfterCommand(t.ctx)
	t.abort = cmp.Or(t.abort, err)
	forked := t.session == "" // it runs in a subagent, before the turn opens
	t.policy.Config, t.policy.Unprompted = t.worker.Config, hooked || forked
}
