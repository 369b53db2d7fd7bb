package queue

import (
	"context"
	"errors"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Retry continues a failed task as a new one, and after it those that failed for depending on it.
// If it has been retried already, the latest retry stands for it, so repeating the call is harmless.
func (q *Queue) Retry(ctx context.Context, caller task.Caller, id string) (retryID string, dependents []string, err error) {
	first, err := q.Store.Record(id)
	if err != nil {
		return "", nil, err
	}
	if first.Task.Status != api.StatusFailed {
		return "", nil, api.ErrConflict.Errorf("%s is %s, and only a failed task is retried", id, first.Task.Status)
	}
	latest, err := q.latestTry(id)
	retryID = latest.Task.ID
	if err == nil && latest.Task.Status == api.StatusFailed {
		retryID, err = q.retry(ctx, caller, latest)
	}
	if err != nil {
		return "", nil, err
	}

	stranded, err := q.Store.Stranded(first)
	retried := map[string]bool{retryID: true}
	isRetried := func(id string) bool {
		latest, _ := q.latestTry(id)
		return retried[latest.Task.ID]
	}
	for _, record := range stranded {
		if !slices.ContainsFunc(record.Job.Dependencies(), isRetried) {
			continue
		}
		// One that is refused, or has another failed dependency, stays for a later retry.
		if id, err := q.retry(ctx, caller, record); err == nil {
			retried[id], dependents = true, append(dependents, id)
		}
	}
	return retryID, dependents, err
}

// latestTry follows a task's retries to the last.
func (q *Queue) latestTry(id string) (store.Record, error) {
	record, err := q.Store.Record(id)
	for err == nil && record.Task.RetriedBy != "" {
		record, err = q.Store.Record(record.Task.RetriedBy)
	}
	return record, err
}

func (q *Queue) retry(ctx context.Context, caller task.Caller, failed store.Record) (id string, err error) {
	if failed.Job.Hub != "" {
		return "", api.ErrConflict.Errorf("%s came from the hub; retry it there", failed.Task.ID)
	}
	failed.Task.Allow = failed.Job.Allow // what answers have added is not passed on
	if err := q.permitAs(caller.Approver, failed); err != nil {
		return "", err
	}
	request := task.Request{ID: task.NewTaskID(), Caller: caller.Name}
	request.Job, err = q.continuation(failed)
	if err != nil {
		return "", err
	}
	// Whoever retries a night's tasks has not read their checks. Format 1 did not record who had the scope.
	request.Job.Approver = caller.Approver && (failed.Job.NeedsApprover() != "" || q.Store.OnlyApproversDirected(failed))
	request.Prompt, request.Attachments, err = q.Store.Input(failed.Task.ID)
	if err != nil {
		return "", err
	}
	request.Messages, err = q.unread(failed.Task.ID, nil)
	if err != nil {
		return "", err
	}
	return q.Submit(ctx, request)
}

// continuation returns the job that takes up where a failed one stopped.
func (q *Queue) continuation(failed store.Record) (task.Job, error) {
	job := task.Job{TaskOptions: failed.Job.TaskOptions, Source: task.Source{RetryOf: failed.Task.ID, Continues: failed.Job.Continues}}
	prompted, err := q.tookPrompt(failed.Task.ID)
	if err != nil {
		return job, err
	}
	switch {
	case prompted:
		job.SessionID, job.Continues, job.Plan = failed.Task.SessionID, true, failed.Task.Planning
		job.Branch, job.Base, job.WorktreeOf, job.After = "", "", "", nil
	case failed.Task.Failure == api.FailureSessionNotFound || failed.Task.Worktree != nil && job.SessionID == "":
		job.SessionID, job.Continues = "", false
		job.Branch, job.Base, job.WorktreeOf, job.After = "", "", failed.Job.WorktreeID, nil
	default:
		err = q.followRetries(&job)
	}
	return job, err
}

func (q *Queue) tookPrompt(id string) (bool, error) {
	for batch, err := range q.Store.Replay(id, 0) {
		if err != nil || slices.ContainsFunc(batch, func(e store.Entry) bool { return e.Event.Session != nil }) {
			return err == nil, err
		}
	}
	return false, nil
}

// followRetries makes a job depend on the latest retry of each of its dependencies.
func (q *Queue) followRetries(job *task.Job) error {
	after := job.After
	job.After = nil
	for _, id := range after {
		latest, err := q.latestTry(id)
		switch {
		case errors.Is(err, api.ErrNotFound): // pruned
		case err != nil:
			return err
		case latest.Task.Status == api.StatusFailed:
			return api.ErrConflict.Errorf("it runs after %s, which has failed; retry that one, and this one follows", latest.Task.ID)
		default:
			job.After = append(job.After, latest.Task.ID)
		}
	}
	if job.WorktreeOf == "" {
		return nil
	}
	latest, err := q.latestTry(job.WorktreeOf)
	job.WorktreeOf = latest.Task.ID
	return err
}
