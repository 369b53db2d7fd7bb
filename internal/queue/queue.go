// Package queue is the one queue of an inbox and of a hub. It admits tasks, keeps
// their order, holds, expires and cancels them, and says what each waits for.
// Running them is left to an Executor.
//
// The store is the truth. Nothing is acknowledged to a caller before the store has it,
// and a task is offered until one claim to it is on disk. So after a crash a task is
// either still queued or known to have been taken, and never runs twice.
package queue

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// An Executor runs a queue's tasks. The queue calls it from any goroutine, and with no lock held.
type Executor interface {
	// Admit checks a job, and returns it as it is to be stored.
	// For a follow-up it is given the first task of the conversation, and otherwise nil.
	Admit(ctx context.Context, job task.Job, origin *store.Record) (task.Job, error)
	// Permit refuses a job that is more than the owner allows its caller. Admit does so too, unless a node will.
	Permit(job task.Job) error
	// Places returns every place, the best for a new task first. A change calls for Queue.Changed.
	Places() []Place
	// Offer must not block, and must show in the next Places. Task.Claim or Task.Decline follows it.
	Offer(t *Task, place string)
	// Stop stops a claimed task, and returns once its end is stored, or else says why it is not.
	Stop(ctx context.Context, t *Task, why *task.Failure) error
	// Deliver returns once the decision on a claimed task's request is stored, or else ErrNotPending or another error.
	Deliver(ctx context.Context, t *Task, answer task.Answer) error
	// CarryOut is given a message only for a task that a node has claimed.
	CarryOut(ctx context.Context, op task.Operation) (task.Result, error)
}

// ErrNotPending is what Executor.Deliver returns if the request was settled first.
var ErrNotPending = errors.New("no such request is pending")

// A Place is a machine that runs tasks: an inbox's own, or a node.
type Place struct {
	Name    string // empty for an inbox's own
	Load    task.Load
	Serves  func(task.Route) bool // takes no lock
	Offline bool
	Busy    bool   // it can be offered nothing for a moment, whatever its Load
	Trouble string // why the tasks that it has claimed make no progress
}

// Options are what a Queue works with.
type Options struct {
	Store *store.Store
	Log   *slog.Logger
	TTL   time.Duration // how long a task may be queued, while no hold keeps it
	Caps  *api.Caps     // for callers to see; nil on a hub
	// Withdrawn, if set, is told of each task that ends without having been claimed.
	Withdrawn func(*Task, *task.Failure)
}

// A Queue owns the tasks that have not ended. It is safe for concurrent use.
type Queue struct {
	Options
	executor  Executor
	alive     context.Context
	stop      context.CancelFunc
	scheduler sync.WaitGroup
	wake      chan struct{} // for the scheduler
	changes   chan struct{} // see LoadChanged

	mu         sync.Mutex // taken last, and never held over I/O
	tasks      map[string]*Task
	queued     []*Task // in order of arrival, with those on offer
	apart      int     // how many of those do not use the checkout
	claimed    []*Task
	arrivals   int64
	draining   bool
	heldReason string   // of the first queued task that a hold keeps
	expected   []string // see Expect

	dependents map[string][]*Task  // by the id of the task that they wait for
	toResolve  map[string]bool     // those of its keys that may have ended
	withheld   map[string][]string // see Withhold
}

// maxQueued is how many tasks may wait to start.
const maxQueued = 10_000

// New returns a queue that needs Recover and then Start.
func New(options Options, executor Executor) *Queue {
	q := &Queue{
		Options: options, executor: executor, wake: make(chan struct{}, 1), changes: make(chan struct{}, 1),
		tasks: map[string]*Task{}, dependents: map[string][]*Task{}, toResolve: map[string]bool{}, withheld: map[string][]string{},
	}
	q.alive, q.stop = context.WithCancel(context.Background())
	return q
}

// Recover takes up the tasks that the last process left, oldest first. It hands each to
// settle, for the executor to go on with or to finish those that were claimed.
func (q *Queue) Recover(settle func(t *Task, record store.Record, claimed bool) error) error {
	records, err := q.Store.Unfinished()
	if err != nil {
		return err
	}
	held, err := q.Store.Held()
	if err != nil {
		return err
	}
	for _, record := range held {
		if store.Ended(record.Task.Status) && record.Task.Node != "" { // lost, and its node may still be at work
			records = append(records, record)
		}
	}
	var excused map[string]time.Duration
	if err := q.Store.Note(excusedNote, &excused); err != nil {
		return err
	}

	for _, record := range records {
		t := q.newTask(record)
		t.excused = excused[t.ID]
		claimed := record.Task.Status != api.StatusQueued || record.Task.Node != ""
		if record.Task.Node != "" {
			if _, cancelled, _ := q.Store.Text(t.ID, store.Cancelled, store.Span{}); cancelled {
				t.cancelled = task.ErrCancelled
			}
		}
		q.mu.Lock()
		q.add(t)
		if claimed {
			q.assign(t, record.Task.Node)
		}
		q.mu.Unlock()
		if err := settle(t, record, claimed); err != nil {
			return err
		}
	}
	return nil
}

