package queue

import (
	"slices"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// schedule makes offers whenever a task or some room has come, and keeps the queue's clocks.
func (q *Queue) schedule() {
	interval := max(10*time.Millisecond, min(time.Second, q.TTL/4))
	var tick <-chan time.Time // nil while nothing is queued
	var since time.Time
	unsaved := time.Duration(0)
	for {
		q.resolve()
		for q.alive.Err() == nil && q.offer() {
		}
		if tick == nil && q.needsClock() {
			tick, since = time.After(interval), time.Now().Round(0) // by the wall clock, which runs on in sleep
		}

		select {
		case <-q.wake:
		case <-tick:
			elapsed := time.Since(since)
			if q.expire(elapsed, elapsed > interval+sleepAfter) {
				unsaved += elapsed
			}
			if unsaved > min(time.Minute, q.TTL/4) {
				q.saveExcused()
				unsaved = 0
			}
			tick = nil
		case <-q.alive.Done():
			if unsaved > 0 {
				q.saveExcused()
			}
			return
		}
	}
}

// sleepAfter is how late a tick has to be to show that the process was not running.
const sleepAfter = 2 * time.Second

func (q *Queue) needsClock() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.queued) > 0 || q.heldReason != ""
}

// offer makes up to one offer to each place, and reports whether it made any.
func (q *Queue) offer() bool {
	vacant := slices.DeleteFunc(q.executor.Places(), func(p Place) bool {
		return p.Offline || p.Busy || p.Load.Full() || p.Load.Reason != "" && len(p.Load.Exempt) == 0
	})
	offers := q.match(vacant)
	for place, t := range offers {
		q.executor.Offer(t, place)
	}
	return len(offers) > 0
}

// A need is all that decides where a task could start.
type need struct {
	route task.Route
	use   task.Use
	model string
}

func (t *Task) need() need { return need{t.route, t.Job.Use(), t.Job.Model} }

// match pairs tasks with places, in order of arrival. A task passes an earlier one only
// if they could run side by side, so none starves, or if the earlier one is held or kept back.
func (q *Queue) match(vacant []Place) map[string]*Task {
	if len(vacant) == 0 {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	offers := map[string]*Task{} // by place
	taken := map[string]bool{}   // the conversations and worktrees that have an earlier task
	take := func(t *Task) (first bool) {
		first = true
		for _, id := range t.shares() {
			first, taken[id] = first && !taken[id], true
		}
		return first
	}
	for _, t := range q.claimed {
		take(t)
	}
	unmet := map[need]bool{}
	for _, t := range q.queued {
		if q.apart == 0 {
			vacant = slices.DeleteFunc(vacant, func(p Place) bool { return p.Load.Checkout == task.Exclusive })
		}
		if len(vacant) == 0 {
			break
		}
		hasTurn, need := take(t), t.need()
		if t.state == offered || unmet[need] || q.keptBack(t) != "" || q.overdue(t) {
			continue
		}

		i := slices.IndexFunc(vacant, func(p Place) bool { return p.Serves(need.route) && p.Load.Fits(t.Job) })
		if i >= 0 && hasTurn {
			t.state, t.place = offered, vacant[i].Name
			offers[t.place] = t
			vacant = slices.Delete(vacant, i, i+1)
			continue
		}
		unmet[need] = i < 0
		for i, p := range vacant {
			// Where there is a hold, a follow-up may be waiting for a task that it keeps.
			if p.Serves(need.route) && !p.Load.Keeps(need.model) && (hasTurn || p.Load.Reason == "") {
				vacant[i].Load.Checkout = max(p.Load.Checkout, need.use)
			}
		}
	}
	return offers
}

// overdue's caller holds q.mu.
func (q *Queue) overdue(t *Task) bool { return time.Since(t.Accepted)-t.excused >= q.TTL }

// expire fails the tasks that have been queued for too long. The time that has just elapsed does not
// count for those that are held or kept back, or for any if the process slept. It reports whether there were such.
func (q *Queue) expire(elapsed time.Duration, slept bool) (excused bool) {
	places := q.executor.Places()
	var expired []*Task
	q.mu.Lock()
	before := q.heldReason
	q.heldReason = ""
	for t, reason := range q.holds(places) {
		if q.heldReason == "" {
			q.heldReason = reason
		}
		if reason != "" || slept || q.keptBack(t) != "" {
			t.excused = min(t.excused+elapsed, time.Since(t.Accepted))
			excused = true
		}
		if q.overdue(t) {
			expired = append(expired, t)
		}
	}
	changed := q.heldReason != before
	q.mu.Unlock()

	if changed {
		q.Store.Notify()
	}
	for _, t := range expired {
		if err := t.expire(task.Failf(api.FailureExpired, "The task was queued for longer than queue_ttl, %s.", q.TTL)); err != nil {
			q.Log.Error("expiring a task", "task", t.ID, "error", err)
		}
	}
	return excused
}

// excusedNote has each queued task's excused time, so that a restart does not count it after all.
const excusedNote = "time held"

func (q *Queue) saveExcused() {
	excused := map[string]time.Duration{}
	q.mu.Lock()
	for _, t := range q.tasks {
		if t.excused > 0 {
			excused[t.ID] = t.excused
		}
	}
	q.mu.Unlock()
	if err := q.Store.SetNote(excusedNote, excused); err != nil {
		q.Log.Warn("saving how long tasks were held", "error", err)
	}
}
