package node

import (
	"context"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats-server/v2/server"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A rig is a real node with no slots, so that its tasks stay queued, and a hub that the test plays by hand.
type rig struct {
	*queue.Queue
	t       *testing.T
	link    *Link
	hub     *relay.Line
	reports chan relay.Report

	mu      sync.Mutex
	owed    map[string]int64
	version int
	options map[string]any
	paused  string // as the node last said
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{Queue: newQueue(t, t.TempDir()), t: t, reports: make(chan relay.Report, 100), owed: map[string]int64{}, version: relay.Version, options: map[string]any{}}
	credential := relay.NewCredential("hub")
	credential.URL = startNATS(t)
	js, err := relay.Connect(credential.URL)
	sandbox.Must(t, err)
	r.hub = relay.NewLine(js, credential)
	t.Cleanup(r.hub.Close)
	sandbox.Must(t, r.hub.Prepare(t.Context(), relay.Orders))
	sandbox.Must(t, r.hub.Prepare(t.Context(), relay.Reports))
	_, err = r.hub.Answer(r.answer)
	sandbox.Must(t, err)
	go func() {
		_ = relay.Receive(t.Context(), r.hub, relay.Reports, func(report relay.Report) error {
			r.reports <- report
			return nil
		})
	}()

	sandbox.Must(t, r.Store.SetNote(membershipNote, relay.Membership{Credential: credential}))
	r.link = Open(r.Queue)
	t.Cleanup(r.link.Close)
	return r
}

func newQueue(t *testing.T, dir string) *queue.Queue {
	p := project.Project{Dir: dir, Home: home.Dir(t.TempDir())}
	sandbox.Must(t, p.Prepare())
	tasks, err := store.Open(p.Database())
	sandbox.Must(t, err)
	t.Cleanup(func() { tasks.Close() })
	settings := config.Default()
	settings.MaxConcurrent, settings.Warm = 0, 0
	local, err := runner.Open(t.Context(), runner.Options{Project: p, Settings: settings, Store: tasks, Log: slog.New(slog.DiscardHandler)})
	sandbox.Must(t, err)
	t.Cleanup(func() { local.Close() })
	return local.Queue
}

func startNATS(t *testing.T) (url string) {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir()})
	sandbox.Must(t, err)
	broker.Start()
	t.Cleanup(func() { broker.Shutdown(); broker.WaitForShutdown() })
	want(t, "NATS is ready", broker.ReadyForConnections(time.Minute), true)
	return broker.ClientURL()
}

// answer grants whatever is claimed.
func (r *rig) answer(question relay.Question) (relay.Reply, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if question.Beat != nil {
		r.paused = question.Beat.Load.Reason
	}
	return relay.Reply{
		Ledger: relay.Ledger{Version: r.version, Owed: maps.Clone(r.owed), Interval: 20 * time.Millisecond},
		Grant:  &relay.Grant{Caller: "agent", Options: r.options, Piece: []byte("a prompt")},
	}, nil
}

func (r *rig) owe(ids ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.owed)
	for _, id := range ids {
		r.owed[id] = 0
	}
}

func (r *rig) order(order relay.Order) {
	r.t.Helper()
	sandbox.Must(r.t, r.hub.Send(r.t.Context(), relay.Orders, order))
}

func (r *rig) report() relay.Report {
	r.t.Helper()
	select {
	case report := <-r.reports:
		return report
	case <-time.After(time.Minute):
		r.t.Fatal("no report came")
		return relay.Report{}
	}
}

