package queue

import (
	"testing"
	"testing/synctest"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAHoldStopsTheClockEvenAcrossARestart(t *testing.T) {
	inBubble(t, func(r *rig) {
		moved := r.Store.Moved()
		r.hold(task.Hold{Reason: "The API is down."})
		<-moved
		r.submit("first", alone)
		r.submit("second", alone)
		want(r.t, "state", r.State(), State{Paused: "The API is down."})
		want(r.t, "busy", r.Busy(), false)
		r.wantBlocked("first", "The API is down.")
		time.Sleep(ttl * 3 / 2)
		r.Close()
		r.open(r.Store)

		r.hold(task.Hold{})
		r.wantStarted("first")
		want(r.t, "state, and whether it is busy", []any{r.State(), r.Busy()}, []any{State{}, true})
		time.Sleep(ttl - time.Minute)
		want(r.t, "status", r.show("second").Status, api.StatusQueued)
		time.Sleep(2 * time.Minute)
		want(r.t, "failure", r.show("second").Failure, api.FailureExpired)
	})
}

func TestAHoldKeepsOnlyTheTasksThatItConcerns(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.converse("began", alone)
		r.finish("began")
		r.hold(task.Hold{Reason: "Opus is limited.", Exempt: []string{"haiku"}})
		r.submit("opus", args{Model: "opus", SessionID: "s"})
		r.submit("its follow-up", args{Model: "haiku", SessionID: "s"})
		r.submit("haiku", args{Model: "haiku"})
		r.submit("not held", args{Model: "haiku"})
		r.wantStarted("began", "haiku")
		r.Expect([]string{"sonnet", "haiku"})
		want(r.t, "models", r.HeldModels(r.Places()[0]), []string{"opus", "sonnet"})
		want(r.t, "tasks that a hub is told of", r.Load().Tasks, 2)

		time.Sleep(ttl + time.Minute)
		want(r.t, "failures", []api.Failure{r.show("opus").Failure, r.show("its follow-up").Failure, r.show("not held").Failure},
			[]api.Failure{"", "", api.FailureExpired})
	})
}

func TestOneNodesHoldShowsOnlyWhileATaskWaitsForIt(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.change(func() { r.places = []Place{place("broken", 3), place("sound", 3)} })
		r.hold(task.Hold{Reason: "No login."})
		r.submit("any", alone)
		r.wantStarted("any@sound")
		want(r.t, "paused", r.State().Paused, "")

		r.submit("pinned", args{Node: "broken"})
		<-r.Store.Moved()
		want(r.t, "paused", r.State().Paused, "The node broken is paused: No login.")
		sandbox.Must(r.t, r.Cancel(r.t.Context(), r.ids["pinned"]))
		<-r.Store.Moved()
		want(r.t, "paused", r.State().Paused, "")
	})
}

func TestTimeAsleepDoesNotCount(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.submit("running", alone)
		r.submit("queued", alone)
		synctest.Wait()
		r.change(func() { r.asleep.Store(int64(2 * ttl)) })
		time.Sleep(2*ttl + time.Minute)
		want(r.t, "status", r.show("queued").Status, api.StatusQueued)
	})
}

func TestAQueueIsIdleAsSoonAsItsLastTaskIsSeenToEnd(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.submit("last", alone)
		want(r.t, "busy", r.Busy(), true)
		sandbox.Must(r.t, r.task("last").Append(store.End(task.Outcome{}))) // and its executor has yet to finish it
		want(r.t, "busy", r.Busy(), false)
	})
}

func TestAHeldTaskSaysWhenItResumes(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.hold(task.Hold{Reason: "A limit.", Until: 1234, Exempt: []string{"haiku"}})
		r.submit("running", args{Model: "haiku"})
		r.submit("not held", args{Model: "haiku"})
		r.submit("held", alone)
		want(r.t, "times", []int64{r.show("held").ResumesAt, r.show("not held").ResumesAt}, []int64{1234, 0})
	})
}
