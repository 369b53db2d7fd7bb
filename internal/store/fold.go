package store

import (
	"cmp"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// changesRecord reports whether fold, or the table of requests, makes anything of an event.
func changesRecord(e api.Event) bool {
	return e.Started != nil || e.Session != nil || e.PermissionRequest != nil || e.Decision != nil ||
		e.ShellEnded != nil || e.Paused != nil || e.Resumed != nil || e.Done != nil || e.Failed != nil
}

// refold brings a task's record up to date with an update whose events have been inserted.
func (c *conn) refold(id string, update Update) error {
	record, err := c.record(id)
	if err != nil {
		return err
	}
	task := &record.Task
	before := task.Usage
	task.Usage = cmp.Or(update.Usage, task.Usage)
	for _, event := range update.Events {
		fold(task, event)
	}
	if err := c.spend(before, task.Usage); err != nil {
		return err
	}
	if Ended(task.Status) && task.Started != 0 && record.Job.WorktreeID != "" {
		if err := c.noteWork(record, update.Texts[Changes]); err != nil {
			return err
		}
	}
	if task.Status == api.StatusRunning || task.Status == api.StatusWaiting {
		waiting, err := c.awaitsAnswer(record.Seq)
		if err != nil {
			return err
		}
		task.Status = api.StatusRunning
		if waiting {
			task.Status = api.StatusWaiting
		}
	}

	text, err := task.MarshalJSON()
	if err != nil {
		return err
	}
	return c.exec("UPDATE tasks SET status = ?, session = nullif(?, ''), record = ? WHERE seq = ?",
		string(task.Status), task.SessionID, text, record.Seq)
}

func fold(task *api.Task, e api.Event) {
	switch {
	case e.Started != nil:
		task.Status, task.Started, task.Branch = api.StatusRunning, e.Started.Time, e.Started.Branch
		if task.Branch != "" {
			task.Worktree = &api.Worktree{Path: e.Started.Worktree, Branch: task.Branch, State: api.WorktreeStateOpen}
		}
	case e.Session != nil:
		task.SessionID = cmp.Or(e.Session.SessionID, task.SessionID)
	case e.Decision != nil:
		foldGrant(task, *e.Decision)
	case e.ShellEnded != nil && e.ShellEnded.Purpose == api.PurposeCheck:
		attempts := cmp.Or(task.Check, new(api.Check)).Attempts + 1
		task.Check = &api.Check{Command: e.ShellEnded.Command, ExitCode: e.ShellEnded.ExitCode, Attempts: attempts}
	case e.Paused != nil:
		task.ResumesAt = e.Paused.ResumesAt
	case e.Resumed != nil:
		task.ResumesAt = 0
	case e.Done != nil:
		task.Status, task.Ended, task.Usage = api.StatusDone, e.Done.Time, cmp.Or(e.Done.Usage, task.Usage)
		task.ExitCode = new(int64(0))
	case e.Failed != nil:
		task.Status, task.Ended, task.Usage = api.StatusFailed, e.Failed.Time, cmp.Or(e.Failed.Usage, task.Usage)
		task.ExitCode, task.Failure, task.Stderr, task.ResumesAt = new(int64(1)), e.Failed.Failure, e.Failed.Stderr, 0
	}
}

func foldGrant(shown *api.Task, d api.Decision) {
	shown.PermissionMode = cmp.Or(d.PermissionMode, shown.PermissionMode)
	for _, rule := range d.Always {
		if !slices.Contains(shown.Allow, rule) {
			shown.Allow = append(shown.Allow, rule)
		}
	}
	if shown.Planning != nil && task.ApprovesPlan(d) {
		shown.Planning = new(false)
	}
}
