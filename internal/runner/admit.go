package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Admit checks a job against this project and its owner's caps.
func (rn *Runner) Admit(ctx context.Context, job task.Job, origin *store.Record) (_ task.Job, err error) {
	if err := cmp.Or(rn.checkRoute(job.Route()), rn.Permit(job)); err != nil {
		return job, err
	}
	if job.Command != "" && !job.Continues && len(job.Dependencies()) == 0 { // which might write it
		if catalog, err := rn.pool.Catalog(ctx); err == nil { // else it is checked when the task starts
			if err := checkCommand(job.Command, catalog.Commands); err != nil {
				return job, err
			}
		}
	}
	job.Project = ""
	if job.Cwd != "" {
		if job.Cwd, err = within(rn.Project.Dir, job.Cwd); err != nil {
			return job, err
		}
		if err := checkUnguarded(rn.Project.Dir, job.Cwd); err != nil {
			return job, err
		}
	}
	if origin != nil {
		return job, nil
	}

	job.Cwd, job.Isolation = cmp.Or(job.Cwd, "."), cmp.Or(job.Isolation, api.IsolationNone)
	if job.Isolation == api.IsolationWorktree {
		err = rn.admitWorktree(ctx, job)
	}
	return job, err
}

func (rn *Runner) checkRoute(route task.Route) error {
	if route.Label+route.Node != "" {
		return api.ErrInvalidRequest.Errorf("label and node choose among a hub's nodes, and this is one project's inbox; leave them out")
	}
	if route.Project == "" || rn.Project.IsCalled(route.Project) {
		return nil
	}
	return api.ErrInvalidRequest.Errorf("this inbox serves the project %s (%s), not %.200q; send the task to that project's inbox",
		rn.Project.Name(), rn.Project.Dir, route.Project)
}

// trusts reports whether a caller could have any command run.
func (rn *Runner) trusts(approver bool) bool {
	return approver && rn.Settings.Caps.Allows(api.ModeBypass)
}

// Permit checks a job against the owner's caps.
func (rn *Runner) Permit(job task.Job) error {
	caps := rn.Settings.Caps
	over := func(name string, most any) error {
		return api.ErrInvalidRequest.Errorf("the owner caps %s at %v; ask for less, or leave it out", name, most)
	}
	outside := func(name string, allowed []string) error {
		return api.ErrForbidden.Errorf("the owner limits %s to %s", name, strings.Join(allowed, ", "))
	}
	switch {
	case caps.Turns > 0 && job.MaxTurns > int64(caps.Turns):
		return over("max_turns", caps.Turns)
	case caps.BudgetUSD > 0 && job.MaxBudgetUSD > caps.BudgetUSD:
		return over("max_budget_usd", caps.BudgetUSD)
	case caps.Seconds > 0 && job.TimeoutSeconds > int64(caps.Seconds):
		return over("timeout_seconds", caps.Seconds)
	case len(caps.Models) > 0 && job.Model != "" && !slices.Contains(caps.Models, job.Model):
		return outside("model", caps.Models)
	case !caps.Allows(job.PermissionMode):
		return outside("permission_mode", caps.Modes)
	case len(job.Allow) > 0 && !caps.Allows(api.ModeBypass):
		return api.ErrForbidden.Errorf("an allow rule is as good as the mode bypass, which the owner's permission_modes leave out")
	case job.Check != "" && !rn.trusts(job.Approver) && !slices.Contains(rn.Settings.Checks, strings.TrimSpace(job.Check)):
		return api.ErrForbidden.Errorf("check must be one of the owner's checks (%.1000s), unless the caller has the scope approve and may use the mode bypass",
			cmp.Or(strings.Join(rn.Settings.Checks, "; "), "none is set"))
	}
	return nil
}

// shownCaps returns the owner's caps as callers see them.
func shownCaps(settings config.Settings) *api.Caps {
	modes := slices.DeleteFunc(api.Mode("").Values(), func(mode api.Mode) bool { return !settings.Caps.Allows(mode) })
	return &api.Caps{PermissionModes: modes, Models: settings.Caps.Models, Checks: settings.Checks}
}

// capped gives a job the owner's caps wherever it has no limit of its own.
func capped(job task.Job, caps config.Caps) task.Job {
	job.MaxTurns = cmp.Or(job.MaxTurns, int64(caps.Turns))
	job.MaxBudgetUSD = cmp.Or(job.MaxBudgetUSD, caps.BudgetUSD)
	job.TimeoutSeconds = cmp.Or(job.TimeoutSeconds, int64(caps.Seconds))
	return job
}

// within returns the path from root to dir, which must be a directory inside it once symlinks are resolved.
func within(root, dir string) (string, error) {
	path := dir
	if !filepath.IsAbs(dir) {
		path = filepath.Join(root, dir)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		relative, _ := filepath.Rel(root, resolved)
		if info, err := os.Stat(resolved); err == nil && info.IsDir() && filepath.IsLocal(relative) && project.Contains(root, root, dir) {
			return filepath.ToSlash(relative), nil
		}
	}
	// One answer for all, so that a caller learns nothing about what lies outside.
	return "", api.ErrInvalidRequest.Errorf("cwd %.200q is not a directory inside the project %s", dir, root)
}
