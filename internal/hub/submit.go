package hub

import (
	"cmp"
	"context"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

const maxPath = 4096

// Submit stores a task for a caller, and returns its id once it is on disk.
// The rest of it is checked by the node that takes it.
func (h *Hub) Submit(_ context.Context, request task.Request) (string, error) {
	request.Receipt.Fingerprint += request.Project
	if first, err := h.Store.Redeem(request.Receipt); err != nil || first.Seq != 0 {
		return first.Task.ID, err
	}
	job, err := h.admit(request)
	if err != nil {
		return "", err
	}
	record := request.Record(job)
	record.Task.Project = job.Route.Project

	// It has its place before anybody can know of it, and so cancel it. A claim waits for the store.
	e := newEntry(record)
	e.writing.Lock()
	defer e.writing.Unlock()
	if err := h.enqueue(e); err != nil {
		return "", err
	}
	stored, err := h.Store.Create(record, request.Prompt, request.Receipt)
	if err != nil || stored.Task.ID != e.id {
		h.forget(e)
	}
	return stored.Task.ID, err
}

func (h *Hub) enqueue(e *entry) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.queued) >= task.MaxQueued {
		return task.ErrQueueFull()
	}
	h.entries[e.id], h.queued = e, append(h.queued, e)
	h.stir()
	return nil
}

// admit settles which nodes may run a request.
func (h *Hub) admit(request task.Request) (job store.Job, err error) {
	job = request.Job
	job.Route.Project = request.Project
	if len(job.Cwd) > maxPath {
		return job, api.ErrInvalidRequest.Errorf("cwd is longer than the limit of %d bytes", maxPath)
	}
	if job.Route.Label != "" {
		if err := checkNames([]string{job.Route.Label}); err != nil {
			return job, err
		}
	}
	if job.Resume != "" {
		if job, err = h.continueFrom(job); err != nil {
			return job, err
		}
	}
	job.Route, err = h.resolve(job.Route)
	return job, err
}

// continueFrom sends a follow-up to where its conversation is.
func (h *Hub) continueFrom(job store.Job) (store.Job, error) {
	earlier, err := h.Store.Origin(job.Resume) // later ones may have been refused
	if err != nil {
		return job, err
	}
	project, node := earlier.Task.Project, cmp.Or(earlier.Task.Node, earlier.Job.Route.Node)
	if cmp.Or(job.Route.Project, project) != project || cmp.Or(job.Route.Node, node) != node {
		return job, api.ErrInvalidRequest.Errorf("this conversation began in the project %s on the node %s, and continues there; leave both out", project, node)
	}
	if h.named(node) == nil {
		return job, api.ErrNotFound.Errorf("this conversation is on the node %s, which is no longer one of the hub's; start another", node)
	}
	job.Route = store.Route{Project: project, Node: node}
	job.Cwd, job.Isolation = cmp.Or(job.Cwd, earlier.Job.Cwd), cmp.Or(job.Isolation, earlier.Job.Isolation)
	return job, nil
}

// resolve checks a route's node and project, and fills the project in if only one is possible.
func (h *Hub) resolve(route store.Route) (store.Route, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	nodes := h.serving(store.Route{Node: route.Node})
	if len(nodes) == 0 && route.Node != "" {
		return route, api.ErrInvalidRequest.Errorf("there is no node %.100q; the hub has %s", route.Node, cmp.Or(names(h.serving(store.Route{})), "none"))
	}
	if len(nodes) == 0 {
		return route, api.ErrInvalidRequest.Errorf("this hub has no project, since no node has joined it; `h2c-hub invite` lets one")
	}

	var projects []string
	for _, m := range nodes {
		projects = append(projects, m.Profile.Projects...)
	}
	slices.Sort(projects)
	projects = slices.Compact(projects)
	known := cmp.Or(route.Node, "the hub") + " has " + strings.Join(projects, ", ")
	switch {
	case route.Project == "" && len(projects) == 1:
		route.Project = projects[0]
	case route.Project == "":
		return route, api.ErrInvalidRequest.Errorf("say which project this is for; %s", known)
	case !slices.Contains(projects, route.Project):
		return route, api.ErrInvalidRequest.Errorf("there is no project %.100q; %s", route.Project, known)
	}
	return route, nil
}

// names lists the first few nodes.
func names(nodes []*member) string {
	const few = 10
	var listed []string
	for _, m := range nodes[:min(few, len(nodes))] {
		listed = append(listed, m.name())
	}
	if len(nodes) > few {
		listed = append(listed, "…")
	}
	return strings.Join(listed, ", ")
}
