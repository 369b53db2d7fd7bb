package queue

import (
	"cmp"
	"context"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Submit stores a task for a caller, and returns its id once it is on disk.
// For a request whose idempotency key is known, that is the first task's.
func (q *Queue) Submit(ctx context.Context, request task.Request) (id string, err error) {
	if err := checkScope(request.Job); err != nil {
		return "", err
	}
	first, err := q.Store.Redeem(request.Receipt)
	if err != nil || first.Seq != 0 {
		return first.Task.ID, err
	}
	if request.Job, err = q.admit(ctx, request.Job); err != nil {
		return "", err
	}
	if request.Job.Isolation == api.IsolationWorktree {
		request.Job.WorktreeID = cmp.Or(request.Job.WorktreeID, request.ID)
	}
	record := NewRecord(request)

	// It has its place before anybody can know of it, and so cancel it. A claim waits for the store.
	t := q.newTask(record)
	t.writing.Lock()
	defer t.writing.Unlock()
	if err := q.accept(t); err != nil {
		return "", err
	}
	stored, err := q.Store.Create(record, request)
	if err != nil || stored.Task.ID != t.ID {
		t.forget()
	}
	return stored.Task.ID, err
}

func checkScope(job task.Job) error {
	if option := job.NeedsApprover(); option != "" && !job.Approver {
		return api.ErrForbidden.Errorf("%s needs the scope approve, which no task has whatever its key", option)
	}
	return nil
}

// permitAs refuses a caller who could not create a task as it is now, and so may not direct it or its work.
func (q *Queue) permitAs(approver bool, record store.Record) error {
	job := record.Job.AsNow(record.Task)
	job.Approver, job.Node = approver, cmp.Or(record.Task.Node, job.Node)
	if err := cmp.Or(checkScope(job), q.executor.Permit(job)); err != nil {
		return api.ErrForbidden.Errorf("this needs all that creating %s would: %v", record.Task.ID, err)
	}
	return nil
}

// admit settles where a job runs.
func (q *Queue) admit(ctx context.Context, job task.Job) (_ task.Job, err error) {
	for _, id := range job.After {
		if _, err := q.Store.Record(id); err != nil {
			return job, err
		}
	}
	if job.SessionID != "" {
		return q.admitFollowUp(ctx, job)
	}
	if job.WorktreeOf != "" {
		job, err = q.joinWorktree(job)
		if err != nil {
			return job, err
		}
	}
	return q.executor.Admit(ctx, job, nil)
}

// admitFollowUp makes a job run where its conversation began.
func (q *Queue) admitFollowUp(ctx context.Context, job task.Job) (task.Job, error) {
	origin, err := q.Store.Origin(job.SessionID)
	if err := cmp.Or(err, checkKept(origin)); err != nil {
		return job, err
	}
	if job, err = q.executor.Admit(ctx, job, &origin); err != nil {
		return job, err
	}

	cwd, isolation := origin.Task.Cwd, origin.Task.Isolation
	job.Cwd, job.Isolation = cmp.Or(job.Cwd, cwd), cmp.Or(job.Isolation, isolation)
	job.Worktree, job.WorktreeID = origin.Job.Worktree, origin.Job.WorktreeID
	if job.Cwd != cwd || (job.Isolation == api.IsolationWorktree) != (isolation == api.IsolationWorktree) {
		return job, api.ErrInvalidRequest.Errorf("this conversation began with cwd %q and isolation %s, and continues there; leave both out",
			cwd, isolation)
	}
	return job, nil
}

func (q *Queue) accept(t *Task) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.refusesNew():
		return api.ErrStopping.Errorf("this inbox is finishing its tasks and will then stop; `h2c enable` keeps it open")
	case len(q.queued) >= maxQueued:
		return api.ErrQueueFull.Errorf("the queue is at its limit of %d tasks; wait, or cancel some", maxQueued)
	}
	q.add(t)
	return nil
}

// NewRecord returns the queued task that a request becomes.
func NewRecord(request task.Request) store.Record {
	job := request.Job
	return store.Record{Job: job, Holder: request.Holder, Task: api.Task{
		ID:             request.ID,
		Status:         api.StatusQueued,
		Title:          request.Title(),
		SubmittedBy:    request.Caller,
		PermissionMode: cmp.Or(job.PermissionMode, api.ModeApprove),
		Allow:          job.Allow,
		Planning:       job.Plan,
		Model:          job.Model,
		Effort:         job.Effort,
		RetryOf:        job.RetryOf,
		Isolation:      cmp.Or(job.Isolation, api.IsolationNone),
		Cwd:            cmp.Or(job.Cwd, "."),
		SessionID:      job.SessionID,
		Project:        job.Project,
		Created:        time.Now().UnixMilli(),
	}}
}
