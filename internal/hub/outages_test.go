package hub

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/runner"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

func TestANodeWorksOnWithoutItsHubAndCatchesUp(t *testing.T) {
	r, n, far, local := newFleet(t)
	prunable := func() int {
		pruned, err := runner.Pruning{Project: n.Project, Store: n.Store, Before: time.Now().Add(time.Hour), DryRun: true}.Run(t.Context())
		sandbox.Must(t, err)
		return pruned.Tasks
	}
	talker, next := far.create(n.writes("file", "x")+"@@say 20 0 x"), far.create("@@say 1 0 next")
	request := far.asked(talker)
	r.Close()
	n.awaitNote("trying to get back")
	sandbox.Must(t, local.answer(request, "allow"))
	local.done(talker)
	want(t, "tasks that it may forget", prunable(), 0)

	r.reopen()
	n.mend()
	want(t, "events", far.events(talker), local.events(talker))
	want(t, "what was queued", *far.done(next).Result, "next")
	n.beatUntil("it may forget both", func() bool { return prunable() == 2 })
}

func TestAStoppedNodeSaysSoAndRejoins(t *testing.T) {
	r, n, far, _ := newFleet(t)
	running := far.speaking(far.create("@@hang"))
	n.stop()
	far.failed(running, api.FailureInterrupted)
	want(t, "online", r.Nodes()[0].Online, false)

	queued := far.create("@@hang")
	far.blocked(queued, "come online: laptop")
	n.start(n.Options)
	far.speaking(queued)
	n.cut()
	n.stop()
	n.start(n.Options)
	n.mend()
	far.failed(queued, api.FailureInterrupted)
}

func TestASilentNodesTaskIsLostAndItsResultComesLate(t *testing.T) {
	r, n, far, local := newFleet(t)
	n.user.Git("init", "-q")
	id := far.create(n.writes("new.txt", "hello\n")+"@@say 1 0 late news", "isolation", "shared")
	hanging := far.speaking(far.create("@@hang", "permission_mode", "read_only"))
	request := far.asked(id)
	spare := r.node("spare")
	spare.beat(relay.Beat{})

	n.fallSilent(time.Minute)
	far.blocked(id, "silent since")
	far.wantError(far.answer(request, "deny"), api.ErrNodeUnreachable, "was not told")
	far.wantError(r.Cancel(t.Context(), hanging), api.ErrNodeUnreachable, "once the node is back")
	n.fallSilent(r.Settings.LostAfter + time.Second)
	WantText(t, *far.failed(id, api.FailureLost).Result, "laptop", "no other node")
	far.failed(hanging, api.FailureLost)
	events := far.events(id)
	sandbox.Must(t, local.answer(request, "allow"))
	local.done(id)

	r.Close()
	streams := r.Project.Path("jetstream") // a hub replaces one that a kill has damaged, so nothing may rest on them
	sandbox.Must(t, os.Rename(streams, streams+".lost"))
	r.reopen()
	n.mend()
	sandbox.Eventually(t, "both results are in", func() bool { return far.peek(id).Late != nil && far.peek(hanging).Late != nil })
	late := far.failed(id, api.FailureLost).Late
	want(t, "late", fmt.Sprint(late.Status, " ", late.Result), "done late news")
	WantText(t, far.patch(id), "+hello")
	want(t, "the cancel that waited", far.peek(hanging).Late.Failure, api.FailureCancelled)
	want(t, "events", far.events(id), events)
	want(t, "offers to the other node", len(spare.orders), 0)
}

func TestAnAnswerJustAfterARestartWaitsForTheNode(t *testing.T) {
	r, n, far, _ := newFleet(t)
	id := far.create(n.writes("file", "x"))
	request := far.asked(id)
	n.cut()
	r.restart()
	before, answered := r.waiting(relay.Orders), make(chan error)
	go func() { answered <- far.answer(request, "allow") }()
	sandbox.Eventually(t, "the answer waits", func() bool { return r.waiting(relay.Orders) > before })
	n.mend()
	sandbox.Must(t, <-answered)
	far.done(id)
}

func TestAHubRestoredFromACopyLearnsWhatItsNodesDid(t *testing.T) {
	r, n, far, _ := newFleet(t)
	whileStopped := func(change func()) {
		n.cut()
		r.Close()
		sandbox.Must(t, r.Store.Close())
		change()
		r.Store = openStore(t, r.Project)
		r.reopen()
		n.mend()
	}
	running := far.create(n.writes("file", "x"))
	request := far.asked(running)
	queued := far.create("@@mark " + n.user.Path("marks"))
	state, backup := r.Project.Path(), t.TempDir()
	whileStopped(func() { sandbox.Must(t, os.CopyFS(backup, os.DirFS(state))) })
	sandbox.Must(t, far.answer(request, "allow"))
	far.done(queued)

	whileStopped(func() { sandbox.Must(t, errors.Join(os.RemoveAll(state), os.Rename(backup, state))) })
	far.done(far.create("later"))
	far.done(running)
	far.done(queued)
	want(t, "runs", strings.Count(n.user.Read("marks"), "\n"), 1)
}

func TestANodeWithoutALoginIsPassedOverUntilItHasOne(t *testing.T) {
	r, n, far, _ := newFleet(t)
	n.user.Write(worker.ExpiredFile, "")
	far.failed(far.create("x"), api.FailureAuth)
	sandbox.Eventually(t, "the node is paused", func() bool { return r.Nodes()[0].Paused != "" })

	waiting := far.create("x")
	far.blocked(waiting, "/login")
	sound := r.node("sound")
	sound.beat(relay.Beat{})
	want(t, "the offer", sound.order().TaskID, waiting)
	sound.claim(waiting)

	pinned := far.create("x", "node", "laptop")
	sandbox.Must(t, os.Remove(n.user.Path(worker.ExpiredFile)))
	far.done(pinned)
}
