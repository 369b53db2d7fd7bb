package store

import (
	"cmp"

	api "github.com/h2c/h2c/generated/inbox"
)

// DiesWithInbox reports whether a task is at work. One that is queued, or paused for a usage limit, goes on under the next inbox.
func (r Record) DiesWithInbox() bool {
	return r.Task.Status == api.StatusWaiting || r.Task.Status == api.StatusRunning && r.Task.ResumesAt == 0
}

// LastPause returns the event with which a task that is paused stopped.
func (s *Store) LastPause(id string) (pause *api.Paused, err error) {
	err = s.readTask(id, func(c *conn, task head) error {
		event, err := c.latest(task.seq, kindPause)
		pause = cmp.Or(event.Paused, new(api.Paused))
		return err
	})
	return pause, err
}

// latest returns a task's last event of a kind, or an empty one.
func (c *conn) latest(task int64, kind string) (event api.Event, err error) {
	err = c.entries(func(entry Entry) error {
		event = entry.Event
		return nil
	}, "events e WHERE task = ? AND kind = ? ORDER BY seq DESC LIMIT 1", task, kind)
	return event, err
}

// activity says in a line what a running task is doing.
func (c *conn) activity(task int64) (line string, err error) {
	line = "Thinking"
	ended := map[string]bool{} // tool calls
	err = c.entries(func(entry Entry) error {
		switch e := entry.Event; {
		case e.ToolResult != nil:
			ended[e.ToolResult.ToolUseID] = true
			return nil
		case e.ToolUse != nil && !ended[e.ToolUse.ToolUseID]:
			line = e.ToolUse.ToolName + " " + e.ToolUse.Summary
		case e.ToolUse != nil:
			line = "Thinking, after " + e.ToolUse.ToolName + " " + e.ToolUse.Summary
		case e.Chunk != nil:
			line = "Writing"
		case e.ShellStarted != nil:
			line = "Running the " + string(e.ShellStarted.Purpose)
		case e.Retry != nil:
			line = "Trying the model again, after " + e.Retry.Cause
		case e.Paused != nil:
			line = "Waiting for a usage limit to reset"
		case e.ShellEnded == nil && e.Resumed == nil && e.Started == nil:
			return nil
		}
		return errEnough
	}, "events e WHERE task = ? ORDER BY seq DESC LIMIT 32", task)
	return line, err
}
