package task

import (
	"cmp"

	"github.com/h2c/h2c/internal/store"
)

// A Load is how full a queue is. It tells a hub which tasks would start there at once.
type Load struct {
	Tasks    int    `json:"tasks"` // running or queued
	Slots    int    `json:"slots"`
	Checkout claim  `json:"checkout,omitempty"` // the strongest of their claims
	Paused   string `json:"paused,omitempty"`
}

// Load returns the queue's present Load.
func (q *Queue) Load() Load {
	load := Load{Slots: q.Settings.MaxConcurrent, Paused: q.State().Paused}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.entries {
		load.Tasks++
		load.Checkout = max(load.Checkout, e.claim())
	}
	if q.draining || q.alive.Err() != nil {
		load.Paused = cmp.Or(load.Paused, "Its inbox is stopping.")
	}
	return load
}

// Eased signals, to one listener, that a task has left the queue.
func (q *Queue) Eased() <-chan struct{} { return q.eased }

// Want says whether tasks wait elsewhere for this queue, which makes a failed login worth trying again.
func (q *Queue) Want(wanted bool) { q.with(func() { q.wanted = wanted }) }

// Open reports whether a task that needs no checkout would start.
func (l Load) Open() bool { return l.Paused == "" && l.Tasks < l.Slots }

// Fits reports whether a job would start.
func (l Load) Fits(job store.Job) bool { return l.Open() && !claimOf(job).clashes(l.Checkout) }

// Behind returns the Load for the tasks after a job that has to wait, so that they cannot starve it.
func (l Load) Behind(job store.Job) Load {
	l.Checkout = max(l.Checkout, claimOf(job))
	return l
}
