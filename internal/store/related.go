package store

import (
	"cmp"

	api "github.com/h2c/h2c/generated/inbox"
)

// Conversation returns the latest task of a session.
func (s *Store) Conversation(session string) (Record, error) { return s.inSession(session, "DESC") }

// Origin returns the first task of a session.
func (s *Store) Origin(session string) (Record, error) { return s.inSession(session, "ASC") }

func (s *Store) inSession(session, order string) (Record, error) {
	record, err := s.first("session = ? ORDER BY seq "+order, session)
	if err == nil && record.Seq == 0 {
		err = noConversation(session)
	}
	return record, err
}

// first returns the first task that meets a condition, or a zero Record.
func (s *Store) first(condition string, args ...any) (Record, error) {
	return get(s, func(c *conn) (Record, error) { return c.first(condition, args...) })
}

func noConversation(session string) error {
	return api.ErrNotFound.Errorf("h2c started no conversation %.100q for this project; use the sessionId of one of its tasks", session)
}

// WithFiles returns the ids of a session's tasks that may have got attachments.
func (s *Store) WithFiles(session string) (ids []string, err error) {
	err = s.query(func(r row) { ids = append(ids, r.ColumnText(0)) },
		`SELECT id FROM tasks WHERE session = ? AND (options ->> 'worktree_of' IS NOT NULL OR EXISTS (
			SELECT 1 FROM texts WHERE task = tasks.seq AND (part = 'attachments' OR part GLOB 'message *')))`, session)
	return ids, err
}

// FirstIn returns the first task that started in a worktree, or a zero Record if none has.
func (s *Store) FirstIn(worktreeID string) (Record, error) {
	return s.first("worktree_id = ? AND record ->> 'branch' IS NOT NULL ORDER BY seq", worktreeID)
}

// CheckIdle returns api.ErrConflict unless a task has ended, and so has every other of its conversation and its worktree.
func (s *Store) CheckIdle(record Record) error {
	busy, err := s.first("(seq = ? OR session = ? OR worktree_id = ?) AND status NOT IN ('done', 'failed') ORDER BY +seq",
		record.Seq, record.Task.SessionID, record.Job.WorktreeID)
	if busy.Seq != 0 {
		return api.ErrConflict.Errorf("%s is still %s there; wait for it, or cancel it", busy.Task.ID, busy.Task.Status)
	}
	return err
}

// SetWorktreeState records what has been done with a worktree's work, for all of its tasks.
func (s *Store) SetWorktreeState(worktreeID string, state api.WorktreeState) error {
	return s.write(func(c *conn) error { return c.setWorktreeState(worktreeID, state) }, s.Notify)
}

// noteWork brings the state of a worktree up to date with a task that has ended there. Unknown changes count as work.
func (c *conn) noteWork(ended Record, changesJSON string) error {
	var changes api.Changes
	switch worktreeID := ended.Job.WorktreeID; {
	case changes.UnmarshalJSON([]byte(changesJSON)) != nil || changes.FilesChanged > 0:
		return c.setWorktreeState(worktreeID, api.WorktreeStateOpen)
	case worktreeID == ended.Task.ID: // it was the first
		return c.setWorktreeState(worktreeID, api.WorktreeStateUnchanged)
	}
	return nil
}

func (c *conn) setWorktreeState(worktreeID string, state api.WorktreeState) error {
	if worktreeID == "" {
		return nil
	}
	if state == api.WorktreeStateOpen {
		return c.exec("DELETE FROM worktrees WHERE id = ?", worktreeID)
	}
	return c.exec("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", worktreeID, string(state))
}

// Stranded returns the tasks after this one that failed for a dependency and have not been retried, oldest first.
func (s *Store) Stranded(after Record) ([]Record, error) {
	return s.records(selectRecords+` FROM tasks WHERE status = 'failed' AND seq > ?
		AND record ->> 'failure' = 'dependency_failed' AND record ->> 'retried_by' IS NULL ORDER BY seq`, after.Seq)
}

// markRetried gives a failed task its one retry. If it has that already, it is returned.
func (c *conn) markRetried(id, retryID string) (earlier Record, err error) {
	failed, err := c.record(id)
	if err != nil || failed.Task.RetriedBy != "" {
		earlier, missing := c.record(failed.Task.RetriedBy)
		return earlier, cmp.Or(err, missing)
	}
	return Record{}, c.exec("UPDATE tasks SET record = json_set(record, '$.retried_by', ?) WHERE seq = ?", retryID, failed.Seq)
}
