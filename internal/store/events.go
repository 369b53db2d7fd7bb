package store

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// An Entry is an event with its place in its task's log, counted from 1.
type Entry struct {
	Seq   int64
	Event api.Event
	size  int // roughly, in memory
}

// Final reports whether the entry ends its task's log.
func (e Entry) Final() bool { return kindOf(e.Event) == kindFinal }

// An Update is stored whole or not at all.
type Update struct {
	Events   []api.Event
	Texts    Texts
	Worktree *task.Worktree // that has been made for it
	Release  bool           // the task has no holder afterwards
	// Usage is all that the task has used so far, and needs no event. A final event that has none gets the latest.
	Usage *api.Usage
}

// Append adds to a task's log. It refuses to start a task twice, or to add to one that has ended.
func (s *Store) Append(id string, update Update) error {
	return s.appendAfter(func(*conn) error { return nil }, id, update)
}

// appendAfter is Append in one transaction with an earlier step.
func (s *Store) appendAfter(prepare func(*conn) error, id string, update Update) error {
	entries, encoded, err := encodeEvents(update.Events)
	if err != nil {
		return err
	}

	moved := slices.ContainsFunc(update.Events, changesRecord)
	return s.write(func(c *conn) error {
		if err := prepare(c); err != nil {
			return err
		}
		task, err := c.head(id)
		if err != nil {
			return err
		}
		if Ended(task.status) {
			return api.ErrAlreadyEnded.Errorf("%s has already ended as %s", id, task.status)
		}
		if task.status != api.StatusQueued && slices.ContainsFunc(update.Events, isStart) {
			return api.ErrConflict.Errorf("%s has already been started", id)
		}

		if last := len(entries) - 1; last >= 0 && entries[last].Final() {
			if entries[last].Event, err = c.withUsage(id, update); err != nil {
				return err
			}
			if encoded[last], err = encodeEvent(entries[last].Event); err != nil {
				return err
			}
		}
		if err := c.insertEvents(task.seq, entries, encoded); err != nil {
			return err
		}
		if err := c.attach(task.seq, update); err != nil {
			return err
		}
		if moved || update.Usage != nil {
			return c.refold(id, update)
		}
		return nil
	}, func() { s.feeds.publish(id, entries, moved) })
}

// withUsage returns an update's final event, with the usage so far if it has none of its own.
func (c *conn) withUsage(id string, end Update) (api.Event, error) {
	record, err := c.record(id)
	soFar := cmp.Or(end.Usage, record.Task.Usage)
	final := end.Events[len(end.Events)-1]
	if final.Done != nil {
		done := *final.Done
		done.Usage = cmp.Or(done.Usage, soFar)
		return api.Event{Done: &done}, err
	}
	failed := *final.Failed
	failed.Usage = cmp.Or(failed.Usage, soFar)
	return api.Event{Failed: &failed}, err
}

