package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/clip"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// admitWorktree checks a job that starts a conversation in a worktree.
func (rn *Runner) admitWorktree(ctx context.Context, job task.Job) error {
	repo, err := rn.repos.Open(ctx, rn.Project.Dir)
	if err != nil {
		err = fmt.Errorf("isolation worktree needs git (%w); use none or shared", err)
	} else if job.Branch+job.Base != "" {
		err = rn.checkStart(ctx, repo, job)
	}
	if err == nil || exhausted(err) { // trouble that will pass is for the task's start to wait out
		return nil
	}
	return api.ErrInvalidRequest.Errorf("%w", err)
}

// checkStart refuses a branch or a base with which a job is already known to fail.
func (rn *Runner) checkStart(ctx context.Context, repo *workspace.Repo, job task.Job) error {
	unfinished, err := rn.Store.Unfinished()
	if err != nil {
		return err
	}
	if job.Branch != "" {
		if err := repo.CheckBranch(ctx, job.Branch); err != nil {
			return fmt.Errorf("branch: %w", err)
		}
		i := slices.IndexFunc(unfinished, func(other store.Record) bool { return workspace.Clash(job.Branch, other.Job.Branch) })
		if i >= 0 {
			return fmt.Errorf("branch: %q cannot be a new branch, since %s is to make %q", job.Branch, unfinished[i].Task.ID, unfinished[i].Job.Branch)
		}
	}
	if job.Base == "" {
		return nil
	}
	makesBase := func(other store.Record) bool {
		return slices.Contains(job.After, other.Task.ID) && other.Job.Branch == job.Base
	}
	if err := repo.CheckBase(ctx, job.Base); err != nil && !slices.ContainsFunc(unfinished, makesBase) {
		return fmt.Errorf("base: %w", err)
	}
	return nil
}

// takeWorktree gives the task its worktree, if it is to have one: a new one, or the one that it joins.
func (r *run) takeWorktree() error {
	switch {
	case r.job.WorktreeID == "" || r.job.Worktree.Path != "":
		return nil
	case r.job.WorktreeID == r.task.ID:
		return r.makeWorktree()
	}
	first, err := r.runner.Store.FirstIn(r.job.WorktreeID)
	r.job.Worktree = first.Job.Worktree
	return err
}

// makeWorktree leaves what it has made to unprepare, if it fails.
func (r *run) makeWorktree() error {
	p := r.runner.Project
	repo, err := r.runner.repos.Open(r.ctx, p.Dir)
	if err != nil {
		return err
	}
	worktree, err := repo.AddWorktree(r.ctx, worktreePath(p, r.task.ID), workspace.Start{Branch: r.job.Branch, Base: r.job.Base})
	if err != nil {
		return r.setupFailure(err)
	}
	r.job.Worktree = task.Worktree(worktree)

	var setup func() error
	if r.runner.Settings.WorktreeSetup != "" {
		setup = func() error { return r.setUp(repo) }
	}
	unfilled, err := repo.Prepare(r.ctx, worktree, privateZones(p, repo.Top), setup)
	for _, name := range unfilled {
		r.outcome.Notice("The submodule %s could not be filled from the checkout, which may lack its commit. `git submodule update --init` fetches that.", name)
	}
	return r.setupFailure(err)
}

// setupFailure names what kept a worktree from being made, unless the task was stopped or the trouble will pass.
func (r *run) setupFailure(err error) error {
	_, named := errors.AsType[*task.Failure](err)
	if err == nil || named || exhausted(err) {
		return err
	}
	return cmp.Or[error](context.Cause(r.ctx), task.Failf(api.FailureSetupFailed, "The worktree could not be made ready: %v.", err))
}

// setUp runs the owner's command in a new worktree.
func (r *run) setUp(repo *workspace.Repo) error {
	p, command := r.runner.Project, r.runner.Settings.WorktreeSetup
	dir, err := inWorktree(p, repo, r.job.Worktree)
	if err != nil {
		return err
	}
	ended, err := r.shell(r.ctx, api.PurposeSetup, command, dir, "H2C_PROJECT_DIR="+p.Dir)
	if failure, ok := errors.AsType[*task.Failure](err); ok && failure.Code == api.FailureStalled {
		return task.Failf(api.FailureSetupFailed, "%s", failure.Reason)
	}
	if err != nil || ended.ExitCode == 0 {
		return err
	}
	last := clip.Tail{Size: 500} // the log has more
	_, _ = last.Write([]byte(ended.Output))
	printed := strings.Join(strings.Fields(last.String()), " ")
	return task.Failf(api.FailureSetupFailed, "The worktree_setup `%s` exited with %d: %s", oneLine(command), ended.ExitCode, cmp.Or(printed, "it printed nothing."))
}

// unprepare removes the worktree, if any, that was made for a task which then did not start.
func (rn *Runner) unprepare(id string, job task.Job) {
	if job.Isolation != api.IsolationWorktree {
		return
	}
	path := worktreePath(rn.Project, id)
	if !(workspace.Worktree{Path: path}).Remains() {
		return
	}
	repo, err := workspace.Open(context.Background(), rn.Project.Dir)
	if err == nil {
		err = repo.DropWorktree(context.Background(), path)
	}
	if err != nil {
		rn.Log.Warn("removing an unused worktree", "task", id, "error", err)
	}
}
