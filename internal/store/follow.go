package store

import (
	"context"
	"iter"

	api "github.com/h2c/h2c/generated/inbox"
)

// A follower holds no more than this at a time, however slowly it reads.
const (
	batchEntries = 128
	batchBytes   = 32 << 10
)

// Follow yields a task's entries after the given Seq, in batches, up to and
// including the final one. It stops early, with no error, when ctx ends.
func (s *Store) Follow(ctx context.Context, id string, after int64) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		feed := s.feeds.join(id)
		defer s.feeds.leave(id)

		for ended := false; !ended && ctx.Err() == nil; {
			batch, known, appended := feed.since(after)
			if !known {
				var err error
				if batch, ended, err = s.entriesAfter(id, after); err != nil {
					yield(nil, err)
					return
				}
			}
			if len(batch) > 0 {
				last := batch[len(batch)-1]
				after, ended = last.Seq, !yield(batch, nil) || last.Final()
			} else if !ended {
				await(ctx, appended)
			}
		}
	}
}

func (s *Store) entriesAfter(id string, after int64) (batch []Entry, ended bool, err error) {
	err = s.readTask(id, func(c *conn, task head) error {
		ended = Ended(task.status)
		size := 0
		return c.entries(func(entry Entry) error {
			batch = append(batch, entry)
			size += entry.size
			if size >= batchBytes {
				return errEnough
			}
			return nil
		}, "events e WHERE task = ? AND seq > ? ORDER BY seq LIMIT ?", task.seq, after, batchEntries)
	})
	return batch, ended, err
}

// Replay is Follow for the entries so far.
func (s *Store) Replay(id string, after int64) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		for {
			batch, _, err := s.entriesAfter(id, after)
			if err == nil && len(batch) == 0 || !yield(batch, err) || err != nil {
				return
			}
			after = batch[len(batch)-1].Seq
		}
	}
}

// Await returns a task's status once it is one that wanted accepts, or when ctx ends.
func (s *Store) Await(ctx context.Context, id string, wanted func(api.Status) bool) (api.Status, error) {
	feed := s.feeds.join(id)
	defer s.feeds.leave(id)
	for {
		moved := feed.nextMove()
		task, err := get(s, func(c *conn) (head, error) { return c.head(id) })
		if err != nil || wanted(task.status) || !await(ctx, moved) {
			return task.status, err
		}
	}
}

func await(ctx context.Context, signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	case <-ctx.Done():
		return false
	}
}

// Moved returns a channel that is closed when any task is next created or changes its record.
func (s *Store) Moved() <-chan struct{} { return s.feeds.all.nextMove() }

// Notify closes that channel, for news of what is not in the store.
func (s *Store) Notify() { s.feeds.all.publish(nil, true) }
