package store

import (
	"cmp"
	"encoding/json"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// A Record is a task as listings show it, with its job.
type Record struct {
	Seq  int64 // its place in the order of arrival
	Task api.Task
	Job  task.Job
	// Holder is the id of the node that has claimed the task, until the hub has its end.
	Holder string
}

// Discarded reports whether the task ran in a worktree that has been given up.
func (r Record) Discarded() bool {
	return r.Task.Worktree != nil && r.Task.Worktree.State == api.WorktreeStateDiscarded
}

// Create stores a queued task. If its receipt's key is known, or it repeats a retry, it returns the first task instead.
// It refuses a follow-up whose conversation has been ended or deleted since its caller looked.
func (s *Store) Create(record Record, request task.Request) (stored Record, err error) {
	err = s.write(func(c *conn) (err error) {
		if stored, err = c.redeem(request.Receipt); err != nil || stored.Seq != 0 {
			return err
		}
		if session := record.Job.SessionID; session != "" {
			if known, err := c.number("SELECT 1 FROM tasks WHERE session = ? LIMIT 1", session); err != nil || known == 0 {
				return cmp.Or(err, noConversation(session))
			}
		}
		if record.Job.RetryOf != "" && record.Job.Hub == "" { // a hub keeps count of its own
			stored, err = c.markRetried(record.Job.RetryOf, record.Task.ID)
			if err != nil || stored.Seq != 0 {
				return err
			}
		}
		stored = record
		stored.Seq, err = c.insertTask(record, request)
		return err
	}, func() { s.feeds.publish(stored.Task.ID, nil, true) })
	return stored, err
}

func (c *conn) insertTask(record Record, request task.Request) (seq int64, err error) {
	listed, err := record.Task.MarshalJSON()
	if err != nil {
		return 0, err
	}
	options, err := record.Job.MarshalJSON()
	if err != nil {
		return 0, err
	}
	worktree, _ := json.Marshal(record.Job.Worktree)
	source, _ := json.Marshal(record.Job.Source)
	err = c.exec(`INSERT INTO tasks (id, status, session, idempotency_key, fingerprint, holder, options, worktree, worktree_id, hub, source, record)
		VALUES (?, 'queued', nullif(?, ''), nullif(?, ''), ?, nullif(?, ''), ?, nullif(?, '{}'), nullif(?, ''), nullif(?, ''), nullif(?, '{}'), ?)`,
		record.Task.ID, record.Task.SessionID, request.Receipt.Key, request.Receipt.Fingerprint, record.Holder,
		options, worktree, record.Job.WorktreeID, record.Job.Hub, source, listed)
	if err != nil {
		return 0, err
	}
	seq = c.db.LastInsertRowID()
	return seq, c.putInput(seq, request)
}

// Redeem returns the task that was created with the receipt's key, or a zero Record.
func (s *Store) Redeem(receipt task.Receipt) (Record, error) {
	if receipt.Key == "" {
		return Record{}, nil
	}
	return get(s, func(c *conn) (Record, error) { return c.redeem(receipt) })
}

func (c *conn) redeem(receipt task.Receipt) (first Record, err error) {
	if receipt.Key == "" {
		return Record{}, nil
	}
	err = c.query(func(r row) (err error) {
		if first, err = scanRecord(r); err == nil && r.ColumnText(recordColumns) != receipt.Fingerprint {
			return api.ErrConflict.Errorf("the idempotency_key %q belongs to %s, which was another request; use a new key",
				receipt.Key, first.Task.ID)
		}
		return err
	}, selectRecords+", fingerprint FROM tasks WHERE idempotency_key = ?", receipt.Key)
	return first, err
}

// Record returns one task.
func (s *Store) Record(id string) (Record, error) {
	return get(s, func(c *conn) (Record, error) { return c.record(id) })
}

func (c *conn) record(id string) (Record, error) {
	record, err := c.first("id = ?", id)
	if err == nil && record.Seq == 0 {
		err = notFound(id)
	}
	return record, err
}

func (c *conn) first(condition string, args ...any) (Record, error) {
	records, err := c.records(selectRecords+" FROM tasks WHERE "+condition+" LIMIT 1", args...)
	if len(records) == 0 || err != nil {
		return Record{}, err
	}
	return records[0], nil
}

// A head is what can be said of a task without decoding its record.
type head struct {
	seq    int64
	status api.Status
}

func (c *conn) head(id string) (h head, err error) {
	err = c.each(func(r row) { h = head{r.ColumnInt64(0), api.Status(r.ColumnText(1))} }, "SELECT seq, status FROM tasks WHERE id = ?", id)
	if err == nil && h.seq == 0 {
		err = notFound(id)
	}
	return h, err
}

func notFound(id string) error {
	return api.ErrNotFound.Errorf("there is no task %.100q here; check the id, or list the tasks", id)
}

// Ended reports whether a status is final.
func Ended(status api.Status) bool { return status == api.StatusDone || status == api.StatusFailed }

// Unfinished returns the tasks that have not ended, oldest first.
func (s *Store) Unfinished() ([]Record, error) {
	return s.records(selectRecords + " FROM tasks WHERE status IN ('queued', 'running', 'waiting') ORDER BY seq")
}

func (s *Store) records(sql string, args ...any) ([]Record, error) {
	return get(s, func(c *conn) ([]Record, error) { return c.records(sql, args...) })
}

func (c *conn) records(sql string, args ...any) (records []Record, err error) {
	err = c.query(func(r row) error {
		record, err := scanRecord(r)
		records = append(records, record)
		return err
	}, sql, args...)
	return records, err
}

// selectRecords names the columns that scanTask and scanRecord read. Denials are counted in
// the log, so the count is right whichever h2c stored the task.
const selectRecords = `SELECT seq, record, options, holder,
	(SELECT count(*) FROM events INDEXED BY decisions WHERE task = tasks.seq AND kind = 'denied'), worktree, hub,
	source, worktree_id, (SELECT state FROM worktrees WHERE worktrees.id = tasks.worktree_id)`

// recordColumns is how many those are.
const recordColumns = 10

func scanTask(r row, task *api.Task) error {
	err := task.UnmarshalJSON(r.ColumnRawText(1))
	task.DeniedCount = r.ColumnInt64(4)
	if task.Worktree != nil {
		task.Worktree.State = cmp.Or(api.WorktreeState(r.ColumnText(9)), api.WorktreeStateOpen)
	}
	return damaged(err)
}

func scanRecord(r row) (Record, error) {
	record := Record{Seq: r.ColumnInt64(0), Holder: r.ColumnText(3)}
	if err := scanTask(r, &record.Task); err != nil {
		return record, err
	}
	record.Job.Hub, record.Job.WorktreeID = r.ColumnText(6), r.ColumnText(8)
	err := record.Job.UnmarshalJSON(r.ColumnRawText(2))
	if worktree := r.ColumnRawText(5); err == nil && len(worktree) > 0 {
		err = json.Unmarshal(worktree, &record.Job.Worktree)
	}
	if source := r.ColumnRawText(7); err == nil && len(source) > 0 {
		err = json.Unmarshal(source, &record.Job.Source)
	}
	return record, damaged(err)
}

// Counts returns how many tasks have each status.
func (s *Store) Counts() (map[api.Status]int64, error) {
	counts := map[api.Status]int64{}
	err := s.query(func(r row) { counts[api.Status(r.ColumnText(0))] = r.ColumnInt64(1) }, "SELECT status, tasks FROM counts")
	return counts, err
}
