package store

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// Contradicts reports whether Append failed on events that no log can have, such as two starts or two requests with one id.
func Contradicts(err error) bool {
	return errors.Is(err, api.ErrConflict) || errors.Is(err, sqlite3.CONSTRAINT)
}

// Assign gives a queued task its holder, which it gets only once.
func (s *Store) Assign(id, holder, nodeName string) error {
	return s.write(func(c *conn) error {
		record, err := c.record(id)
		if err != nil {
			return err
		}
		if record.Task.Status != api.StatusQueued || record.Task.Node != "" {
			return api.ErrConflict.Errorf("%s is no longer free", id)
		}
		return c.exec("UPDATE tasks SET holder = ?, record = json_set(record, '$.node', ?) WHERE seq = ?", holder, nodeName, record.Seq)
	}, func() { s.feeds.publish(id, nil, true) })
}

// Held returns the tasks that have a holder, oldest first.
func (s *Store) Held() ([]Record, error) {
	return s.records(selectRecords + " FROM tasks INDEXED BY held_tasks WHERE holder IS NOT NULL ORDER BY seq")
}

// LogLength returns the Seq of a task's latest entry.
func (s *Store) LogLength(id string) (int64, error) {
	return s.number("SELECT max(seq) FROM events WHERE task = (SELECT seq FROM tasks WHERE id = ?)", id)
}

// Release takes a task's holder away, and adds texts that it lacks. The task may have ended.
func (s *Store) Release(id string, texts Texts) error {
	return s.amend(id, Update{Texts: texts, Release: true})
}

// Attach adds texts that a task lacks. The task may have ended.
func (s *Store) Attach(id string, texts Texts) error { return s.amend(id, Update{Texts: texts}) }

func (s *Store) amend(id string, update Update) error {
	return s.write(func(c *conn) error {
		task, err := c.head(id)
		if err != nil {
			return err
		}
		return c.attach(task.seq, update)
	}, func() { s.feeds.publish(id, nil, len(update.Texts) > 0) })
}

// CreateEnded stores a task together with its end, so that no crash can leave it queued.
func (s *Store) CreateEnded(record Record, request task.Request, end Update) error {
	return s.appendAfter(func(c *conn) error {
		_, err := c.insertTask(record, request)
		return err
	}, record.Task.ID, end)
}

// ReleaseLate is Release with the real end of a task that was given up as lost.
func (s *Store) ReleaseLate(id string, end Update) error {
	var task api.Task
	fold(&task, end.Events[len(end.Events)-1])
	late, err := api.Late{Status: task.Status, Failure: task.Failure, Ended: task.Ended, Usage: task.Usage}.MarshalJSON()
	if err != nil {
		return err
	}

	texts := Texts{LateEnd: string(late)}
	for part, text := range end.Texts {
		if part == Result {
			part = LateResult
		}
		texts[part] = text
	}
	return s.Release(id, texts)
}

func (c *conn) late(task int64, span Span) (*api.Late, error) {
	end, found, err := c.text(task, LateEnd, Span{})
	if err != nil || !found {
		return nil, err
	}
	late := new(api.Late)
	if err := late.UnmarshalJSON([]byte(end)); err != nil {
		return nil, damaged(err)
	}
	late.Result, _, err = c.text(task, LateResult, span)
	return late, err
}
