package store

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	api "github.com/h2c/h2c/generated/inbox"
)

// Delete removes tasks that have ended, with all that is stored of them, and gives
// the space back. It works in short steps, so it holds up no other writer and needs
// next to no free space. Each task is whole or gone, and what an interrupted Delete
// has left on disk is cleared by the next.
func (s *Store) Delete(records []Record) error {
	defer s.keepReserve()
	var next int
	err := s.inSteps(func(c *conn, pages int) (bool, error) {
		next = min(pages, len(records))
		return next == len(records), c.unlist(records[:next])
	}, func() { records = records[next:] })
	if err != nil {
		return err
	}
	s.Notify()
	return s.inSteps((*conn).sweep, nil)
}

// EndConversation makes sure that a task stays the last of its conversation and its worktree: from now on, more are refused.
// If one has been accepted already, or any of their tasks has not ended, the error is api.ErrConflict.
func (s *Store) EndConversation(latest Record) error {
	const related = " WHERE (session = ? OR worktree_id = ?)"
	session, worktree := latest.Task.SessionID, latest.Job.WorktreeID
	return s.inSteps(func(c *conn, _ int) (bool, error) {
		busy, err := c.number("SELECT 1 FROM tasks"+related+" AND (+seq > ? OR status NOT IN ('done', 'failed'))", session, worktree, latest.Seq)
		if err != nil || busy != 0 {
			return true, cmp.Or(err, api.ErrConflict.Errorf("a follow-up to %s has just been sent", latest.Task.ID))
		}
		if err := c.setWorktreeState(worktree, api.WorktreeStateDiscarded); err != nil {
			return true, err
		}
		return true, c.exec("UPDATE tasks SET session = NULL"+related, session, worktree)
	}, nil)
}

// maxStep is about how many pages one step of Delete changes.
const maxStep = 512

// betweenSteps lets in a writer from another process, which tries for its turn every 2 ms.
const betweenSteps = 3 * time.Millisecond

// inSteps commits one step after another until one reports that it was the last.
func (s *Store) inSteps(step func(c *conn, pages int) (last bool, err error), committed func()) error {
	for pages := maxStep; ; {
		var last bool
		err := s.write(func(c *conn) (err error) {
			last, err = step(c, pages)
			return err
		}, committed)

		switch {
		case errors.Is(err, sqlite3.FULL) && pages > 1:
			s.spendReserve()
			pages /= 2
		case err != nil || last:
			return err
		default:
			pages = min(pages+1+pages/8, maxStep)
			time.Sleep(betweenSteps)
		}
	}
}

// unlist removes the rows of tasks, and leaves a note for sweep about their logs and texts.
func (c *conn) unlist(records []Record) error {
	for _, record := range records {
		// Under another seq, so that the trigger does not delete all the rest in this transaction.
		if err := c.exec("UPDATE tasks SET seq = -seq WHERE seq = ? AND status IN ('done', 'failed')", record.Seq); err != nil {
			return err
		}
	}
	err := c.exec("INSERT INTO notes SELECT 'deleted ' || -seq, -seq FROM tasks WHERE seq < 0")
	if err != nil {
		return err
	}
	return c.exec("DELETE FROM tasks WHERE seq < 0")
}

// sweep gives free pages back to the disk, or else frees more. In that order they stay
// few, and SQLite searches all of them for each page that it gives back.
func (c *conn) sweep(pages int) (last bool, err error) {
	for work := 0; work < pages; work++ {
		free, err := c.number("PRAGMA freelist_count")
		if err != nil {
			return false, err
		}
		if free > 0 {
			back := min(int(free), pages-work)
			if err := c.db.Exec(fmt.Sprintf("PRAGMA incremental_vacuum(%d)", back)); err != nil {
				return false, err
			}
			work += back
			continue
		}

		task, err := c.number("SELECT value FROM notes WHERE name GLOB 'deleted *' ORDER BY name DESC LIMIT 1")
		switch {
		case err != nil:
		case task != 0:
			err = c.deleteSomeOf(task)
		default:
			last, err = c.deleteSomeWords()
		}
		if err != nil || last {
			return last, err
		}
	}
	return false, nil
}

// deleteSomeOf deletes a few rows of a task that has been unlisted, and last of all its note.
func (c *conn) deleteSomeOf(task int64) error {
	for _, statement := range []string{
		"DELETE FROM events WHERE position IN (SELECT position FROM events WHERE task = ? ORDER BY seq DESC LIMIT 32)",
		"DELETE FROM requests WHERE task = ?1 AND id IN (SELECT id FROM requests WHERE task = ?1 LIMIT 32)",
		"DELETE FROM texts WHERE rowid IN (SELECT rowid FROM texts WHERE task = ? ORDER BY part DESC, piece DESC LIMIT 1)",
		"DELETE FROM notes WHERE name = 'deleted ' || ?",
	} {
		if err := c.exec(statement, task); err != nil || c.db.Changes() > 0 {
			return err
		}
	}
	return nil
}
