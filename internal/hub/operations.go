package hub

import (
	"context"
	"errors"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/task"
)

// Permit refuses a check that a caller without approve could ask of not every node. The rest is for the node to decide.
func (h *Hub) Permit(job task.Job) error {
	if job.Check == "" || job.Approver {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.serving(job.Route()) {
		if m.caps == nil || !slices.Contains(m.caps.Checks, job.Check) {
			return api.ErrForbidden.Errorf("that task's check is not known to be among the checks of the node %s, so this needs the scope approve", m.name())
		}
	}
	return nil
}

// CarryOut passes an operation to a node. If it fails for want of an answer, the node either has begun or never will.
func (h *Hub) CarryOut(ctx context.Context, op task.Operation) (task.Result, error) {
	m, err := h.nodeFor(op)
	if err != nil {
		return task.Result{}, err
	}
	var online bool
	var mismatch string
	h.with(func() { online, mismatch = m.present(), m.mismatch })
	switch {
	case !online:
		return task.Result{}, api.ErrNodeUnreachable.Errorf("the node %s is offline, and was not asked; try again once it is back", m.name())
	case mismatch != "":
		return task.Result{}, api.ErrNodeUnreachable.Errorf("the node %s was not asked. %s", m.name(), mismatch)
	}

	ticket := relay.NewID()
	result, err := h.send(ctx, m, ticket, relay.Order{TaskID: op.TaskID, Operation: &relay.Requested{Ticket: ticket, Operation: op}})
	if err != nil && (ctx.Err() != nil || errors.Is(err, errUnanswered)) {
		err = api.ErrNodeUnreachable.Errorf("the node %s has not answered; look at the task before you try again", m.name())
	}
	return result, err
}

// nodeFor returns the node that has an operation's task, or one that serves its project.
func (h *Hub) nodeFor(op task.Operation) (*member, error) {
	if op.Commands != nil {
		return h.anyServing(*op.Commands)
	}
	record, err := h.Store.Record(op.TaskID)
	if err == nil && record.Task.Node == "" && record.Job.WorktreeID != "" {
		record, err = h.Store.FirstIn(record.Job.WorktreeID)
	}
	if err != nil {
		return nil, err
	}
	if record.Task.Node == "" {
		return nil, api.ErrConflict.Errorf("no node has taken %s", op.TaskID)
	}
	m := h.node(record.Task.Node)
	if m == nil {
		return nil, api.ErrNodeUnreachable.Errorf("%s ran on the node %s, which is no longer one of the hub's", op.TaskID, record.Task.Node)
	}
	return m, nil
}

func (h *Hub) anyServing(route task.Route) (*member, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	project, err := h.projectOf(route)
	if err != nil {
		return nil, err
	}
	nodes := h.serving(task.Route{Project: project, Node: route.Node})
	return nodes[max(0, slices.IndexFunc(nodes, func(m *member) bool { return m.online }))], nil
}

// begin reports whether a node may carry out an operation: once, and only while its caller waits.
func (h *Hub) begin(m *member, ticket string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	w := m.tickets[ticket]
	if w == nil || w.begun {
		return false
	}
	w.begun = true
	return true
}