func (r *rig) await(id string, status api.Status) (record store.Record) {
	r.t.Helper()
	sandbox.Eventually(r.t, id+" is "+string(status), func() bool {
		record, _ = r.Store.Record(id)
		return record.Task.Status == status
	})
	return record
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const theirs = "task_1_000000001"

func TestTheHubCanNeitherReadNorTouchTheOwnersTasks(t *testing.T) {
	r := newRig(t)
	request, _ := task.NewRequest(task.Caller{Name: "owner", Approver: true}, api.TaskCreateArgs{Prompt: "private"})
	private, err := r.Submit(t.Context(), request)
	sandbox.Must(t, err)
	sandbox.Must(t, r.Store.Append(private, store.Update{Events: []api.Event{{Chunk: &api.Chunk{Text: "private"}}}}))

	r.owe(private, "../../escape", "task_1_000000001/..", theirs)
	r.await(theirs, api.StatusQueued)
	r.order(relay.Order{TaskID: private, Cancel: true})
	r.order(relay.Order{Answer: &relay.Decided{Answer: task.Answer{Args: api.TaskPermissionArgs{TaskID: private, Behavior: api.BehaviorAllow}}}})
	want(t, "the answer", strings.Contains(r.report().Outcome.Refusal.Message, "no task"), true)
	r.order(relay.Order{TaskID: theirs, Cancel: true})
	want(t, "the next report", r.report().TaskID, theirs)

	r.await(private, api.StatusQueued)
	all, err := r.Store.List("", 0, 10)
	sandbox.Must(t, err)
	want(t, "tasks", len(all), 2)
}

func TestACancelThatOvertakesItsTaskKeepsItFromStarting(t *testing.T) {
	r := newRig(t)
	r.order(relay.Order{TaskID: theirs, Cancel: true})
	want(t, "failure", r.await(theirs, api.StatusFailed).Task.Failure, api.FailureCancelled)
	r.owe(theirs)
	want(t, "result", string(r.report().Texts[store.Result]), "The task was cancelled.")
	want(t, "load", r.Load().Tasks, 0)
}

func TestAReportThatTheHubNeverStoresIsSentAgain(t *testing.T) {
	r := newRig(t)
	r.owe(theirs)
	r.await(theirs, api.StatusQueued)
	sandbox.Must(t, r.Cancel(t.Context(), theirs))
	first := r.report()
	r.link.Restart()
	want(t, "the next session's report", r.report(), first)
}

func TestASessionEndsOnceTheHubIsStuckOnALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &courier{id: theirs}
		c.sent.Store(2)
		s := &session{couriers: map[string]*courier{theirs: c}}
		var ends []bool
		for _, received := range []int64{0, 1, 1, 1, 2, 2, 2} {
			ends = append(ends, s.keepUp(theirs, received) != nil)
			time.Sleep(stuckAfter + time.Second)
		}
		want(t, "it ends", ends, []bool{false, false, false, true, false, false, false})
	})
}

func TestATaskThatTheHubHasGivenUpIsStopped(t *testing.T) {
	r := newRig(t)
	r.owe(theirs)
	want(t, "holder", r.await(theirs, api.StatusQueued).Holder, r.hub.ID)
	r.owe()
	sandbox.Eventually(t, "it is released", func() bool { return r.await(theirs, api.StatusFailed).Holder == "" })
}

func TestALinkThatBreaksDuringAdmissionRefusesNothing(t *testing.T) {
	user := sandbox.Enter(t)
	user.Git("init", "-q")
	user.Git("commit", "-qm", "first", "--allow-empty")
	broken, cut := context.WithCancel(t.Context())
	cut()
	sandbox.Must(t, (&session{Queue: newQueue(t, user.Project), ctx: broken}).submit(task.Request{ID: theirs}, map[string]any{"isolation": "worktree"}))
}

func TestWhatIsTooLargeForTheHubIsNotedInItsPlace(t *testing.T) {
	t.Parallel()
	tasks := newQueue(t, t.TempDir()).Store
	const limit = 1000
	huge := strings.Repeat("x", limit+1)
	end := store.Fail(task.ErrCancelled)
	end.Texts = store.Texts{store.Result: huge, store.Patch: huge}
	sandbox.Must(t, tasks.CreateEnded(queue.NewRecord(task.Request{ID: theirs}), task.Request{}, end))

	report, err := compose(tasks, theirs, []store.Entry{{Seq: 1, Event: api.Event{Notice: &api.Notice{Message: huge}}}, {Seq: 2, Event: end.Events[0]}}, limit)
	sandbox.Must(t, err)
	for i, words := range []string{"event is over", "result is over", "patch is over", "cancelled"} {
		want(t, words, strings.Contains(string(report.Events[i]), words), true)
	}
	want(t, "texts", []int{len(report.Texts), len(report.Texts[store.Result])}, []int{1, limit})
}

func (r *rig) with(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func TestAnOptionThatTheNodeDoesNotKnowIsRefusedByName(t *testing.T) {
	r := newRig(t)
	r.with(func() { r.options = map[string]any{"model": "haiku", "telepathy": true} })
	r.owe(theirs)
	result := string(r.report().Texts[store.Result])
	want(t, result, strings.Contains(result, "telepathy") && strings.Contains(result, "older than the hub"), true)
}

func TestUnderAnOlderHubANodeSaysSoAndTakesNothingUntilThatIsUpgraded(t *testing.T) {
	r := newRig(t)
	r.with(func() { r.version, r.options = 0, map[string]any{"max_turns": 7} })
	r.owe(theirs)
	sandbox.Eventually(t, "the mismatch is named", func() (named bool) {
		r.with(func() { named = strings.Contains(r.paused, "upgrade and restart h2c-hub") })
		return named
	})
	want(t, "tasks", len(r.Queued()), 0)
	r.with(func() { r.version = relay.Version })
	want(t, "max_turns", r.await(theirs, api.StatusQueued).Job.MaxTurns, 7)
}
