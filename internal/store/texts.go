package store

import (
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
)

// A Part is one of a task's long texts.
type Part string

const (
	Prompt  Part = "prompt"
	Result  Part = "result"
	Patch   Part = "patch"
	Changes Part = "changes" // an api.Changes
	Output  Part = "output"
	// Attachments are those of the prompt, as JSON.
	Attachments Part = "attachments"
	// LateEnd is an api.Late, whose result is LateResult.
	LateEnd    Part = "late end"
	LateResult Part = "late"
	// Cancelled is there once a hub has told the task's node to stop it.
	Cancelled Part = "cancelled"
	// Partial is the text of the task's chunks. It is read, never written.
	Partial Part = "partial"
)

// Texts are stored beside a task's events.
type Texts map[Part]string

const pieceSize = 256 << 10

func (c *conn) putText(task int64, part Part, text string) error {
	for piece := 0; piece == 0 || text != ""; piece++ {
		size := min(len(text), pieceSize)
		if err := c.exec("INSERT INTO texts VALUES (?, ?, ?, CAST(? AS BLOB))", task, string(part), piece, text[:size]); err != nil {
			return err
		}
		text = text[size:]
	}
	return nil
}

// A Span is a range of bytes. A zero Length reaches to the end.
type Span struct{ Offset, Length int64 }

// Of returns the part of text that s covers.
func (s Span) Of(text string) string {
	text = text[min(s.Offset, int64(len(text))):]
	if s.Length > 0 {
		text = text[:min(s.Length, int64(len(text)))]
	}
	return text
}

// Text returns a span of one of a task's texts, and whether the task has that text at all.
func (s *Store) Text(id string, part Part, span Span) (text string, found bool, err error) {
	err = s.readTask(id, func(c *conn, task head) error {
		text, found, err = c.text(task.seq, part, span)
		return err
	})
	return text, found, err
}

func (c *conn) text(task int64, part Part, span Span) (string, bool, error) {
	var text strings.Builder
	found := part == Partial
	collect := func(r row) error {
		found = true
		start, piece := r.ColumnInt64(0), r.ColumnRawBlob(1)
		text.Write(piece[min(max(0, span.Offset-start), int64(len(piece))):])
		if span.Length > 0 && int64(text.Len()) >= span.Length {
			return errEnough
		}
		return nil
	}

	var err error
	if part == Partial {
		err = c.query(collect, "SELECT said - octet_length(data), data FROM events WHERE task = ? AND said > ? ORDER BY said", task, span.Offset)
	} else {
		err = c.query(collect, "SELECT piece * ?, body FROM texts WHERE task = ? AND part = ? AND piece >= ? ORDER BY piece",
			pieceSize, task, string(part), span.Offset/pieceSize)
	}
	return Span{Length: span.Length}.Of(text.String()), found || span.Offset > 0, err
}

// A Limit bounds what is read of a task. Zero means all.
type Limit struct {
	Bytes     int64 // the first, of its result and of its partial text
	Decisions int64 // the latest, of those approved and of those denied
}

// Task returns everything about a task, up to a limit.
func (s *Store) Task(id string, limit Limit) (task api.Task, err error) {
	err = s.readTask(id, func(c *conn, at head) error {
		if err := c.listed(at.seq, &task); err != nil {
			return err
		}
		if err := c.addRequests(at.seq, &task, limit.Decisions); err != nil {
			return err
		}
		return c.addTexts(at.seq, &task, Span{Length: limit.Bytes})
	})
	return task, err
}

// listed reads a task as listings show it.
func (c *conn) listed(seq int64, task *api.Task) error {
	return c.query(func(r row) error { return scanTask(r, task) }, selectRecords+" FROM tasks WHERE seq = ?", seq)
}

// ResultPart is the text that stands as the result of a task with this status.
func ResultPart(status api.Status) Part {
	if Ended(status) {
		return Result
	}
	return Partial
}

func (c *conn) addTexts(seq int64, task *api.Task, span Span) error {
	result, _, err := c.text(seq, ResultPart(task.Status), span)
	task.Result = &result
	if err == nil && task.Check != nil {
		err = c.addCheckOutput(seq, task.Check)
	}
	if err == nil && task.Status == api.StatusRunning {
		task.Activity, err = c.activity(seq)
	}
	if err != nil || !Ended(task.Status) {
		return err
	}

	output, found, err := c.text(seq, Output, Span{})
	if err != nil {
		return err
	}
	if found {
		task.Output = []byte(output)
	}

	if task.Status == api.StatusFailed {
		partial, _, err := c.text(seq, Partial, span)
		if err != nil {
			return err
		}
		task.Partial = &partial
	}
	if task.Failure == api.FailureLost {
		if task.Late, err = c.late(seq, span); err != nil {
			return err
		}
	}
	changes, found, err := c.text(seq, Changes, Span{})
	if err != nil || !found {
		return err
	}
	task.Changes = new(api.Changes)
	return damaged(task.Changes.UnmarshalJSON([]byte(changes)))
}

func (c *conn) addCheckOutput(seq int64, check *api.Check) error {
	event, err := c.latest(seq, kindCheck)
	if event.ShellEnded != nil {
		check.Output = &event.ShellEnded.Output
	}
	return err
}
