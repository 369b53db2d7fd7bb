package queue

import (
	"context"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Do has an operation carried out where its task, or its project, is.
func (q *Queue) Do(ctx context.Context, op task.Operation) (task.Result, error) {
	if op.Commands != nil {
		return q.executor.CarryOut(ctx, op)
	}
	record, err := q.Store.Record(op.TaskID)
	switch {
	case err != nil:
		return task.Result{}, err
	case op.Message != nil:
		return task.Result{}, q.tell(ctx, record, op)
	case op.Worktree != nil:
		return q.changeWorktree(ctx, record, op)
	}
	return q.executor.CarryOut(ctx, op)
}

// changeWorktree keeps tasks out of the worktree meanwhile, and records its new state.
func (q *Queue) changeWorktree(ctx context.Context, record store.Record, op task.Operation) (task.Result, error) {
	id := record.Job.WorktreeID
	if id == "" {
		return task.Result{}, api.ErrConflict.Errorf("%s has no worktree, so there is nothing to %s", record.Task.ID, op.Worktree.Action)
	}
	defer q.Withhold(id, "Its worktree is being committed, applied or discarded.")()
	if err := q.Store.CheckIdle(record); err != nil {
		return task.Result{}, err
	}
	result, err := q.executor.CarryOut(ctx, op)
	if err != nil || result.Worktree == nil {
		return result, err
	}
	if state := result.Worktree.Worktree.State; slices.Contains(state.Values(), state) {
		err = q.Store.SetWorktreeState(id, state)
	}
	return result, err
}

// Withhold starts no task of a conversation or a worktree, given by its id, until release is called.
// Their time in the queue does not count meanwhile.
func (q *Queue) Withhold(id, reason string) (release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.withheld[id] = append(q.withheld[id], reason)
	return func() {
		defer q.Changed()
		q.mu.Lock()
		defer q.mu.Unlock()
		q.withheld[id] = q.withheld[id][1:]
		if len(q.withheld[id]) == 0 {
			delete(q.withheld, id)
		}
	}
}

// keptBack says why a queued task does not compete for a place at all, if it does not. Its caller holds q.mu.
func (q *Queue) keptBack(t *Task) (reason string) {
	if len(t.awaits) > 0 {
		return "It waits for the tasks in its after or worktree_of to end."
	}
	for _, id := range t.shares() {
		if reasons := q.withheld[id]; reasons != nil {
			return reasons[0]
		}
	}
	return ""
}
