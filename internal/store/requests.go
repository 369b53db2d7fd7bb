package store

import (
	"cmp"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
)

// track keeps the table of a task's requests in step with its events.
func (c *conn) track(task int64, entry Entry) error {
	if request := entry.Event.PermissionRequest; request != nil {
		return c.exec("INSERT INTO requests VALUES (?, ?, ?, NULL)", task, request.RequestID, entry.Seq)
	}
	decision := entry.Event.Decision
	if decision == nil {
		return nil
	}
	if decision.RequestID != "" {
		if err := c.exec("UPDATE requests SET decision = ? WHERE task = ? AND id = ?", entry.Seq, task, decision.RequestID); err != nil {
			return err
		}
	}
	if decision.Behavior == "" || decision.ToolUseID == "" {
		return nil
	}
	return c.supersede(task, decision.ToolUseID, entry.Seq)
}

// supersede makes a decision the only one on its tool call that counts as approved or denied.
// The table of requests has a row for each call to find it by, whose event is its own decision.
func (c *conn) supersede(task int64, call string, seq int64) error {
	id := "call " + call
	err := c.exec("UPDATE events SET kind = ?3 WHERE task = ?1 AND seq = (SELECT decision FROM requests WHERE task = ?1 AND id = ?2)", task, id, kindOther)
	if err != nil {
		return err
	}
	return c.exec("INSERT OR REPLACE INTO requests VALUES (?1, ?2, ?3, ?3)", task, id, seq)
}

func (c *conn) awaitsAnswer(task int64) (bool, error) {
	found, err := c.number("SELECT 1 FROM requests INDEXED BY open_requests WHERE task = ? AND decision IS NULL LIMIT 1", task)
	return found != 0, err
}

func (c *conn) addRequests(seq int64, task *api.Task, latest int64) (err error) {
	task.Pending = []api.PermissionRequest{}
	if task.Status == api.StatusWaiting {
		err := c.entries(func(entry Entry) error {
			task.Pending = append(task.Pending, *entry.Event.PermissionRequest)
			return nil
		}, `requests r INDEXED BY open_requests
			JOIN events e ON e.task = r.task AND e.seq = r.event
			WHERE r.task = ? AND r.decision IS NULL ORDER BY r.event`, seq)
		if err != nil {
			return err
		}
	}
	if task.Approved, err = c.decisions(seq, kindApproved, latest); err != nil {
		return err
	}
	task.Denied, err = c.decisions(seq, kindDenied, latest)
	return err
}

// decisions returns the latest of a kind, oldest first, or all for 0.
func (c *conn) decisions(task int64, kind string, latest int64) ([]api.Decision, error) {
	decisions := []api.Decision{}
	err := c.entries(func(entry Entry) error {
		decision := *entry.Event.Decision
		decision.UpdatedInput = nil // it may be a whole file, and the event has it
		decisions = append(decisions, decision)
		return nil
	}, `events e INDEXED BY decisions
		WHERE task = ? AND kind = '`+kind+`' ORDER BY seq DESC LIMIT ?`, task, cmp.Or(latest, -1))
	slices.Reverse(decisions)
	return decisions, err
}

// Pending reports whether a task waits for the answer to a request.
func (s *Store) Pending(id, requestID string) (bool, error) {
	found, err := s.number(`SELECT 1 FROM tasks t JOIN requests r ON r.task = t.seq
		WHERE t.id = ? AND t.status = 'waiting' AND r.id = ? AND r.decision IS NULL`, id, requestID)
	return found != 0, err
}

// Request returns one of a task's requests and the decision on it. Either is nil if there is none.
func (s *Store) Request(id, requestID string) (request *api.PermissionRequest, decision *api.Decision, err error) {
	err = s.readTask(id, func(c *conn, task head) error {
		return c.entries(func(entry Entry) error {
			if entry.Event.Decision != nil {
				decision = entry.Event.Decision
			} else {
				request = entry.Event.PermissionRequest
			}
			return nil
		}, `requests r
			JOIN events e ON e.task = r.task AND e.seq IN (r.event, r.decision)
			WHERE r.task = ? AND r.id = ? AND r.event IS NOT r.decision`, task.seq, requestID)
	})
	return request, decision, err
}