// Start expires what is overdue, and from then on offers tasks.
func (q *Queue) Start() {
	q.expire(0, false)
	q.scheduler.Go(q.schedule)
}

// Close returns once no more offers are made. Queued tasks stay in the store, and claimed ones are the executor's.
func (q *Queue) Close() {
	q.stop()
	q.scheduler.Wait()
}

// Drain makes the queue refuse new tasks, or accept them again.
func (q *Queue) Drain(draining bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.draining = draining
}

// Changed is how the executor says that its Places have changed.
func (q *Queue) Changed() {
	signal(q.wake)
	signal(q.changes)
	q.Store.Notify()
}

func signal(listener chan<- struct{}) {
	select {
	case listener <- struct{}{}:
	default:
	}
}

// Cancel ends a task, and returns once its processes are gone. Cancelling twice is harmless.
func (q *Queue) Cancel(ctx context.Context, id string) error {
	return q.CancelWith(ctx, id, task.ErrCancelled)
}

// CancelWith is Cancel with another reason. Its code must be api.FailureCancelled.
func (q *Queue) CancelWith(ctx context.Context, id string, why *task.Failure) error {
	if t := q.find(id); t != nil {
		claimed, err := t.cancel(why)
		if claimed {
			q.Store.Notify()
			err = q.executor.Stop(ctx, t, why)
		}
		if err != nil {
			return err
		}
	}
	record, err := q.Store.Record(id)
	switch {
	case err != nil || record.Task.Failure == api.FailureCancelled:
		return err
	case !store.Ended(record.Task.Status):
		return api.ErrStorage.Errorf("%s has stopped, but its end could not be recorded; a restart does that", id)
	}
	return api.ErrAlreadyEnded.Errorf("%s ended as %s before it could be cancelled; read its output", id, record.Task.Status)
}

// Answer returns once the decision is on disk. Repeating one is harmless.
func (q *Queue) Answer(ctx context.Context, answer task.Answer) error {
	if answer.Grants() && answer.Args.Behavior != api.BehaviorAllow {
		return api.ErrInvalidRequest.Errorf("always and permission_mode go with behavior allow")
	}
	id, requestID := answer.Args.TaskID, answer.Args.RequestID
	pending, err := q.Store.Pending(id, requestID)
	if err != nil {
		return err
	}
	if t := q.find(id); t != nil && pending {
		err := q.executor.Deliver(ctx, t, answer)
		if !errors.Is(err, ErrNotPending) {
			return err
		}
	}

	request, decision, err := q.Store.Request(id, requestID)
	switch {
	case err != nil:
		return err
	case decision == nil:
		return api.ErrNoPendingRequest.Errorf("%s is not waiting for this answer; its output lists what is pending", id)
	case !answer.Repeats(*request, *decision):
		return api.ErrNoPendingRequest.Errorf("%s has already been settled otherwise (by: %s)", requestID, decision.By)
	}
	return nil
}

// Queued returns the tasks that nobody has claimed, in order of arrival.
func (q *Queue) Queued() []*Task {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.queued)
}

func (q *Queue) find(id string) *Task {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tasks[id]
}

// The callers of the rest hold q.mu.

func (q *Queue) refusesNew() bool { return q.draining || q.alive.Err() != nil }

func (q *Queue) add(t *Task) {
	q.arrivals++
	t.arrival, q.tasks[t.ID] = q.arrivals, t
	q.enqueue(t)
	q.await(t)
}

func (q *Queue) position(t *Task) int {
	i, _ := slices.BinarySearchFunc(q.queued, t, func(a, b *Task) int { return cmp.Compare(a.arrival, b.arrival) })
	return i
}

func (q *Queue) enqueue(t *Task) {
	t.state = queued
	q.queued = slices.Insert(q.queued, q.position(t), t)
	if t.Job.Use() == task.Unused {
		q.apart++
	}
	signal(q.wake)
}

func (q *Queue) assign(t *Task, place string) {
	q.unlist(t)
	t.state, t.place = claimed, place
	q.claimed = append(q.claimed, t)
}

// unlist takes a task out of the list that it is in.
func (q *Queue) unlist(t *Task) {
	if t.state == claimed {
		q.claimed = slices.DeleteFunc(q.claimed, func(other *Task) bool { return other == t })
		return
	}
	i := q.position(t)
	q.queued = slices.Delete(q.queued, i, i+1)
	if t.Job.Use() == task.Unused {
		q.apart--
	}
}
