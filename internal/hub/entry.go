package hub

import (
	"slices"
	"sync"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// An entry is a task that has not ended, or a lost one whose real end may yet come.
type entry struct {
	id       string
	job      store.Job
	accepted time.Time

	// writing is held while the store is told of a change, so that a claim,
	// a cancel and a report each see the outcome of the one before.
	writing sync.Mutex
	size    int                  // of the reports so far
	asked   map[string]time.Time // when each pending request came

	// These change under both writing and Hub.mu.
	holder    *member
	received  int64 // how many of the node's entries the hub has had
	lost      bool
	cancelled bool // its node has been told to stop it
	closed    bool

	offeredTo *member // guarded by Hub.mu
}

func newEntry(record store.Record) *entry {
	return &entry{id: record.Task.ID, job: record.Job, accepted: time.UnixMilli(record.Task.Created), asked: map[string]time.Time{}}
}

// lock returns a task's entry with writing held, or nil if there is none.
func (h *Hub) lock(id string) (e *entry) {
	if h.with(func() { e = h.entries[id] }); e == nil || !e.lock() {
		return nil
	}
	return e
}

// lock takes writing, unless the entry is closed.
func (e *entry) lock() bool {
	if e.writing.Lock(); e.closed {
		e.writing.Unlock()
		return false
	}
	return true
}

// recover rebuilds the entries from the store.
func (h *Hub) recover() error {
	unfinished, err := h.Store.Unfinished()
	if err != nil {
		return err
	}
	for _, record := range unfinished {
		if record.Holder == "" {
			e := newEntry(record)
			h.entries[e.id], h.queued = e, append(h.queued, e)
		}
	}

	held, err := h.Store.Held()
	if err != nil {
		return err
	}
	for _, record := range held {
		if err := h.recoverHeld(record); err != nil {
			return err
		}
	}
	return nil
}

func (h *Hub) recoverHeld(record store.Record) (err error) {
	e := newEntry(record)
	e.lost = store.Ended(record.Task.Status)
	if e.holder = h.members[record.Holder]; e.holder == nil {
		return h.abandon(e, removed(record.Task.Node))
	}
	h.entries[e.id], e.holder.held[e.id] = e, e
	if e.received, err = h.Store.LogLength(e.id); e.lost {
		e.received-- // the last entry is the hub's own
	}
	return err
}

// conclude stores a task's real end, and forgets it. Its caller holds e.writing.
func (h *Hub) conclude(e *entry, end store.Update) (err error) {
	if end.Release = true; !e.lost {
		err = h.Store.Append(e.id, end)
	} else if end.Texts, err = end.AsLate(); err == nil {
		err = h.Store.Release(e.id, end.Texts)
	}
	if err == nil {
		h.metrics.observe(e, end.Events)
		h.forget(e)
	}
	return err
}

// lose fails a task whose node may yet say how it really ended.
func (h *Hub) lose(e *entry, reason string) error {
	if !e.lock() {
		return nil
	}
	defer e.writing.Unlock()
	if e.lost {
		return nil
	}
	end := task.Failed(api.FailureLost, reason)
	if err := h.Store.Append(e.id, end); err != nil {
		return err
	}
	h.metrics.observe(e, end.Events)
	h.with(func() { e.lost = true })
	return nil
}

// abandon is lose for a task of which nothing more will be heard.
func (h *Hub) abandon(e *entry, reason string) error {
	if err := h.lose(e, reason); err != nil || !e.lock() {
		return err
	}
	defer e.writing.Unlock()
	h.forget(e)
	return h.Store.Release(e.id, nil)
}

func (h *Hub) forget(e *entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e.closed = true
	delete(h.entries, e.id)
	if e.holder != nil {
		delete(e.holder.held, e.id)
	} else {
		h.dequeue(e)
		h.stir() // others may have waited behind it
	}
}

// dequeue's caller holds h.mu.
func (h *Hub) dequeue(e *entry) {
	if i := slices.Index(h.queued, e); i >= 0 {
		h.queued = slices.Delete(h.queued, i, i+1)
	}
}
