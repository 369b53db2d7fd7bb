package store

// A Posting is an entry with its place among those of all tasks.
type Posting struct {
	Position int64
	TaskID   string
	Entry
}

// End returns the position of the latest entry there has been.
func (s *Store) End() (position int64, err error) {
	err = s.read(func(c *conn) (err error) {
		position, err = c.number("SELECT seq FROM sqlite_sequence WHERE name = 'events'")
		return err
	})
	return position, err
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
