package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/h2c/h2c/gen/toolserver"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/clip"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/task"
)

// Stop returns once the task's processes are gone. If its node is away
// the cancel waits for it, and the caller is told so.
func (h *Hub) Stop(ctx context.Context, t *queue.Task, _ *task.Failure) error {
	a, reachable := h.assignmentOf(t)
	if a == nil {
		return nil // it has just ended
	}
	node := a.holder.name()
	ctx, cancel := context.WithTimeout(ctx, relay.Patience)
	defer cancel()
	if err := a.holder.line.Send(ctx, relay.Orders, relay.Order{TaskID: t.ID, Cancel: true}); err != nil {
		return api.ErrNodeUnreachable.Errorf("the node %s may not have been told to stop %s (%w); try again", node, t.ID, err)
	}
	if !reachable {
		cancel()
	}

	ended, err := t.AwaitEnd(ctx)
	record, _ := h.Store.Record(t.ID)
	switch {
	case record.Task.Failure == api.FailureLost:
		return api.ErrAlreadyEnded.Errorf("%s has ended as lost. Should the node %s still be at work on it, it stops once it hears from the hub", t.ID, node)
	case !ended && err == nil:
		return api.ErrNodeUnreachable.Errorf("the node %s does not answer, so %s may still be running. It stops once the node is back", node, t.ID)
	}
	return err
}

// assignmentOf returns nil if no node holds the task.
func (h *Hub) assignmentOf(t *queue.Task) (_ *assignment, reachable bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.members {
		if a := m.held[t.ID]; a != nil {
			return a, m.present()
		}
	}
	return nil, false
}

// Deliver returns once the decision is on the node's disk and on the hub's.
func (h *Hub) Deliver(ctx context.Context, t *queue.Task, answer task.Answer) error {
	a, reachable := h.assignmentOf(t)
	if a == nil {
		return queue.ErrNotPending
	}
	node := a.holder.name()
	if !reachable {
		return api.ErrNodeUnreachable.Errorf("the node %s is offline, and was not told; answer again once it is back", node)
	}
	var mismatch string
	h.with(func() { mismatch = a.holder.mismatch })
	if mismatch != "" && answer.Grants() {
		return api.ErrInvalidRequest.Errorf("the node %s takes no always or permission_mode. %s", node, mismatch)
	}

	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	ticket := relay.NewID()
	_, err := h.send(ctx, a.holder, ticket, relay.Order{TaskID: t.ID, Answer: &relay.Decided{Ticket: ticket, Answer: answer}})
	if err == nil {
		err = h.awaitDecision(ctx, answer.Args)
	}
	if err != nil && (ctx.Err() != nil || errors.Is(err, errUnanswered)) {
		return api.ErrNodeUnreachable.Errorf("the node %s has not confirmed the answer to %s, which may yet reach it; sending it again is harmless",
			node, answer.Args.RequestID)
	}
	return err
}

var errUnanswered = errors.New("the order was not sent, or its node has gone")

// A waiter is a caller's wait for the Outcome of an order.
type waiter struct {
	outcome chan relay.Outcome
	begun   bool // guarded by Hub.mu
}

// send returns what the node made of an order with this ticket.
func (h *Hub) send(ctx context.Context, m *member, ticket string, order relay.Order) (task.Result, error) {
	w := &waiter{outcome: make(chan relay.Outcome, 1)}
	h.with(func() { m.tickets[ticket] = w })
	defer h.with(func() { delete(m.tickets, ticket) })

	if err := m.line.Send(ctx, relay.Orders, order); err != nil {
		return task.Result{}, errors.Join(errUnanswered, err)
	}
	for present, looks := true, time.Tick(time.Second); present; {
		select {
		case outcome := <-w.outcome:
			return outcome.Result, passOn(m, outcome.Refusal)
		case <-looks:
			h.with(func() { present = m.present() })
		case <-ctx.Done():
			return task.Result{}, ctx.Err()
		}
	}
	return task.Result{}, errUnanswered
}

// maxMessage is the most bytes of a node's words that the hub passes on.
const maxMessage = 2000

// passOn returns a node's refusal as the hub's. Its code is kept only if it is about the request.
func passOn(m *member, refusal *toolserver.Error) error {
	if refusal == nil {
		return nil
	}
	text := clip.Text(refusal.Message, maxMessage)
	if slices.Contains([]toolserver.Code{
		api.ErrInvalidRequest, api.ErrForbidden, api.ErrNotFound, api.ErrConflict, api.ErrApplyConflict,
		api.ErrNoPendingRequest, api.ErrAlreadyEnded, api.ErrNoDiff, api.ErrQueueFull,
	}, refusal.Code) {
		return refusal.Code.Errorf("%s", text)
	}
	return api.ErrNodeUnreachable.Errorf("the node %s could not do it: %s", m.name(), text)
}

func (h *Hub) settle(m *member, outcome relay.Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if w := m.tickets[outcome.Ticket]; w != nil {
		w.outcome <- outcome
		delete(m.tickets, outcome.Ticket)
	}
}

// awaitDecision lets the hub's copy catch up, so that the caller does not find the request pending again.
func (h *Hub) awaitDecision(ctx context.Context, args api.TaskPermissionArgs) error {
	for {
		moved := h.Store.Moved()
		if pending, err := h.Store.Pending(args.TaskID, args.RequestID); !pending {
			return err
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
