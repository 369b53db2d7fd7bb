package hub

import (
	"cmp"
	"context"
	"slices"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/task"
)

// A member is a node, or an invitation to become one. Hub.mu guards what changes.
type member struct {
	enrolment
	line *relay.Line
	ctx  context.Context // ends when it is removed
	stop context.CancelFunc

	held    map[string]*assignment
	tickets map[string]*waiter // the orders whose outcome a caller waits for
	load    task.Load
	caps    *api.Caps // as it last said
	online  bool
	silence time.Duration // counted only while the hub could have heard it

	process     string    // as its latest beat said
	mismatch    string    // of its version and ours
	greeted     bool      // it has joined or sent a beat since the hub started
	confirmed   bool      // it has claimed whichever unconfirmed tasks it has had
	copyRefused time.Time // when another process last used its credential
	copySeen    time.Time // when that was last followed by a beat of its own, and so was no restart

	offer     *queue.Task // that it has not answered yet; there is at most one
	offeredAt time.Time
	lapsed    time.Time // when it last had room and did not claim. Then it rests, and goes last until it has claimed again
}

// An enrolment is what is kept of a member.
type enrolment struct {
	relay.Membership
	Expires     time.Time `json:"expires,omitzero"` // of an invitation
	LastContact time.Time `json:"last_contact,omitzero"`
}

func (h *Hub) newMember(e enrolment) *member {
	m := &member{enrolment: e, line: relay.NewLine(h.broker.js, e.Credential), held: map[string]*assignment{}, tickets: map[string]*waiter{}}
	m.ctx, m.stop = context.WithCancel(h.alive)
	return m
}

func (m *member) joined() bool { return m.Expires.IsZero() }
func (m *member) name() string { return m.Profile.Name }

// serves reports whether a route leads to this node. An empty part of it asks for nothing.
func (m *member) serves(route task.Route) bool {
	return m.joined() &&
		(route.Project == "" || slices.Contains(m.Profile.Projects, route.Project)) &&
		(route.Label == "" || slices.Contains(m.Profile.Labels, route.Label)) &&
		(route.Node == "" || route.Node == m.name())
}

// returnPatience is how long after the hub's start a node that has not yet spoken is taken to be reconnecting.
const returnPatience = 5 * time.Second

func (m *member) reconnecting() bool { return m.joined() && !m.greeted && m.silence < returnPatience }

// present reports whether an order is worth sending.
func (m *member) present() bool { return m.online || m.reconnecting() }

func (m *member) heard() { m.LastContact, m.silence = time.Now(), 0 }

func (h *Hub) member(id string) *member {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.members[id]
}

// serving returns the nodes that a route leads to, by name. Its caller holds h.mu.
func (h *Hub) serving(route task.Route) (nodes []*member) {
	for _, m := range h.members {
		if m.serves(route) {
			nodes = append(nodes, m)
		}
	}
	slices.SortFunc(nodes, func(a, b *member) int { return cmp.Compare(a.name(), b.name()) })
	return nodes
}

// named returns a node, or nil. Its caller holds h.mu.
func (h *Hub) named(name string) *member {
	for _, m := range h.members {
		if m.joined() && m.name() == name {
			return m
		}
	}
	return nil
}

func (h *Hub) node(name string) *member {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.named(name)
}

// Nodes returns them all, by name.
func (h *Hub) Nodes() (nodes []api.Node) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.serving(task.Route{}) {
		nodes = append(nodes, api.Node{
			Name: m.name(), Projects: m.Profile.Projects, Labels: m.Profile.Labels, Online: m.online,
			Running: int64(m.load.Tasks), Slots: int64(m.load.Slots), Paused: m.load.Reason, LastContact: m.LastContact.UnixMilli(),
			Caps: m.caps,
		})
	}
	return nodes
}

// attend starts listening to a member. Each has its own goroutines, so none can hold up another.
func (h *Hub) attend(m *member) error {
	stop, err := m.line.Answer(func(question relay.Question) (relay.Reply, error) { return h.answer(m, question) })
	if err != nil {
		return err
	}
	context.AfterFunc(m.ctx, stop)
	if m.joined() {
		h.spawn(func() { h.readReports(m) })
	}
	return nil
}

// spawn runs a job that Close waits for, unless it is too late.
func (h *Hub) spawn(job func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.alive.Err() == nil {
		h.goroutines.Go(job)
	}
}

func (h *Hub) answer(m *member, question relay.Question) (reply relay.Reply, err error) {
	switch {
	case question.Join != nil && !m.joined():
		reply.Welcome, err = h.join(m, *question.Join)
	case !m.joined():
		err = api.ErrForbidden.Errorf("a token is good only for joining")
	case question.Beat != nil:
		if question.Beat.First {
			h.complain(m.line.Prepare(m.ctx, relay.Orders), "preparing a node's orders", "node", m.name())
		}
		reply.Ledger, err = h.beat(m, *question.Beat)
		err = cmp.Or(err, m.ctx.Err()) // a node that has just been removed must not take an empty Ledger for an order to stop
	case question.Claim != nil:
		reply.Grant, err = h.claim(m, *question.Claim)
	case question.Begin != "":
		reply.Wanted = h.begin(m, question.Begin)
	case question.Leave != nil:
		err = h.leave(m, question.Leave.Force)
	default:
		err = api.ErrInvalidRequest.Errorf("the hub does not know this question; it may be older than the node")
	}
	return reply, err
}
