package hub

import (
	"sync"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// An assignment is a task that a node has claimed, until the hub has its real end.
type assignment struct {
	*queue.Task
	holder *member

	// writing is held while the log is added to, by a report or by the hub giving up.
	writing sync.Mutex
	size    int                  // of the reports so far
	asked   map[string]time.Time // when each pending request came
	usage   api.Usage
	closed  bool

	// These change under both writing and Hub.mu.
	received int64 // how many of the node's entries the hub has had
	lost     bool
}

func newAssignment(t *queue.Task, holder *member) *assignment {
	return &assignment{Task: t, holder: holder, asked: map[string]time.Time{}}
}

// lock returns one of a node's assignments with writing held, or nil if it has no such.
func (h *Hub) lock(m *member, id string) (a *assignment) {
	h.with(func() { a = m.held[id] })
	if a == nil {
		return nil
	}
	a.writing.Lock()
	if a.closed {
		a.writing.Unlock()
		return nil
	}
	return a
}

// resume takes up a task of the last hub's.
func (h *Hub) resume(t *queue.Task, record store.Record, claimed bool) (err error) {
	if !claimed {
		h.unconfirmed = append(h.unconfirmed, t)
		return nil
	}
	a := newAssignment(t, h.members[record.Holder])
	a.lost = store.Ended(record.Task.Status)
	if a.holder == nil {
		return h.abandon(a, record.Task.Node)
	}
	a.holder.held[t.ID] = a
	a.received, err = h.Store.LogLength(t.ID)
	if a.lost {
		a.received-- // the last entry is the hub's own
	}
	return err
}

// conclude stores a task's real end, and forgets it. Its caller holds a.writing.
func (h *Hub) conclude(a *assignment, end store.Update) error {
	var err error
	if a.lost {
		err = h.Store.ReleaseLate(a.ID, end)
	} else {
		end.Release = true
		err = a.Append(end)
	}
	if err == nil {
		h.metrics.observe(a, end.Events)
		h.forget(a)
	}
	return err
}

// lose fails a task whose node may yet say how it really ended.
func (h *Hub) lose(a *assignment, why *task.Failure) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	if a.lost || a.closed {
		return nil
	}
	end := store.Fail(why)
	if err := a.Append(end); err != nil {
		return err
	}
	h.metrics.observe(a, end.Events)
	h.with(func() { a.lost = true })
	return nil
}

// abandon is lose for a task whose node is a member no more.
func (h *Hub) abandon(a *assignment, node string) error {
	if err := h.lose(a, task.Failf(api.FailureLost, "The node %s left the hub, or was revoked, while it had the task.", node)); err != nil {
		h.with(func() { h.orphans = append(h.orphans, a) })
		return err
	}
	a.writing.Lock()
	defer a.writing.Unlock()
	h.forget(a)
	return h.Store.Release(a.ID, nil)
}

// forget's caller holds a.writing.
func (h *Hub) forget(a *assignment) {
	a.closed = true
	if a.holder != nil {
		h.with(func() { delete(a.holder.held, a.ID) })
	}
	a.Finish()
}
