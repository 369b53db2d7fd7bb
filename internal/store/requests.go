package store

import (
	api "github.com/h2c/h2c/generated/inbox"
)

// track keeps the table of a task's requests in step with its events.
func (c *conn) track(task int64, entry Entry) error {
	if request := entry.Event.PermissionRequest; request != nil {
		return c.exec("INSERT INTO requests VALUES (?, ?, ?, NULL)", task, request.RequestID, entry.Seq)
	}
	if decision := entry.Event.Decision; decision != nil && decision.RequestID != "" {
		return c.exec("UPDATE requests SET decision = ? WHERE task = ? AND id = ?", entry.Seq, task, decision.RequestID)
	}
	return nil
}

func (c *conn) awaitsAnswer(task int64) (bool, error) {
	found, err := c.number("SELECT 1 FROM requests INDEXED BY open_requests WHERE task = ? AND decision IS NULL LIMIT 1", task)
	return found != 0, err
}

func (c *conn) addRequests(seq int64, task *api.Task) error {
	task.Pending, task.Denied, task.Approved = []api.PermissionRequest{}, []api.Decision{}, []api.Decision{}
	if task.Status == api.StatusWaiting {
		err := c.entries(func(entry Entry) error {
			task.Pending = append(task.Pending, *entry.Event.PermissionRequest)
			return nil
		}, `SELECT e.task, e.seq, e.kind, e.data FROM requests r INDEXED BY open_requests
			JOIN events e ON e.task = r.task AND e.seq = r.event
			WHERE r.task = ? AND r.decision IS NULL ORDER BY r.event`, seq)
		if err != nil {
			return err
		}
	}

	return c.entries(func(entry Entry) error {
		decision := *entry.Event.Decision
		decision.UpdatedInput = nil // it may be a whole file, and the event has it
		switch {
		case decision.Behavior == api.BehaviorDeny:
			task.Denied = append(task.Denied, decision)
		case decision.By == api.DecisionByCaller:
			task.Approved = append(task.Approved, decision)
		}
		return nil
	}, "SELECT task, seq, kind, data FROM events INDEXED BY decisions WHERE task = ? AND kind = 'decision' ORDER BY seq", seq)
}

// Request returns one of a task's requests and the decision on it. Either is nil if there is none.
func (s *Store) Request(id, requestID string) (request *api.PermissionRequest, decision *api.Decision, err error) {
	err = s.read(func(c *conn) error {
		task, err := c.head(id)
		if err != nil {
			return err
		}
		return c.entries(func(entry Entry) error {
			if entry.Event.Decision != nil {
				decision = entry.Event.Decision
			} else {
				request = entry.Event.PermissionRequest
			}
			return nil
		}, `SELECT e.task, e.seq, e.kind, e.data FROM requests r
			JOIN events e ON e.task = r.task AND e.seq IN (r.event, r.decision)
			WHERE r.task = ? AND r.id = ?`, task.seq, requestID)
	})
	return request, decision, err
}
