package task

import (
	"fmt"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
)

// A claim is how a task uses the project's checkout.
type claim int

const (
	unclaimed claim = iota // it only reads, or has a worktree
	shared
	exclusive
)

func claimOf(job store.Job) claim {
	switch {
	case job.Mode == api.ModeReadOnly || job.Isolation == api.IsolationWorktree:
		return unclaimed
	case job.Isolation == api.IsolationShared:
		return shared
	}
	return exclusive
}

func (e *entry) claim() claim { return claimOf(e.job) }

func (c claim) clashes(other claim) bool {
	return min(c, other) != unclaimed && max(c, other) == exclusive
}

// schedule starts every task that can start. A task passes an earlier one only
// if they could run side by side, so none starves. Its caller holds q.mu.
func (q *Queue) schedule() {
	if q.alive.Err() != nil {
		return
	}
	var ahead claim
	sessions := map[string]bool{}
	pass := func(e *entry) {
		ahead = max(ahead, e.claim())
		if e.session != "" {
			sessions[e.session] = true
		}
	}
	for _, e := range q.active {
		pass(e)
	}

	for i := 0; i < len(q.queued) && len(q.active) < q.Settings.MaxConcurrent && q.paused == ""; i++ {
		if ahead == exclusive && q.unclaiming == 0 {
			break // all the rest need the checkout
		}
		e := q.queued[i]
		free := !e.settling && !e.claim().clashes(ahead) && !sessions[e.session] && !q.overdue(e)
		pass(e)
		if free {
			q.dequeue(i)
			q.active = append(q.active, e)
			q.start(e)
			i--
		}
	}

	if len(q.queued) > 0 {
		// Not at once, so that a store that refuses the expiry is not asked in a loop.
		q.expiry.Reset(max(time.Until(q.queued[0].accepted.Add(q.Settings.QueueTTL)), 100*time.Millisecond))
	}
}

// Explain says in a task what it waits for, if anything.
func (q *Queue) Explain(task *api.Task) {
	if store.Ended(task.Status) {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	e := q.entries[task.ID]
	if task.Status == api.StatusQueued {
		task.BlockedBy = []string{}
	}
	switch {
	case e == nil:
	case e.run != nil:
		task.BlockedReason = e.trouble
	case q.paused != "":
		task.BlockedReason = q.paused
	default:
		task.BlockedBy, task.BlockedReason = q.blockers(e)
	}
}

func (q *Queue) blockers(e *entry) (ids []string, reason string) {
	ids = []string{}
	for _, other := range q.active {
		if why := e.waitsFor(other); why != "" {
			ids, reason = append(ids, other.id), why
		}
	}
	if len(ids) > 0 {
		return ids, reason
	}

	if len(q.active) >= q.Settings.MaxConcurrent {
		for _, other := range q.active {
			ids = append(ids, other.id)
		}
		return ids, fmt.Sprintf("The inbox runs %d at a time (max_concurrent).", q.Settings.MaxConcurrent)
	}
	for _, other := range q.queued {
		if other == e {
			break
		}
		if why := e.waitsFor(other); why != "" {
			return []string{other.id}, why
		}
	}
	return ids, ""
}

func (e *entry) waitsFor(other *entry) string {
	switch {
	case e.session != "" && e.session == other.session:
		return "A conversation takes one task at a time."
	case e.claim().clashes(other.claim()):
		return "Another task has the checkout. A task with isolation worktree would not wait for it."
	}
	return ""
}
