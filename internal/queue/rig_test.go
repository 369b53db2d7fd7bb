package queue

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A rig is a real queue and store, with an executor whose places claim whatever they are offered and do nothing.
type rig struct {
	*Queue
	t *testing.T

	lock     sync.Mutex
	places   []Place
	running  map[*Task]string
	started  []string // each task's title, with @ and its place if that has a name
	ids      map[string]string
	hesitant bool         // offers stay open
	asleep   atomic.Int64 // how long the next look at the places takes, as if the machine slept
}

const ttl = time.Hour

// inBubble runs a test in fake time, on one place with three slots.
func inBubble(t *testing.T, test func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		tasks, err := store.Open(filepath.Join(t.TempDir(), "tasks.db"))
		sandbox.Must(t, err)
		defer tasks.Close()
		r := &rig{t: t, places: []Place{place("", 3)}, ids: map[string]string{}}
		r.open(tasks)
		defer func() { r.Close() }()
		test(r)
	})
}

func place(name string, slots int) Place {
	return Place{Name: name, Load: task.Load{Slots: slots}, Serves: func(route task.Route) bool { return route.Node == "" || route.Node == name }}
}

func (r *rig) open(tasks *store.Store) {
	r.Queue, r.running = New(Options{Store: tasks, Log: slog.New(slog.DiscardHandler), TTL: ttl}, r), map[*Task]string{}
	sandbox.Must(r.t, r.Recover(func(t *Task, _ store.Record, claimed bool) error {
		if claimed {
			r.running[t] = ""
		}
		return nil
	}))
	r.Start()
	synctest.Wait()
}

func (r *rig) Admit(_ context.Context, job task.Job, _ *store.Record) (task.Job, error) {
	return job, nil
}

func (r *rig) Permit(task.Job) error { return nil }

func (r *rig) CarryOut(_ context.Context, _ task.Operation) (task.Result, error) {
	return task.Result{Worktree: &api.TaskWorktreeResult{Worktree: api.Worktree{State: api.WorktreeStateDiscarded}}}, nil
}

func (r *rig) Places() []Place {
	time.Sleep(time.Duration(r.asleep.Swap(0)))
	r.lock.Lock()
	defer r.lock.Unlock()
	places := slices.Clone(r.places)
	for i := range places {
		for t, name := range r.running {
			if name == places[i].Name {
				places[i].Load.Add(t.Job)
			}
		}
	}
	return places
}

func (r *rig) Offer(t *Task, place string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.running[t] = place
	if !r.hesitant {
		go r.claim(t, place)
	}
}

func (r *rig) claim(t *Task, place string) bool {
	started := &api.Started{Time: 1, Branch: t.Job.WorktreeID}
	granted, err := t.Claim(place, func() error { return t.Append(store.Update{Events: []api.Event{{Started: started}}}) })
	sandbox.Must(r.t, err)
	record, _ := r.Store.Record(t.ID)
	r.lock.Lock()
	defer r.lock.Unlock()
	if granted {
		r.started = append(r.started, strings.TrimSuffix(record.Task.Title+"@"+place, "@"))
	} else {
		delete(r.running, t)
		r.Changed()
	}
	return granted
}

func (r *rig) Stop(_ context.Context, t *Task, why *task.Failure) error {
	r.end(t, why)
	return nil
}

func (r *rig) end(t *Task, why *task.Failure) {
	sandbox.Must(r.t, t.Append(store.Fail(why)))
	r.lock.Lock()
	delete(r.running, t)
	r.lock.Unlock()
	t.Finish()
}

func (r *rig) Deliver(_ context.Context, t *Task, a task.Answer) error {
	decision := &api.Decision{RequestID: a.Args.RequestID, Behavior: a.Args.Behavior, By: api.DecisionByCaller, Message: a.Args.Message}
	return t.Append(store.Update{Events: []api.Event{{Decision: decision}}})
}

// change alters the places, and lets the queue act on that.
func (r *rig) change(change func()) {
	r.lock.Lock()
	change()
	r.lock.Unlock()
	r.Changed()
	synctest.Wait()
}

func (r *rig) hold(hold task.Hold) { r.change(func() { r.places[0].Load.Hold = hold }) }

type args = api.TaskCreateArgs

var (
	alone  = args{}
	shared = args{Isolation: api.IsolationShared}
	apart  = args{Isolation: api.IsolationWorktree}
	reader = args{PermissionMode: api.ModeReadOnly}
)

// try submits a task whose prompt is the name by which the rig knows it.
func (r *rig) try(name string, a args) (string, error) {
	a.Prompt = name
	request, err := task.NewRequest(task.Caller{Name: "caller", Approver: true}, a)
	sandbox.Must(r.t, err)
	return r.Submit(r.t.Context(), request)
}

func (r *rig) submit(name string, a args) {
	r.t.Helper()
	id, err := r.try(name, a)
	sandbox.Must(r.t, err)
	r.ids[name] = id
	synctest.Wait()
}

func (r *rig) task(name string) *Task { return r.find(r.ids[name]) }

func (r *rig) emit(name string, event api.Event) {
	sandbox.Must(r.t, r.task(name).Append(store.Update{Events: []api.Event{event}}))
}

// converse starts a task of the conversation "s".
func (r *rig) converse(name string, a args) {
	r.submit(name, a)
	r.emit(name, api.Event{Session: &api.Session{SessionID: "s"}})
}

func (r *rig) finish(name string) {
	r.end(r.task(name), nil)
	synctest.Wait()
}

func (r *rig) show(name string) api.Task {
	record, err := r.Store.Record(r.ids[name])
	sandbox.Must(r.t, err)
	r.Explain(&record.Task)
	return record.Task
}

// wantStarted checks which tasks have started since it was last called, in any order.
func (r *rig) wantStarted(names ...string) {
	r.t.Helper()
	synctest.Wait()
	slices.Sort(r.started)
	want(r.t, "started", strings.Join(r.started, " "), strings.Join(slices.Sorted(slices.Values(names)), " "))
	r.started = nil
}

func (r *rig) wantBlocked(name, words string, by ...string) {
	r.t.Helper()
	shown, ids := r.show(name), []string{}
	for _, other := range by {
		ids = append(ids, r.ids[other])
	}
	want(r.t, name+" is blocked by", shown.BlockedBy, ids)
	want(r.t, name+" says: "+shown.BlockedReason, strings.Contains(shown.BlockedReason, words), true)
}

func (r *rig) wantError(err, kind error) {
	r.t.Helper()
	if !errors.Is(err, kind) {
		r.t.Errorf("got %v, want %v", err, kind)
	}
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if diff := gocmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
