package hub

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

const maxPath = 4096

// Submit is the queue's, where the project is part of what a request asks for.
func (h *Hub) Submit(ctx context.Context, request task.Request) (string, error) {
	request.Receipt.Fingerprint += request.Job.Project
	return h.Queue.Submit(ctx, request)
}

// Admit settles which nodes may run a job. The rest of it is checked by the node that takes it.
func (h *Hub) Admit(_ context.Context, job task.Job, origin *store.Record) (_ task.Job, err error) {
	if len(job.Cwd) > maxPath {
		return job, api.ErrInvalidRequest.Errorf("cwd is longer than the limit of %d bytes", maxPath)
	}
	if job.Label != "" {
		if err := checkNames([]string{job.Label}); err != nil {
			return job, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if origin != nil {
		project, node := origin.Task.Project, cmp.Or(origin.Task.Node, origin.Job.Node)
		if cmp.Or(job.Project, project) != project || cmp.Or(job.Node, node) != node {
			return job, api.ErrInvalidRequest.Errorf("this conversation began in the project %s on the node %s, and continues there; leave both out", project, node)
		}
		if h.named(node) == nil {
			return job, api.ErrNotFound.Errorf("this conversation is on the node %s, which is no longer one of the hub's; start another", node)
		}
		job.Project, job.Label, job.Node = project, "", node
		if job.Cwd != "" && path.Clean(job.Cwd) == path.Clean(origin.Task.Cwd) {
			job.Cwd = origin.Task.Cwd
		}
	}
	job.Project, err = h.projectOf(job.Route())
	return job, err
}

// projectOf checks a route's node and project, which may be left out if only one is possible. Its caller holds h.mu.
func (h *Hub) projectOf(route task.Route) (string, error) {
	nodes := h.serving(task.Route{Node: route.Node})
	if len(nodes) == 0 && route.Node != "" {
		var all []queue.Place
		for _, m := range h.serving(task.Route{}) {
			all = append(all, queue.Place{Name: m.name()})
		}
		return "", api.ErrInvalidRequest.Errorf("there is no node %.100q; the hub has %s", route.Node, cmp.Or(queue.Names(all), "none"))
	}
	if len(nodes) == 0 {
		return "", api.ErrInvalidRequest.Errorf("this hub has no project, since no node has joined it; `h2c-hub invite` lets one")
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
		return projects[0], nil
	case route.Project == "":
		return "", api.ErrInvalidRequest.Errorf("say which project this is for; %s", known)
	case !slices.Contains(projects, route.Project):
		return "", api.ErrInvalidRequest.Errorf("there is no project %.100q; %s", route.Project, known)
	}
	return route.Project, nil
}
