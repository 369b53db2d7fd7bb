// Package daemon is the process of an inbox or a hub, from its start to its stop.
// The two differ only in their Work.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/access"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/control"
	"github.com/h2c/h2c/internal/front"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/webhook"
)

// ErrRunning is returned when the project already has an inbox.
var ErrRunning = errors.New("this project's inbox is already running; `h2c status` shows it and `h2c disable` stops it")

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
	lifetime   *lifetime
	visits     visits

	stop        context.CancelFunc
	stopping    <-chan struct{}
	stopped     chan struct{}
	interrupted int // set before stopped is closed
	replies     sync.WaitGroup

	mu       sync.Mutex
	settings config.Settings
	front    *front.Front
}

// Run runs the inbox until ctx ends, it is disabled, or nobody holds it any more.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{Options: options, build: control.InstalledBuild(), stop: stop, stopping: ctx.Done(), stopped: make(chan struct{})}
	err := d.run(ctx)
	close(d.stopped)
	d.replies.Wait()
	return err
}

func (d *daemon) run(ctx context.Context) (err error) {
	p := d.Project
	d.configText = config.Text(p.Home)
	if d.settings, err = config.Load(p.Home, p.Dir, d.Overrides); err != nil {
		return err
	}
	lock, err := claim(ctx, p)
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := access.NewKeys(p.Home).OwnerSecret(); err != nil {
		return err
	}
	if d.store, err = store.Open(p.Database()); err != nil {
		return err
	}
	defer d.store.Close()

	// Whatever can fail comes before the work, which starts tasks.
	socket, err := control.Listen(p)
	if err != nil {
		return err
	}
	defer socket.Close()
	listener, err := d.listen(d.settings)
	if err != nil {
		return err
	}
	defer listener.Close()
	hooks, err := webhook.Open(d.store, p.Dir, d.settings.Webhooks, d.Log)
	if err != nil {
		return err
	}
	defer hooks.Close()

	if d.work, err = d.Open(ctx, Site{Project: p, Settings: d.settings, Store: d.store, Log: d.Log}); err != nil {
		return err
	}
	return d.serve(ctx, listener, socket)
}

func (d *daemon) serve(ctx context.Context, listener net.Listener, socket *net.UnixListener) (err error) {
	d.visits.load(d.store)
	if d.front, err = d.openFront(listener, d.settings); err != nil {
		d.work.Close()
		return err
	}
	d.lifetime = newLifetime(d.work, d.Pinned)

	var chores sync.WaitGroup
	defer chores.Wait()
	chores.Go(func() { d.visits.save(ctx, d.store) })
	if retention := d.settings.Retention; retention > 0 {
		chores.Go(func() { d.retain(ctx, retention) })
	}
	d.replies.Go(func() { d.answer(socket) })

	status := d.status()
	d.Log.Info("listening", "url", status.URL, "project", status.Project, "version", status.Version)
	d.Ready(status)
	d.lifetime.await(ctx)
	d.stop()
	d.Log.Info("stopping")

	// Streams stay open until their tasks' final events are out.
	d.mu.Lock()
	defer d.mu.Unlock()
	d.front.Refuse()
	d.interrupted = d.work.Close()
	d.front.Close()
	return nil
}

// claim takes the lock that makes this process the project's only inbox.
func claim(ctx context.Context, p project.Project) (*flock.Flock, error) {
	if err := p.Prepare(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 25*time.Second)
	defer cancel()
	lock := flock.New(p.Path("inbox.lock"))
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return lock, err
		}
		// The holder is starting, running or stopping.
		if _, err := control.Ask(ctx, p, control.Request{Op: control.OpStatus}); err == nil {
			return nil, ErrRunning
		}
	}
	return nil, fmt.Errorf("another inbox holds %s and does not answer", lock.Path())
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
		pruned, err := task.Pruning{Project: d.Project, Store: d.store, Before: time.Now().Add(-retention)}.Run(ctx)
		d.Log.Info("pruned", "tasks", pruned.Tasks, "kept", len(pruned.Kept), "error", err)
		select {
		case <-hours:
		case <-ctx.Done():
			return
		}
	}
}