func (c *conn) insertEvents(task int64, entries []Entry, encoded []string) error {
	seq, err := c.number("SELECT max(seq) FROM events WHERE task = ?", task)
	if err != nil {
		return err
	}
	said, err := c.number("SELECT max(said) FROM events WHERE task = ? AND said IS NOT NULL", task)
	if err != nil {
		return err
	}
	for i, data := range encoded {
		seq++
		entries[i].Seq = seq
		kind := kindOf(entries[i].Event)
		if kind == kindChunk {
			said += int64(len(data))
		}
		if len(data) > pieceSize {
			if err := c.putText(task, overflow(seq), data); err != nil {
				return err
			}
			data = ""
		}
		err := c.exec("INSERT INTO events (task, seq, kind, said, data) VALUES (?1, ?2, ?3, iif(?3 = 'chunk', ?4, NULL), ?5)",
			task, seq, kind, said, data)
		if err == nil {
			err = c.track(task, entries[i])
		}
		if err == nil {
			err = c.countDenials(task, entries[i].Event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) attach(task int64, update Update) error {
	for part, text := range update.Texts {
		if err := c.putText(task, part, text); err != nil {
			return err
		}
	}
	if update.Release {
		if err := c.exec("UPDATE tasks SET holder = NULL WHERE seq = ?", task); err != nil {
			return err
		}
	}
	if update.Worktree == nil {
		return nil
	}
	worktree, _ := json.Marshal(update.Worktree)
	return c.exec("UPDATE tasks SET worktree = nullif(?, '{}') WHERE seq = ?", worktree, task)
}

func isStart(e api.Event) bool { return e.Started != nil }

// The kinds of event that queries tell apart.
const (
	kindChunk    = "chunk"
	kindRequest  = "request"
	kindApproved = "approved" // by a caller
	kindDenied   = "denied"
	kindMessage  = "message" // sent or taken
	kindCheck    = "check"
	kindPause    = "pause"
	kindFinal    = "final"
	kindOther    = "other"
)

func kindOf(e api.Event) string {
	switch {
	case e.Chunk != nil:
		return kindChunk
	case e.PermissionRequest != nil:
		return kindRequest
	case e.Decision != nil && e.Decision.Behavior == api.BehaviorDeny:
		return kindDenied
	case e.Decision != nil && e.Decision.By == api.DecisionByCaller:
		return kindApproved
	case e.Message != nil, e.MessageTaken != nil:
		return kindMessage
	case e.ShellEnded != nil && e.ShellEnded.Purpose == api.PurposeCheck:
		return kindCheck
	case e.Paused != nil:
		return kindPause
	case e.Done != nil, e.Failed != nil:
		return kindFinal
	}
	return kindOther
}

// MaxChunk is the most bytes of text that a chunk may have.
const MaxChunk = 16 << 10

func encodeEvents(events []api.Event) (entries []Entry, encoded []string, err error) {
	entries, encoded = make([]Entry, len(events)), make([]string, len(events))
	for i, event := range events {
		encoded[i], err = encodeEvent(event)
		if err != nil {
			return nil, nil, err
		}
		entries[i] = Entry{Event: event, size: len(encoded[i])}
	}
	return entries, encoded, nil
}

func encodeEvent(e api.Event) (string, error) {
	if e.Chunk != nil {
		return e.Chunk.Text, nil
	}
	data, err := e.MarshalJSON()
	return string(data), err
}

// overflow is where an event goes that is too long for its row.
func overflow(seq int64) Part { return Part("event " + strconv.FormatInt(seq, 10)) }

// entries visits the events that the rest of a query chooses, in which they are called e.
func (c *conn) entries(visit func(Entry) error, rest string, args ...any) error {
	return c.query(func(r row) error {
		entry, err := c.scanEntry(r)
		if err != nil {
			return err
		}
		return visit(entry)
	}, "SELECT e.task, e.seq, e.kind, e.data FROM "+rest, args...)
}

func (c *conn) scanEntry(r row) (entry Entry, err error) {
	entry.Seq = r.ColumnInt64(1)
	data := r.ColumnText(3)
	if data == "" {
		if data, _, err = c.text(r.ColumnInt64(0), overflow(entry.Seq), Span{}); err != nil {
			return entry, err
		}
	}
	entry.size = len(data)
	if string(r.ColumnRawText(2)) == kindChunk {
		entry.Event.Chunk = &api.Chunk{Text: data}
		return entry, nil
	}
	if err := entry.Event.UnmarshalJSON([]byte(data)); err != nil {
		return entry, damaged(err)
	}
	return entry, c.countDenials(r.ColumnInt64(0), entry.Event)
}

// countDenials gives a final event its task's count, whichever h2c stored the log.
func (c *conn) countDenials(task int64, e api.Event) (err error) {
	const query = "SELECT count(*) FROM events INDEXED BY decisions WHERE task = ? AND kind = 'denied'"
	switch {
	case e.Done != nil:
		e.Done.DeniedCount, err = c.number(query, task)
	case e.Failed != nil:
		e.Failed.DeniedCount, err = c.number(query, task)
	}
	return err
}
