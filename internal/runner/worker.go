package runner

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/rules"
	"github.com/h2c/h2c/internal/claude/settings"
	"github.com/h2c/h2c/internal/outputschema"
	"github.com/h2c/h2c/internal/runner/policy"
	"github.com/h2c/h2c/internal/runner/warm"
	"github.com/h2c/h2c/internal/task"
)

// takeWorker gets a worker that is ready for the prompt, with the limits of this job. After an error there is none.
func (r *run) takeWorker(job task.Job) error {
	err := r.startWorker(job)
	if err == nil && job.SessionID != "" {
		err = r.showEarlierFiles()
	}
	if err != nil {
		r.closeWorker()
	}
	return err
}

func (r *run) closeWorker() {
	if r.worker.Worker != nil {
		r.worker.Close()
		r.worker = warm.Worker{}
	}
}

func (r *run) startWorker(job task.Job) error {
	launch := r.runner.launch(job)
	if job.OutputSchema != nil {
		schema, err := outputschema.Parse(job.OutputSchema)
		if err != nil {
			return err
		}
		r.schema, launch.Schema = schema, schema.Loose
	}
	// Again, since the folder may have got guards while the task was queued, or have them only in the worktree.
	err := cmp.Or(checkUnguarded(r.runner.Project.Dir, r.job.Cwd), checkUnguarded(r.site.root, r.job.Cwd))
	if err != nil {
		return err
	}
	r.site.move(&launch)

	limit, why := r.runner.Settings.StallTimeout, stalled(r.runner.Settings.StallTimeout)
	if timeout := time.Duration(r.job.TimeoutSeconds) * time.Second; timeout > 0 && timeout < limit {
		limit, why = timeout, timedOut(r.job.TimeoutSeconds)
	}
	ctx, cancel := withAwakeTimeout(r.ctx, limit, why)
	defer cancel()
	if r.worker, err = r.runner.pool.Take(ctx, launch, string(r.job.PermissionMode)); err != nil {
		return err
	}
	r.runner.with(func() { r.runner.login = r.worker.Account.Login() })

	r.policy = policy.Policy{
		Mode: job.PermissionMode, Project: r.runner.Project.Dir, Root: r.site.root, State: launch.State, Config: r.worker.Config,
		Planning: job.Plans(), Command: job.Command != "",
	}
	if r.job.PermissionMode == api.ModeBypass && r.worker.Config.BypassDisabled {
		return errBypassDisabled
	}
	if r.site.dir != r.site.root {
		return r.worker.WorkIn(ctx, r.site.dir)
	}
	return nil
}

// launch returns how a worker starts for a job in the project's own directory.
func (rn *Runner) launch(job task.Job) claude.Launch {
	launch := claude.Launch{
		Executable: rn.Settings.Claude,
		Dir:        rn.Project.Dir,
		Env:        rn.Env,
		Lock:       rn.Project.Path(workersLock),
		State:      string(rn.Project.Home),
		Resume:     job.SessionID,
		Model:      job.Model,
		Effort:     string(job.Effort),
		Allow:      job.Allow,
		Deny:       job.Deny,
		Plan:       job.Plans(),
		MaxTurns:   job.MaxTurns,
		BudgetUSD:  job.MaxBudgetUSD,
		Patience:   rn.Settings.ApprovalTimeout + time.Hour, // ours has to run out first
	}
	if job.SessionID == "" {
		launch.Instructions = job.Instructions
	}
	return launch
}

// move turns a launch in the project into one at the site, if that is in a worktree.
func (s site) move(launch *claude.Launch) {
	if s.origin == nil {
		return
	}
	project := launch.Dir
	launch.Dir = s.root
	launch.Worktree = rules.Worktree{Project: project, Checkout: s.origin.Top, Path: s.worktree}

	// In a subfolder or a linked worktree Claude Code also reads the main checkout's
	// local settings, but not when it is told where the project is.
	if main := s.origin.MainCheckout(); main != project && main != filepath.Dir(launch.State) {
		if file, err := settings.Load(settings.LocalFile(main)); err == nil { // else Claude Code skips it too
			_ = file.Get(&launch.Unfound) // any object fits
		}
	}
	if len(launch.Unfound) == 0 {
		launch.Unfound = nil
	}
}

// checkUnguarded refuses a cwd with guards of its own: a worker starts at the top, and would not load them.
func checkUnguarded(root, cwd string) error {
	if cwd == "." {
		return nil
	}
	dir := filepath.Join(root, cwd)
	for _, path := range []string{settings.ProjectFile(dir), settings.LocalFile(dir)} {
		var guard []string
		file, err := settings.Load(path)
		if err == nil {
			guard, err = file.Guard()
		}
		if guard != nil {
			err = fmt.Errorf("%s has %s", path, strings.Join(guard, "."))
		}
		if err != nil {
			return api.ErrInvalidRequest.Errorf("cwd %q has settings of its own, which a task would skip (%w); "+
				"leave cwd out, or enable an inbox in that folder", cwd, err)
		}
	}
	return nil
}
