package queue

import (
	"context"
	"sync"
	"time"

	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// A Task is one that its executor has not finished with. It is safe for concurrent use.
//
//	queued ──Offer──▶ offered ──Claim──▶ claimed ──Finish──▶ finished
//	   ▲─────Decline─────┘                  │
//	   └───────────────Return───────────────┘
type Task struct {
	ID       string
	Caller   string
	Job      task.Job
	Accepted time.Time
	queue    *Queue

	mail, interrupts chan struct{}

	// writing is held while the store is told of the task's arrival, claim, messages, cancel or expiry,
	// so that each sees the outcome of the one before. It is taken before Queue.mu.
	writing sync.Mutex
	sealed  bool // it takes no more messages

	// Queue.mu guards the rest. A task becomes claimed, and stops being so, only under writing too.
	state     state
	place     string // once it is offered
	arrival   int64
	session   string
	route     task.Route    // its job's, with the node of the worktree that it joins
	cancelled *task.Failure // while it was claimed; it is set under writing too
	awaits    []string      // its dependencies that are not known to have ended
	excused   time.Duration // of its time in the queue, what does not count toward the TTL
}

type state int

const (
	queued state = iota
	offered
	claimed
	finished
)

func (q *Queue) newTask(record store.Record) *Task {
	return &Task{
		ID: record.Task.ID, Caller: record.Task.SubmittedBy, Job: record.Job, Accepted: time.UnixMilli(record.Task.Created), queue: q,
		mail: make(chan struct{}, 1), interrupts: make(chan struct{}, 1), session: record.Task.SessionID, route: record.Job.Route(),
	}
}

// shares returns the ids of the task's conversation and worktree, each of which takes one task at a time. Its caller holds Queue.mu.
func (t *Task) shares() (ids []string) {
	for _, id := range [...]string{t.session, t.Job.WorktreeID} {
		if id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func (t *Task) where() (state, string) {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	return t.state, t.place
}

// Taken reports whether the task has been claimed, or has ended.
func (t *Task) Taken() bool {
	state, _ := t.where()
	return state >= claimed
}

// Cancelled reports whether a caller has cancelled the task since it was claimed, even before a restart.
func (t *Task) Cancelled() bool {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	return t.cancelled != nil
}

// Claim gives the task to a place, if it is still on offer there and record, which may be nil, succeeds.
// Of a claim and a cancel only one wins; a cancel that loses goes to Executor.Stop.
func (t *Task) Claim(place string, record func() error) (granted bool, err error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	if state, offeredTo := t.where(); state != offered || offeredTo != place {
		return false, nil
	}
	if record != nil {
		if err := record(); err != nil {
			return false, err
		}
	}
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.queue.assign(t, place)
	return true, nil
}

// Reserve puts a task that is still queued on offer to a place that has asked for it. It does not block.
func (t *Task) Reserve(place string) {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	if t.state < claimed {
		t.state, t.place = offered, place
	}
}

// Decline ends an offer, and reports whether it still stood. It does not block.
func (t *Task) Decline(place string) bool {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	if t.state != offered || t.place != place {
		return false
	}
	t.state = queued
	signal(t.queue.wake)
	return true
}

// Return gives a claimed task of which nothing is stored its old place in the queue,
// or ends it if it has been cancelled meanwhile.
func (t *Task) Return() error {
	t.writing.Lock()
	defer t.writing.Unlock()
	var err error
	if t.cancelled != nil {
		if err = t.withdraw(t.cancelled); err == nil {
			return nil
		}
	}
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.queue.unlist(t)
	t.queue.enqueue(t)
	return err
}

// Append stores an update of a claimed task.
func (t *Task) Append(update store.Update) error {
	for _, event := range update.Events {
		if event.Session != nil && event.Session.SessionID != "" { // before a follow-up can know it
			t.queue.mu.Lock()
			t.session = event.Session.SessionID
			t.queue.mu.Unlock()
		}
	}
	err := t.queue.Store.Append(t.ID, update)
	if _, ends := update.Texts[store.Result]; ends { // a task that is lost is not finished
		t.queue.mu.Lock()
		defer t.queue.mu.Unlock()
		t.queue.mayHaveEnded(t.ID)
	}
	return err
}

// AwaitEnd reports whether the task's end is stored before ctx ends.
func (t *Task) AwaitEnd(ctx context.Context) (ended bool, err error) {
	status, err := t.queue.Store.Await(ctx, t.ID, store.Ended)
	return store.Ended(status), err
}

// Finish says that nothing of a claimed task is at work any more, so its conversation may go on.
func (t *Task) Finish() {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.forget()
}

// cancel ends the task unless it is claimed.
func (t *Task) cancel(why *task.Failure) (isClaimed bool, err error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	switch state, place := t.where(); state {
	case claimed:
		if place != "" && t.cancelled == nil { // its node may hear of it only from a later hub
			if err := t.queue.Store.Attach(t.ID, store.Texts{store.Cancelled: "true"}); err != nil {
				t.queue.Log.Warn("storing a cancel", "task", t.ID, "error", err) // on a full disk it is stopped all the same
			}
		}
		t.queue.mu.Lock()
		defer t.queue.mu.Unlock()
		t.cancelled = why
		return true, nil
	case finished:
		return false, nil
	default:
		return false, t.withdraw(why)
	}
}

// expire ends the task unless it is claimed.
func (t *Task) expire(why *task.Failure) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.Taken() {
		return nil
	}
	return t.withdraw(why)
}

// withdraw ends a task that has not started. Its caller holds t.writing.
func (t *Task) withdraw(why *task.Failure) error {
	if err := t.queue.Store.Append(t.ID, store.Fail(why)); err != nil {
		return err
	}
	if t.queue.Withdrawn != nil {
		t.queue.Withdrawn(t, why)
	}
	t.forget()
	return nil
}

// forget's caller holds t.writing.
func (t *Task) forget() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.state == finished {
		return
	}
	q.unlist(t)
	delete(q.tasks, t.ID)
	t.state = finished
	q.mayHaveEnded(t.ID)
	signal(q.wake)
	signal(q.changes)
}
