package queue

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// joinWorktree returns a job with worktree_of as it is to be stored.
func (q *Queue) joinWorktree(job task.Job) (task.Job, error) {
	other, err := q.Store.Record(job.WorktreeOf)
	if err != nil {
		return job, err
	}
	first, err := q.Store.FirstIn(other.Job.WorktreeID)
	switch {
	case err != nil:
		return job, err
	case other.Job.WorktreeID == "" || first.Seq == 0 && store.Ended(other.Task.Status):
		return job, api.ErrInvalidRequest.Errorf("worktree_of names %s, which has no worktree", other.Task.ID)
	case other.Job.Project != "" && cmp.Or(job.Project, other.Job.Project) != other.Job.Project:
		return job, api.ErrInvalidRequest.Errorf("the worktree of %s is in the project %s; leave project out", other.Task.ID, other.Job.Project)
	case other.Job.Project != "" && job.Label+job.Node != "" && (job.Label != other.Job.Label || job.Node != other.Job.Node) && job.Node != first.Task.Node:
		return job, api.ErrInvalidRequest.Errorf("the worktree of %s decides on the node; leave label and node out", other.Task.ID)
	}
	if job.PermissionMode != api.ModeReadOnly {
		if err := q.permitAs(job.Approver, other); err != nil {
			return job, err
		}
	}
	job.Project = cmp.Or(job.Project, other.Job.Project)
	job.WorktreeID, job.Worktree = other.Job.WorktreeID, first.Job.Worktree
	return job, checkKept(first)
}

// checkKept refuses to go on in a worktree that is gone.
func checkKept(record store.Record) error {
	if record.Discarded() {
		return api.ErrConflict.Errorf("the worktree of %s has been discarded; start a new task", record.Task.ID)
	}
	return nil
}

// await makes a new task wait for its dependencies. Its caller holds q.mu.
func (q *Queue) await(t *Task) {
	t.awaits = t.Job.Dependencies()
	for _, id := range t.awaits {
		q.dependents[id] = append(q.dependents[id], t)
		q.mayHaveEnded(id)
	}
}

// mayHaveEnded has the scheduler look at a task, if others wait for it. Its caller holds q.mu.
func (q *Queue) mayHaveEnded(id string) {
	if len(q.dependents[id]) > 0 {
		q.toResolve[id] = true
		signal(q.wake)
	}
}

// resolve frees or fails the tasks that wait for one which has ended.
func (q *Queue) resolve() {
	q.mu.Lock()
	ids := slices.Collect(maps.Keys(q.toResolve))
	clear(q.toResolve)
	q.mu.Unlock()

	for _, id := range ids {
		if err := q.resolveFor(id); err != nil {
			q.Log.Error("looking at a dependency", "task", id, "error", err)
			q.mu.Lock()
			q.toResolve[id] = true // at the next tick
			q.mu.Unlock()
		}
	}
}

func (q *Queue) resolveFor(id string) error {
	ended, err := q.Store.Record(id)
	pruned := errors.Is(err, api.ErrNotFound) // so it ended long ago, and had it failed they would have too
	if !pruned && (err != nil || !store.Ended(ended.Task.Status)) {
		return err
	}
	q.mu.Lock()
	dependents := slices.Clone(q.dependents[id])
	q.mu.Unlock()

	for _, t := range dependents {
		if err := q.release(t, id, ended.Task); err != nil {
			return err
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dependents[id] = q.dependents[id][len(dependents):]
	if len(q.dependents[id]) == 0 {
		delete(q.dependents, id)
	}
	return nil
}

// release ends one task's wait for another.
func (q *Queue) release(t *Task, id string, ended api.Task) (err error) {
	if ended.Status == api.StatusFailed && slices.Contains(t.Job.After, id) {
		return t.expire(task.Failf(api.FailureDependencyFailed, "It was to run after %s, which failed (%s). A retry of that one brings it back.", id, ended.Failure))
	}
	var first store.Record
	if id == t.Job.WorktreeOf {
		first, err = q.Store.FirstIn(t.Job.WorktreeID)
		if err != nil {
			return err
		}
		if first.Seq == 0 {
			return t.expire(task.Failf(api.FailureDependencyFailed, "It was to work in the worktree of %s, which ended without one.", id))
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	t.route.Node = cmp.Or(first.Task.Node, t.route.Node)
	t.awaits = slices.DeleteFunc(t.awaits, func(other string) bool { return other == id })
	return nil
}
