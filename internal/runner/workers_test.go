package runner_test

import (
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/runner"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

// A watched worker remembers what it was sent, for as long as it lives.
type watched struct {
	*worker.Inside
	dir  string
	sent Printout
}

var living struct {
	sync.Mutex
	workers []*watched
}

func spawnWatched(spec supervisor.Spec) (claude.Process, supervisor.Streams, error) {
	w := &watched{Inside: worker.StartInside(spec), dir: spec.Dir}
	streams := w.Streams
	streams.Stdin = struct {
		io.Writer
		io.Closer
	}{io.MultiWriter(&w.sent, w.Stdin), w.Stdin}
	living.Lock()
	defer living.Unlock()
	living.workers = append(living.workers, w)
	return w, streams, nil
}

func (w *watched) Wait() error {
	err := w.Inside.Wait()
	living.Lock()
	defer living.Unlock()
	living.workers = slices.DeleteFunc(living.workers, func(other *watched) bool { return other == w })
	return err
}

// workers returns those that live in the project and have been sent these words, oldest first.
func (r *rig) workers(words string) []*watched {
	synctest.Wait()
	living.Lock()
	defer living.Unlock()
	return slices.DeleteFunc(slices.Clone(living.workers), func(w *watched) bool {
		return w.dir != r.user.Project || !strings.Contains(w.sent.String(), words)
	})
}

// whoRuns returns the worker that a task leaves behind, and its session.
func (r *rig) whoRuns(prompt string, fields ...any) (*watched, string) {
	r.t.Helper()
	session := r.done(r.create(prompt, fields...)).SessionID
	return r.workers(prompt)[0], session
}

func withoutSpares(s *config.Settings) { s.Warm = 0 }

func TestASpareTakesATaskAndThenOnlyItsFollowUps(t *testing.T) {
	inBubble(t, func(r *rig) {
		spare := r.workers("")[0]
		first, session := r.whoRuns("the first task")
		time.Sleep(10 * time.Second)
		next := r.workers("")[1]
		again, _ := r.whoRuns("a follow-up", "sessionId", session)
		second, _ := r.whoRuns("the second task")
		Want(r.t, "who ran each", []bool{first == spare, again == spare, second == next}, []bool{true, true, true})
		Want(r.t, "what a new conversation has seen", *r.done(r.create("@@turns")).Result, "turns=0")

		// Other limits need another process, which must find the whole conversation.
		kept, session := r.whoRuns("a third task")
		Want(r.t, "turns", *r.done(r.create("@@turns", "sessionId", session, "max_turns", 5)).Result, "turns=1")
		Want(r.t, "the old process is still there", slices.Contains(r.workers(""), kept), false)
	})
}

func TestNoSpareWithoutWarmNorInHomeModeBeforeATask(t *testing.T) {
	inBubble(t, func(r *rig) {
		time.Sleep(10 * time.Second)
		Want(r.t, "workers before a task", len(r.workers("")), 0)
		r.done(r.create("hello"))
		time.Sleep(10 * time.Second)
		Want(r.t, "the task's worker and a spare", len(r.workers("")), 2)

		r.restart(withoutSpares)
		r.done(r.create("hello"))
		Want(r.t, "workers without warm", len(r.workers("")), 0)
	}, func(s *config.Settings) { s.HomeMode = true })
}

func TestASpareThatDiedIsPassedOver(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.workers("")[0].Kill()
		Want(r.t, "workers", len(r.workers("")), 0)
		r.done(r.create("hello"))
	})
}

func TestATaskThatIsStoppedLeavesNoWorker(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.failed(r.create("@@hang", "timeout_seconds", 5), api.FailureTimeout)
		Want(r.t, "workers after a timeout", len(r.workers("@@hang")), 0)

		r.restart(withoutSpares)
		r.user.Write(worker.MuteFile, "")
		id := r.create("it never gets ready")
		Want(r.t, "workers that are starting", len(r.workers("")), 1)
		sandbox.Must(r.t, r.Queue.Cancel(r.t.Context(), id))
		r.failed(id, api.FailureCancelled)
		Want(r.t, "workers after a cancel", len(r.workers("")), 0)
	})
}

func TestTimeAsleepFailsNoRunningTask(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create("@@say 1 0 before\n@@hang", "timeout_seconds", 5)
		synctest.Wait()
		sandbox.Must(r.t, r.Freeze(id, time.Hour))
		Want(r.t, "time", took(r.failed(id, api.FailureTimeout)), time.Hour+5*time.Second)
		Want(r.t, "what counts of a tick, and of one that came an hour late",
			[]time.Duration{runner.AwakeSince(time.Now().Add(-time.Second)), runner.AwakeSince(time.Now().Add(-time.Hour))}, []time.Duration{time.Second, 0})
	})
}
