package hub

import (
	"fmt"
	"slices"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
)

// Explain says in a task what it waits for, if anything.
func (h *Hub) Explain(task *api.Task) {
	if store.Ended(task.Status) {
		return
	}
	paused := h.State().Paused
	h.mu.Lock()
	defer h.mu.Unlock()
	if task.Status == api.StatusQueued {
		task.BlockedBy = []string{}
	}
	switch e := h.entries[task.ID]; {
	case e == nil:
	case paused != "":
		task.BlockedReason = paused
	case e.holder == nil:
		task.BlockedBy, task.BlockedReason = h.blockers(e)
	case !e.holder.online:
		task.BlockedReason = fmt.Sprintf("Its node, %s, has been silent since %s.", e.holder.name(), e.holder.LastContact.UTC().Format(time.RFC3339))
	case task.Status == api.StatusQueued:
		task.BlockedReason = fmt.Sprintf("The node %s has taken it, and has yet to start it.", e.holder.name())
	}
}

func (h *Hub) blockers(e *entry) (ids []string, reason string) {
	ids = []string{}
	nodes := h.serving(e.job.Route)
	if len(nodes) == 0 {
		return ids, "It waits for a node to join " + describe(e.job.Route) + "."
	}
	online := slices.DeleteFunc(slices.Clone(nodes), func(m *member) bool { return !m.online })
	if len(online) == 0 {
		return ids, "It waits for a node to come online: " + names(nodes) + "."
	}
	working := slices.DeleteFunc(slices.Clone(online), func(m *member) bool { return m.load.Paused != "" })
	if len(working) == 0 {
		return ids, fmt.Sprintf("The node %s is paused: %s", online[0].name(), online[0].load.Paused)
	}

	const few = 10
	for _, m := range working[:min(few, len(working))] {
		for id := range m.held {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	switch {
	case slices.ContainsFunc(working, func(m *member) bool { return m.load.Fits(e.need().Job()) }):
		return []string{}, "It waits for its turn on " + names(working) + "."
	case slices.ContainsFunc(working, func(m *member) bool { return m.load.Open() }):
		return ids, "It waits for the checkout on " + names(working) + ". A task with isolation worktree would not."
	}
	return ids, "It waits for a free slot on " + names(working) + "."
}

func describe(route store.Route) string {
	text := "with the project " + route.Project
	if route.Label != "" {
		text += " and the label " + route.Label
	}
	if route.Node != "" {
		text += " and the name " + route.Node
	}
	return text
}
