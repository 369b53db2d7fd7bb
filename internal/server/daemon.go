// Package server is the process of an inbox or a hub, from its start to its stop.
// The two differ only in their Work.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/server/front"
	"github.com/h2c/h2c/internal/server/webhook"
	"github.com/h2c/h2c/internal/store"
)

// Options say how to run an inbox.
type Options struct {
	Project   project.Project
	Overrides config.Overrides
	// Pinned makes it run until it is stopped. Otherwise it waits briefly for a pin or a lease.
	Pinned   bool
	Open     Opener
	Handlers func(*store.Store, Work, *access.Guard) api.Handlers
	Ready    func(generated.Status) // called once the port answers
	Log      *slog.Logger
}

type daemon struct {
	Options
	configText string // at the start
	build      control.Build
	store      *store.Store
	work       Work
	watch      *watch
	lifetime   *lifetime
	visits     visits

	alive       context.Context // until stop is called
	stop        context.CancelFunc
	stopped     chan struct{}
	interrupted int // set before stopped is closed
	replies     sync.WaitGroup

	mu       sync.Mutex
	settings config.Settings
	front    *front.Front
}

// Run runs the inbox until ctx ends, it is disabled, nobody holds it any more, or its project
// or its own files have gone. If the project has an inbox already, the error is control.ErrRunning.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{Options: options, build: control.InstalledBuild(), alive: ctx, stop: stop, stopped: make(chan struct{})}
	err := d.run(ctx)
	close(d.stopped)
	d.replies.Wait()
	return err
}

func (d *daemon) run(ctx context.Context) (err error) {
	d.Project, err = control.FollowMove(ctx, d.Project)
	if err != nil {
		return err
	}
	p := d.Project
	d.configText = config.Text(p.Home)
	d.settings, err = config.Load(p.Home, p.Dir, d.Overrides)
	if err != nil {
		return err
	}
	if err := p.Prepare(); err != nil {
		return err
	}
	lock, err := control.Acquire(ctx, p)
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := access.NewKeys(p.Home).OwnerSecret(); err != nil {
		return err
	}
	d.store, err = store.Open(p.Database())
	if err != nil {
		return err
	}
	defer d.store.Close()

	// Whatever can fail comes before the work, which starts tasks.
	socket, err := control.Listen(p)
	if err != nil {
		return err
	}
	defer socket.Close()
	d.watch, err = newWatch(p, d.store, lock.Path(), control.Socket(p))
	if err != nil {
		return err
	}
	defer d.watch.close()
	if err := d.openFront(d.settings); err != nil {
		return err
	}
	defer d.front.Refuse()
	hooks, err := webhook.Open(d.store, p, d.settings, d.Log)
	if err != nil {
		return err
	}

	d.work, err = d.Open(ctx, Site{Project: p, Settings: d.settings, Store: d.store, Log: d.Log})
	if err != nil {
		return err
	}
	stopHooks := hooks.Start(func() string { return d.work.State().Paused })
	defer stopHooks()
	return d.serve(ctx, socket)
}

func (d *daemon) serve(ctx context.Context, socket *net.UnixListener) error {
	d.visits.load(d.store)
	d.serveFront()
	d.lifetime = newLifetime(d.work, d.Pinned)

	var chores sync.WaitGroup
	defer chores.Wait()
	lost := make(chan error, 1)
	chores.Go(func() {
		lost <- d.awaitEnd(ctx)
		d.stop()
	})
	chores.Go(func() { d.visits.save(ctx, d.store) })
	chores.Go(func() { d.store.KeepIndexed(ctx) })
	if retention := d.settings.Retention; retention > 0 {
		chores.Go(func() { d.retain(ctx, retention) })
	}
	d.replies.Go(func() { d.serveControl(socket) })

	status := d.status()
	d.Log.Info("listening", "url", status.URL, "project", status.Project, "version", status.Version)
	d.Ready(status)
	<-ctx.Done()
	d.Log.Info("stopping")

	// Streams stay open until their tasks' final events are out.
	d.mu.Lock()
	defer d.mu.Unlock()
	d.front.Refuse()
	d.interrupted = d.work.Close()
	d.front.Close()
	return <-lost
}

// awaitEnd returns what the inbox has lost, or nil when ctx ends or its lifetime is over.
func (d *daemon) awaitEnd(ctx context.Context) error {
	for ticks := time.Tick(250 * time.Millisecond); !d.lifetime.over(); {
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
		if err := d.watch.look(); err != nil {
			return fmt.Errorf("the inbox stopped, because %w", err)
		}
	}
	return nil
}

// recordEnabled lets `h2c reopen` start an inbox that `h2c enable` keeps. One in the foreground is left to whoever started it.
func (d *daemon) recordEnabled() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.Pinned || d.isStopping() {
		return
	}
	if err := control.RecordEnabled(d.Project, d.Overrides); err != nil {
		d.Log.Warn("`h2c reopen` will not know of this inbox", "error", err)
	}
}

// WorkerEnv returns the environment that tasks get.
func WorkerEnv(settings config.Settings, keys *access.Keys) []string {
	return claude.Environment(os.Environ(), func(name, value string) bool {
		return name == "ANTHROPIC_API_KEY" && !settings.UseAPIKey || keys.AppearIn(value)
	})
}

// retain prunes old tasks every hour.
func (d *daemon) retain(ctx context.Context, retention time.Duration) {
	for hours := time.Tick(time.Hour); ; {
		pruned, err := runner.Pruning{Project: d.Project, Store: d.store, Before: time.Now().Add(-retention)}.Run(ctx)
		d.Log.Info("pruned", "tasks", pruned.Tasks, "kept", len(pruned.Kept), "error", err)
		select {
		case <-hours:
		case <-ctx.Done():
			return
		}
	}
}
