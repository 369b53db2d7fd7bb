package queue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Explain says in a task what it waits for, if anything.
func (q *Queue) Explain(shown *api.Task) {
	if store.Ended(shown.Status) {
		return
	}
	places := q.executor.Places()
	slices.SortFunc(places, func(a, b Place) int { return cmp.Compare(a.Name, b.Name) })
	q.mu.Lock()
	defer q.mu.Unlock()

	var blockers []*Task
	var awaited []string
	t := q.tasks[shown.ID]
	switch {
	case t == nil:
	case t.state != claimed:
		blockers, shown.BlockedReason = q.blockers(t, places)
		awaited, shown.ResumesAt = t.awaits, heldUntil(t.need(), places)
		shown.QueuePosition = int64(q.position(t) + 1)
	case shown.ResumesAt != 0:
		shown.BlockedReason = "It waits for a usage limit to reset."
	default:
		if i := slices.IndexFunc(places, func(p Place) bool { return p.Name == t.place }); i >= 0 {
			shown.BlockedReason = places[i].delay(t, shown.Status)
		}
	}
	if t != nil && t.cancelled != nil {
		shown.Cancelling = new(true)
	}
	if shown.Status == api.StatusQueued {
		shown.BlockedBy = append([]string{}, awaited...)
		for _, blocker := range blockers {
			shown.BlockedBy = append(shown.BlockedBy, blocker.ID)
		}
	}
}

// heldUntil returns when the first hold ends of those that keep a need, if it is held and that is known.
func heldUntil(n need, places []Place) (until int64) {
	if holdOn(n, places) == "" {
		return 0
	}
	for _, p := range places {
		if !p.Offline && p.Serves(n.route) && p.Load.Until != 0 {
			until = min(cmp.Or(until, p.Load.Until), p.Load.Until)
		}
	}
	return until
}

// delay says why a task that the place has claimed is not getting on, if it is not.
func (p Place) delay(t *Task, status api.Status) string {
	switch {
	case p.Trouble != "" || p.Name == "" || status != api.StatusQueued:
		return p.Trouble
	case p.Load.Keeps(t.Job.Model):
		return p.holdReason()
	}
	return fmt.Sprintf("The node %s has taken it, and has yet to start it.", p.Name)
}

// blockers returns what a queued task waits for. Its caller holds q.mu.
func (q *Queue) blockers(t *Task, places []Place) ([]*Task, string) {
	route := t.route
	serving := keep(places, func(p Place) bool { return p.Serves(route) })
	online := keep(serving, func(p Place) bool { return !p.Offline })
	working := keep(online, func(p Place) bool { return !p.Load.Keeps(t.Job.Model) })
	switch {
	case len(serving) == 0:
		return nil, "It waits for a node to join " + describe(route) + "."
	case len(online) == 0:
		return nil, "It waits for a node to come online: " + Names(serving) + "."
	case len(working) == 0:
		return nil, online[0].holdReason()
	case q.keptBack(t) != "":
		return nil, q.keptBack(t)
	}

	const oneAtATime = "A conversation takes one task at a time, and so does a worktree."
	converses := func(other *Task) bool {
		return t.session != "" && t.session == other.session || t.Job.WorktreeID != "" && t.Job.WorktreeID == other.Job.WorktreeID
	}
	if earlier := keep(q.claimed, converses); len(earlier) > 0 {
		return earlier, oneAtATime
	}
	var on string
	if working[0].Name != "" {
		on = " on " + Names(working)
	}
	checkoutTaken := "Another task has the checkout" + on + ". A task with isolation worktree would not wait for it."
	clashes := func(other *Task) bool { return t.Job.Use().Clashes(other.Job.Use()) }
	there := keep(q.claimed, func(other *Task) bool {
		return slices.ContainsFunc(working[:min(fewPlaces, len(working))], func(p Place) bool { return p.Name == other.place })
	})
	switch {
	case slices.ContainsFunc(working, func(p Place) bool { return p.Load.Fits(t.Job) }):
	case slices.ContainsFunc(working, func(p Place) bool { return t.Job.Use().Clashes(p.Load.Checkout) }):
		return keep(there, clashes), checkoutTaken
	default:
		return there, "It waits for a free slot" + on + " (max_concurrent)."
	}

	for _, other := range q.queued[:q.position(t)] {
		if converses(other) {
			return []*Task{other}, oneAtATime
		}
		competes := func(p Place) bool { return p.Serves(other.route) && !p.Load.Keeps(other.Job.Model) }
		if other.state == queued && q.keptBack(other) == "" && clashes(other) && slices.ContainsFunc(working, competes) {
			return []*Task{other}, "An earlier task waits for the checkout" + on + ". A task with isolation worktree would not wait for it."
		}
	}
	if on == "" {
		return nil, ""
	}
	return nil, "It waits for its turn" + on + "."
}

// keep returns a new list of the items that are wanted.
func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func describe(route task.Route) string {
	text := "with the project " + route.Project
	if route.Label != "" {
		text += " and the label " + route.Label
	}
	if route.Node != "" {
		text += " and the name " + route.Node
	}
	return text
}

const fewPlaces = 10

// Names lists the first few places, for a message.
func Names(places []Place) string {
	var listed []string
	for _, p := range places[:min(fewPlaces, len(places))] {
		listed = append(listed, p.Name)
	}
	if len(places) > fewPlaces {
		listed = append(listed, "…")
	}
	return strings.Join(listed, ", ")
}
