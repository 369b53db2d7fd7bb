package hub

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAnOfferThatLapsesGoesToAnotherNodeAndOnlyOneGetsIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	slow, busy := r.node("slow"), r.node("busy")
	slow.beat(relay.Beat{})
	busy.beat(relay.Beat{Load: task.Load{Tasks: 2, Slots: 3}})
	id := r.submit(api.TaskCreateArgs{})
	want(t, "offer to the idle node", slow.order().TaskID, id)
	want(t, "a claim without an offer", busy.claim(id), false)

	r.with(func() { r.members[slow.ID].offeredAt = time.Now().Add(-offerPatience) })
	want(t, "offer to the next", busy.order().TaskID, id)
	want(t, "a claim after the lapse", slow.claim(id), false)
	want(t, "claims", []bool{busy.claim(id), busy.claim(id), slow.claim(id)}, []bool{true, true, false})
	want(t, "node", r.task(id).Node, "busy")
}

func TestANodeThatDeclinesIsNotAskedAgainUntilItHasRoom(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	p.beat(relay.Beat{})
	id := r.submit(api.TaskCreateArgs{})
	p.order()
	p.beat(relay.Beat{Offer: id, Load: task.Load{Tasks: 1, Checkout: task.Exclusive}})

	reader := r.submit(api.TaskCreateArgs{PermissionMode: api.ModeReadOnly})
	want(t, "the next offer", p.order().TaskID, reader)
	p.claim(reader)
	p.beat(relay.Beat{Offer: reader})
	want(t, "once the checkout is free", p.order().TaskID, id)
}

func TestOfACancelAndAClaimExactlyOneWins(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	p.beat(relay.Beat{})
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		id := r.submit(api.TaskCreateArgs{})
		want(t, "offer", p.order().TaskID, id)
		cancelled, delay := make(chan error, 1), time.Duration(random.IntN(600))*time.Microsecond
		go func() {
			time.Sleep(delay)
			cancelled <- r.Cancel(t.Context(), id)
		}()

		granted := p.claim(id)
		if granted {
			want(t, "order", p.order(), relay.Order{TaskID: id, Cancel: true})
			want(t, "before the node has stopped it", len(cancelled), 0)
			p.report(id, 0, strings.Replace(failed, "timeout", "cancelled", 1))
		}
		sandbox.Must(t, <-cancelled)
		want(t, "has a node", r.task(id).Node != "", granted)
		p.beat(relay.Beat{Offer: id})
	}
}

func TestARestartOffersWhatIsUnclaimedAndKeepsWhatIsNot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	claimed := p.holding()
	p.report(claimed, 0, started, chunk("a"))
	sandbox.Eventually(t, "the report is stored", func() bool { return *r.task(claimed).Result == "a" })
	p.beat(relay.Beat{Last: true})
	neverOffered := r.submit(api.TaskCreateArgs{})

	p = r.restart(p)[0]
	want(t, "owed", p.beat(relay.Beat{}).Owed, map[string]int64{claimed: 2})
	for p.order().TaskID != neverOffered { // an old offer may come again
	}
	want(t, "granted", p.claim(neverOffered), true)
}

func TestATaskIsNotGrantedAgainOnceItHasStartedOrIsLost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("forgetful")
	begun, lost := p.holding(), p.holding()
	p.report(begun, 0, started)
	sandbox.Eventually(t, "it runs", func() bool { return r.task(begun).Status == api.StatusRunning })
	sandbox.Must(t, r.lose(r.member(p.ID).held[lost], task.Failf(api.FailureLost, "Silence.")))

	want(t, "granted", []bool{p.claim(begun), p.claim(lost)}, []bool{false, false})
	want(t, "failure", r.task(begun).Failure, api.FailureLost)
	want(t, "late", r.task(lost).Late.Result, "The task never started.")
	want(t, "owed", len(p.beat(relay.Beat{}).Owed), 0)
}

func TestAnUnconfirmedAnswerIsNoSuccess(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	id := p.holding()
	p.report(id, 0, started, request(id))
	sandbox.Eventually(t, "it waits", func() bool { return r.task(id).Status == api.StatusWaiting })

	ctx, giveUp := context.WithCancel(t.Context())
	answer := task.Answer{Args: api.TaskPermissionArgs{TaskID: id, RequestID: "req_1", Behavior: api.BehaviorAllow}, Caller: "phone"}
	outcome := make(chan error)
	go func() { outcome <- r.Answer(ctx, answer) }()
	want(t, "request", p.order().Answer.Args.RequestID, "req_1")
	giveUp()
	want(t, "unreachable", errors.Is(<-outcome, api.ErrNodeUnreachable), true)
}
