// Package handlers is the behaviour of the tools in tools.yaml. The commands
// enable, disable, status and status-bar call it too.
package handlers

import (
	"context"
	"errors"
	"sync"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
)

// Handlers act on one project. The zero value is for an MCP server that Claude Code started there.
type Handlers struct {
	Dir      string           // the project, if not the usual one
	Shell    bool             // a person's command is calling, so an inbox outlives this process
	Settings config.Overrides // for an inbox that gets enabled

	mu      sync.Mutex // held while the inbox is being started or stopped
	release func()     // of the lease on the inbox, if there is one
}

var _ generated.Handlers = (*Handlers)(nil)

// OutsideTask passes on a project that has just been looked up, unless a task is asking, which could then approve itself.
func OutsideTask(p project.Project, err error) (project.Project, error) {
	if err == nil && supervisor.Inside(string(p.Home)) {
		err = errors.New("this is not available inside an h2c task, which could otherwise approve itself")
	}
	return p, err
}

func (h *Handlers) ownersProject() (project.Project, error) { return OutsideTask(project.Find(h.Dir)) }

// withTasks opens the project's tasks, whether or not its inbox runs.
func (h *Handlers) withTasks(use func(*store.Store) error) error {
	p, err := h.ownersProject()
	if err != nil {
		return err
	}
	err = store.Visit(p.Database(), use)
	if errors.Is(err, store.ErrNoTasks) {
		return toolserver.ErrNotFound.Errorf("%w", err)
	}
	return err
}

// AutoEnable starts the inbox in the background. Tools that are called meanwhile wait for it.
func (h *Handlers) AutoEnable(ctx context.Context, failed func(error)) {
	h.mu.Lock()
	go func() {
		defer h.mu.Unlock()
		p, err := h.ownersProject()
		if err == nil {
			_, err = h.open(ctx, p, h.Settings)
		}
		if err != nil {
			failed(err)
		}
	}()
}

// open makes sure that the inbox runs, and holds it. Its caller has h.mu.
func (h *Handlers) open(ctx context.Context, p project.Project, settings config.Overrides) (control.Report, error) {
	if h.Shell {
		return control.Pin(ctx, p, settings)
	}
	report, release, err := control.Lease(ctx, p, settings)
	if err != nil {
		return report, err
	}
	h.releaseLease()
	h.release = release
	return report, nil
}

func (h *Handlers) releaseLease() {
	if h.release != nil {
		h.release()
	}
}
