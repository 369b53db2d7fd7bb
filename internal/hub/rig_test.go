package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A rig is a real hub, with its store and NATS server, whose nodes the test plays by hand.
type rig struct {
	*Hub
	t testing.TB
}

type site = server.Site

func newRig(t testing.TB, changes ...func(*site)) *rig {
	t.Helper()
	h := home.Dir(t.TempDir())
	s := site{Project: project.Project{Dir: h.Hub(), Home: h}, Settings: config.Default(), Log: slog.New(slog.DiscardHandler)}
	for _, change := range changes {
		change(&s)
	}
	sandbox.Must(t, s.Project.Prepare())
	s.Store = openStore(t, s.Project)

	r := &rig{t: t}
	r.open(s)
	t.Cleanup(func() {
		r.Close()
		r.Store.Close()
	})
	return r
}

func openStore(t testing.TB, p project.Project) *store.Store {
	t.Helper()
	tasks, err := store.Open(p.Database())
	sandbox.Must(t, err)
	return tasks
}

func (r *rig) open(s site) {
	r.t.Helper()
	work, err := Open(r.t.Context(), s)
	sandbox.Must(r.t, err)
	r.Hub = work.(*Hub)
}

func (r *rig) submit(args api.TaskCreateArgs) string {
	r.t.Helper()
	args.Prompt = "a prompt"
	request, err := task.NewRequest(task.Caller{Name: "caller", Approver: true}, args)
	sandbox.Must(r.t, err)
	id, err := r.Submit(r.t.Context(), request)
	sandbox.Must(r.t, err)
	return id
}

func (r *rig) task(id string) api.Task {
	r.t.Helper()
	found, err := r.Store.Task(id, store.Limit{})
	sandbox.Must(r.t, err)
	return found
}

func (r *rig) ended(id string) api.Task {
	r.t.Helper()
	sandbox.Eventually(r.t, id+" has ended", func() bool { return store.Ended(r.task(id).Status) })
	return r.task(id)
}

// waiting returns how many messages JetStream has in a lane.
func (r *rig) waiting(lane relay.Lane) uint64 {
	r.t.Helper()
	stream, err := r.broker.js.Stream(r.t.Context(), lane.Stream(r.id))
	sandbox.Must(r.t, err)
	return stream.CachedInfo().State.Msgs
}

// A puppet is a node that does only what the test makes it.
type puppet struct {
	*relay.Line
	rig    *rig
	orders chan relay.Order
}

func (r *rig) invitation() relay.Credential {
	r.t.Helper()
	token, err := r.invite(control.Invitation{Life: time.Minute})
	sandbox.Must(r.t, err)
	invitation, err := relay.ParseToken(token)
	sandbox.Must(r.t, err)
	return invitation
}

func (r *rig) dial(credential relay.Credential) *puppet {
	r.t.Helper()
	line, err := relay.Dial(r.t.Context(), credential, func() {})
	sandbox.Must(r.t, err)
	r.t.Cleanup(line.Close)
	return &puppet{Line: line, rig: r, orders: make(chan relay.Order, 100)}
}

func (r *rig) node(name string) *puppet {
	r.t.Helper()
	invited := r.dial(r.invitation())
	defer invited.Close()
	credential := invited.ask(relay.Question{Join: &relay.Profile{Name: name, Projects: []string{"shop"}}}).Welcome.Credential
	credential.URL, credential.Pin = invited.URL, invited.Pin
	return r.dial(credential).listen()
}

// listen starts as a node does. The puppet has no room until it beats again.
func (p *puppet) listen() *puppet {
	p.ask(relay.Question{Beat: &relay.Beat{First: true, Version: relay.Version}})
	ctx := p.rig.t.Context()
	go func() {
		_ = relay.Receive(ctx, p.Line, relay.Orders, func(order relay.Order) error {
			p.orders <- order
			return nil
		})
	}()
	return p
}

func (p *puppet) ask(question relay.Question) relay.Reply {
	p.rig.t.Helper()
	reply, err := p.Ask(context.Background(), question)
	sandbox.Must(p.rig.t, err)
	return reply
}

func (p *puppet) beat(beat relay.Beat) relay.Ledger {
	p.rig.t.Helper()
	beat.Version, beat.Load.Slots = cmp.Or(beat.Version, relay.Version), cmp.Or(beat.Load.Slots, 3)
	return p.ask(relay.Question{Beat: &beat}).Ledger
}

func (p *puppet) order() relay.Order {
	p.rig.t.Helper()
	select {
	case order := <-p.orders:
		return order
	case <-time.After(time.Minute):
		p.rig.t.Fatal("no order came")
		return relay.Order{}
	}
}

func (p *puppet) claim(id string) bool {
	p.rig.t.Helper()
	return p.ask(relay.Question{Claim: &relay.Claim{TaskID: id}}).Grant != nil
}

// holding returns a new task that the puppet has claimed.
func (p *puppet) holding() string {
	p.rig.t.Helper()
	p.beat(relay.Beat{})
	id := p.rig.submit(api.TaskCreateArgs{Node: p.rig.member(p.ID).name()})
	want(p.rig.t, "offer", p.order().TaskID, id)
	want(p.rig.t, "granted", p.claim(id), true)
	p.beat(relay.Beat{Offer: id})
	return id
}

func (p *puppet) report(id string, after int64, events ...string) {
	p.rig.t.Helper()
	sandbox.Must(p.rig.t, p.Send(p.rig.t.Context(), relay.Reports, reportOf(id, after, events...)))
}

func reportOf(id string, after int64, events ...string) relay.Report {
	report := relay.Report{TaskID: id, After: after}
	for _, event := range events {
		report.Events = append(report.Events, json.RawMessage(event))
	}
	return report
}

const (
	started = `{"type":"started","time":1}`
	done    = `{"type":"done","exitCode":0,"time":1}`
	failed  = `{"type":"error","failure":"timeout","reason":"x","time":1}`
)

func chunk(text string) string { return fmt.Sprintf(`{"type":"chunk","text":%q}`, text) }

func want[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if diff := gocmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// restart restarts the hub, and returns the puppets connected again.
func (r *rig) restart(puppets ...*puppet) (back []*puppet) {
	r.t.Helper()
	r.Close()
	r.reopen()
	for _, p := range puppets {
		back = append(back, r.redial(p).listen())
	}
	return back
}

// reopen starts a hub that was closed on a new port, since another test may have taken the old one.
func (r *rig) reopen() {
	r.t.Helper()
	var saved roster
	sandbox.Must(r.t, r.Store.Note(rosterNote, &saved))
	saved.Port = freePort(r.t)
	sandbox.Must(r.t, r.Store.SetNote(rosterNote, saved))
	r.open(r.Site)
}

func (r *rig) redial(p *puppet) *puppet {
	credential := p.Credential
	credential.URL = r.broker.url
	return r.dial(credential)
}
