// Package hub gives many inboxes one address. It is the executor of a queue of its own:
// it passes each offer to a node, and copies the task's log back.
//
// A task is offered until one node's claim is on disk, and from then on to no other, whatever
// becomes of that node. After a crash, whatever is unclaimed is offered again.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/task"
)

// A Hub is the Work of the hub's daemon. It is safe for concurrent use.
type Hub struct {
	server.Site
	*queue.Queue
	id      string
	broker  *broker
	metrics *metrics
	maxLog  int
	started time.Time

	alive      context.Context
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	enrolling sync.Mutex // held from a change of members until it is on disk; taken first

	mu          sync.Mutex // taken last, and never held over I/O
	members     map[string]*member
	orphans     []*assignment // of former members, whose end the store has refused so far
	unconfirmed []*queue.Task // that were queued when the hub started
}

// Open is the server.Opener of a hub.
func Open(_ context.Context, site server.Site) (server.Work, error) {
	h := &Hub{Site: site, maxLog: maxLog, started: time.Now(), members: map[string]*member{}}
	h.alive, h.stop = context.WithCancel(context.Background())
	h.Queue = queue.New(queue.Options{Store: h.Store, Log: h.Log, TTL: h.Settings.QueueTTL, Withdrawn: h.withdrawn}, h)
	h.metrics = newMetrics(h)
	if err := h.open(); err != nil {
		h.Close()
		return nil, err
	}
	h.Start()
	time.AfterFunc(confirmPatience, h.Changed)
	h.goroutines.Go(h.watch)
	go h.broker.accept(h.id)
	return h, nil
}

func (h *Hub) open() (err error) {
	saved := roster{Hub: relay.NewID()}
	if err := h.Store.Note(rosterNote, &saved); err != nil {
		return err
	}
	h.id = saved.Hub
	if h.broker, err = h.openBroker(saved); err != nil {
		return err
	}
	for _, lane := range lanes() {
		if err := lane.Prepare(h.alive, h.broker.js, h.id); err != nil {
			return fmt.Errorf("creating a stream, for which the NATS server needs JetStream: %w", err)
		}
	}

	for _, record := range saved.Members {
		h.members[record.Credential.ID] = h.newMember(record)
	}
	if err := h.Recover(h.resume); err != nil {
		return err
	}
	for _, m := range h.members { // which replace swaps, and never changes
		if err := h.attend(m); err != nil {
			return err
		}
	}
	return h.saveRoster()
}

func lanes() []relay.Lane { return []relay.Lane{relay.Orders, relay.Reports} }

// Close interrupts nothing: the nodes go on, and catch up when the hub is back.
func (h *Hub) Close() (interrupted int) {
	h.Queue.Close()
	h.with(h.stop)
	h.goroutines.Wait()
	if h.broker != nil {
		h.broker.close()
	}
	return 0
}

func (h *Hub) with(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

// Drain does nothing, since no MCP server holds a hub.
func (h *Hub) Drain(bool) {}

// State also says whether the hub can reach its nodes at all.
func (h *Hub) State() queue.State {
	return queue.State{Paused: cmp.Or(h.cutOff(), h.Queue.State().Paused)}
}

// cutOff says why the hub can reach no node, if it cannot.
func (h *Hub) cutOff() string {
	if h.broker.js.Conn().IsConnected() {
		return ""
	}
	return "The hub has lost its connection to NATS, and is trying again."
}

// Describe adds the nodes to a status.
func (h *Hub) Describe(status *generated.Status) {
	status.Lifetime = "It runs until you stop it."
	nodes, online := h.Nodes(), 0
	for _, node := range nodes {
		if node.Online {
			online++
		}
	}
	status.Notes = append(status.Notes, fmt.Sprintf("Nodes: %d online of %d. They dial %s; `h2c-hub invite` lets another join.",
		online, len(nodes), h.broker.url))
	h.with(func() {
		for _, m := range h.serving(task.Route{}) {
			if time.Since(m.copySeen) < time.Minute {
				status.Notes = append(status.Notes, "Two copies of the node "+m.name()+" are running, and the second is refused. "+copyAdvice)
			}
		}
	})
}

// Operations invite and revoke.
func (h *Hub) Operations() []control.Handler {
	return []control.Handler{
		control.OpInvite.Handle(func(invitation control.Invitation) (control.Invited, error) {
			token, err := h.invite(invitation)
			return control.Invited{Token: token}, err
		}),
		control.OpRevoke.Handle(func(node string) (control.None, error) { return control.None{}, h.revoke(node) }),
	}
}

// beatInterval is how often each node is to be heard from.
func (h *Hub) beatInterval() time.Duration { return min(2*time.Second, h.Settings.LostAfter/8) }

// complain logs a failure that the hub gets over by trying again.
func (h *Hub) complain(err error, doing string, details ...any) {
	if err != nil && h.alive.Err() == nil && !errors.Is(err, context.Canceled) {
		h.Log.Warn(doing, append(details, "error", err)...)
	}
}
