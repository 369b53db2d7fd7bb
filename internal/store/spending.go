package store

import (
	"cmp"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
)

func day(at time.Time) string { return at.Format(time.DateOnly) }

// spend adds to today's spending what a task's cost has grown by. It outlasts the task.
func (c *conn) spend(before, after *api.Usage) error {
	none := new(api.Usage)
	more := cmp.Or(after, none).TotalCostUSD - cmp.Or(before, none).TotalCostUSD
	if more == 0 {
		return nil
	}
	return c.exec("INSERT INTO spending VALUES (?1, ?2) ON CONFLICT DO UPDATE SET usd = usd + ?2", day(time.Now()), more)
}

// Spent returns what tasks have cost on the day of a time, from local midnight.
func (s *Store) Spent(at time.Time) (usd float64, err error) {
	err = s.query(func(r row) { usd = r.ColumnFloat(0) }, "SELECT usd FROM spending WHERE day = ?", day(at))
	return usd, err
}
