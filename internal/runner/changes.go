package runner

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/task"
)

// watch begins to note the state of the checkout, which can go on while the model thinks.
func (r *run) watch() {
	job, at := r.job, r.site
	snapshot := sync.OnceValues(func() (*workspace.Baseline, error) {
		repo, err := r.repository(at)
		if err != nil || job.PermissionMode == api.ModeReadOnly { // whatever changes meanwhile is not its doing
			return nil, err
		}
		return repo.Watch(r.ctx, r.runner.Project.Path(baselines, r.task.ID), r.zones(repo, at)...)
	})
	r.snapshot = snapshot
	go func() { _, _ = snapshot() }()
}

// awaitSnapshot must return before anything of the task's can change a file. A task runs even where that has failed.
func (r *run) awaitSnapshot() {
	if r.snapshot == nil {
		return
	}
	baseline, err := r.snapshot()
	r.snapshot, r.baseline = nil, baseline
	switch {
	case baseline != nil:
		if r.job.WorktreeID == r.task.ID { // it is new, and nobody else's
			r.baseline.Untouched()
		}
		r.withholdDenied(ownerDenies(r.policy.Config))
	case errors.Is(err, workspace.ErrNoGit):
	case err == nil || r.ctx.Err() != nil: // it only reads, or was stopped before it could do anything
		r.outcome.Changes, r.outcome.Patch = &api.Changes{}, new("")
	default:
		r.outcome.Notice("The task's changes are not being recorded: %v", err)
	}
}

// repository returns the one that the task works in. If its cwd is in a submodule
// or a nested one, that is the project's, as long as its changes would show there.
func (r *run) repository(at site) (*workspace.Repo, error) {
	repo, err := r.runner.repos.Open(r.ctx, at.dir)
	if err != nil || len(repo.Top) <= len(at.root) {
		return repo, err
	}
	if outer, err := workspace.Open(r.ctx, at.root); err == nil && !outer.Ignores(r.ctx, repo.Top) {
		return outer, nil
	}
	return repo, nil
}

// zones says what is private in the checkout that the task works in.
func (r *run) zones(repo *workspace.Repo, at site) []workspace.Zone {
	if at.origin == nil {
		return privateZones(r.runner.Project, repo.Top)
	}
	return worktreeZones(r.runner.Project, at.origin.Top)
}

const maxListedFiles = 1000

// measure adds to an outcome what has changed since a baseline, if there is one.
func measure(o *task.Outcome, baseline *workspace.Baseline, job task.Job) {
	if baseline == nil {
		return
	}
	// Not the task's context: a task that was cancelled has changes too.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	changes, err := baseline.Changes(ctx)
	if err != nil {
		o.Notice("The task's changes could not be recorded: %v", err)
		return
	}

	o.Changes = &api.Changes{FilesChanged: int64(len(changes.Files)), Shared: job.Isolation != api.IsolationWorktree}
	for i, file := range changes.Files {
		o.Changes.Additions += file.Additions
		o.Changes.Deletions += file.Deletions
		if i < maxListedFiles {
			o.Changes.Files = append(o.Changes.Files, api.FileChange{
				Path: strings.ToValidUTF8(file.Path, "\uFFFD"), Change: api.FileChangeChange(file.Kind),
				Additions: file.Additions, Deletions: file.Deletions, Binary: file.Binary,
			})
		}
	}
	if len(changes.Unseen) > 0 {
		o.Notice("The task's changes could not be recorded in %s", oneLine(strings.Join(changes.Unseen, ", ")))
	}
	if changes.Omitted != "" {
		o.Notice("The task's patch was not stored: %s", changes.Omitted)
		return
	}
	if len(changes.Skipped) > 0 {
		o.Notice("The task's patch leaves out %s", oneLine(strings.Join(changes.Skipped, ", ")))
	}
	if len(changes.Withheld) > 0 {
		o.Notice("The task's patch leaves out what is private: %s", oneLine(strings.Join(changes.Withheld, ", ")))
	}
	o.Patch = &changes.Patch
}
