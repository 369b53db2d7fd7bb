package store

import (
	"encoding/json"
	"strings"
)

// A Posting is an entry with its place among those of all tasks.
type Posting struct {
	Position int64
	TaskID   string
	Entry
}

// NextMilestone returns the first request or final event after a position, or nil.
func (s *Store) NextMilestone(after int64) (next *Posting, err error) {
	err = s.read(func(c *conn) error {
		return c.query(func(r row) error {
			entry, err := c.scanEntry(r)
			next = &Posting{Position: r.ColumnInt64(4), TaskID: r.ColumnText(5), Entry: entry}
			return err
		}, `SELECT e.task, e.seq, e.kind, e.data, e.position, t.id FROM events e INDEXED BY milestones JOIN tasks t ON t.seq = e.task
			WHERE e.kind IN ('request', 'final') AND e.position > ? ORDER BY e.position LIMIT 1`, after)
	})
	return next, err
}

// bookmarkPrefix starts the name of the note that has a webhook's position.
const bookmarkPrefix = "webhook "

// Bookmarks returns how far each of these webhooks has got, and forgets all others. A new one starts at the end.
func (s *Store) Bookmarks(webhooks []string) (positions map[string]int64, err error) {
	names, _ := json.Marshal(append([]string{}, webhooks...))
	err = s.write(func(c *conn) error {
		err := c.exec("DELETE FROM notes WHERE name GLOB ?1 || '*' AND name NOT IN (SELECT ?1 || value FROM json_each(?2))", bookmarkPrefix, names)
		if err != nil {
			return err
		}
		err = c.exec(`INSERT OR IGNORE INTO notes
			SELECT ? || value, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'events'), 0) FROM json_each(?)`, bookmarkPrefix, names)
		if err != nil {
			return err
		}
		positions = map[string]int64{}
		return c.each(func(r row) { positions[strings.TrimPrefix(r.ColumnText(0), bookmarkPrefix)] = r.ColumnInt64(1) },
			"SELECT name, value FROM notes WHERE name GLOB ? || '*'", bookmarkPrefix)
	}, nil)
	return positions, err
}

// HasBookmark reports whether the webhook was among those last given to Bookmarks.
func (s *Store) HasBookmark(webhook string) (bool, error) {
	found, err := s.number("SELECT 1 FROM notes WHERE name = ?", bookmarkPrefix+webhook)
	return found != 0, err
}

// SetBookmark records that a webhook is done with all up to a position.
func (s *Store) SetBookmark(webhook string, position int64) error {
	return s.SetNote(bookmarkPrefix+webhook, position)
}

// Undelivered reports whether a webhook has yet to be told of a task's end.
func (s *Store) Undelivered(record Record) (bool, error) {
	found, err := s.number(`SELECT 1 FROM notes WHERE name GLOB '`+bookmarkPrefix+`*'
		AND CAST(value AS INTEGER) < (SELECT position FROM events WHERE task = ? ORDER BY seq DESC LIMIT 1)`, record.Seq)
	return found != 0, err
}
