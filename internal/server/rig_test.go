package server_test

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/handlers/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

// machinesPath is the PATH that leads to git and sh. Only a test that runs alone may use it: a new process has all
// of this one's sockets for a moment, and an inbox would then take another test's caller for one of its own tasks.
var machinesPath = os.Getenv("PATH")

func TestMain(m *testing.M) {
	supervisor.Main()
	claude.Spawn = func(spec supervisor.Spec) (claude.Process, supervisor.Streams, error) {
		w := worker.StartInside(spec)
		return w, w.Streams, nil
	}
	os.Setenv("PATH", "")
	sandbox.Main(m)
}

// A rig is a whole inbox in this process, as is its stand-in for Claude Code. As a caller, it has the owner's key.
type rig struct {
	*Caller
	project  project.Project
	keys     *access.Keys
	handlers api.Handlers
	stop     func() error
}

// loopback is not 127.0.0.1, whose ports the scenarios count on. Linux has others, and may have no IPv6.
func loopback() string {
	if runtime.GOOS == "linux" {
		return "127.0.0.2"
	}
	return "::1"
}

func newUser(t *testing.T) *User { return &User{Sandbox: sandbox.New(t), T: t} }

// enterUser is newUser for a test that runs alone, and may start programs and look at HOME.
func enterUser(t *testing.T) *User {
	t.Setenv("PATH", machinesPath)
	return &User{Sandbox: sandbox.Enter(t), T: t}
}

// start runs the user's inbox until it is stopped, with more settings as name and value.
func start(u *User, settings ...string) *rig {
	u.T.Helper()
	r, err := tryStart(u, true, settings...)
	sandbox.Must(u.T, err)
	return r
}

func tryStart(u *User, pinned bool, settings ...string) (*rig, error) {
	p := project.Project{Dir: u.Project, Home: home.Dir(u.Path("~/.h2c"))}
	r, ready := &rig{project: p, keys: access.NewKeys(p.Home).At(p.ID())}, make(chan generated.Status, 1)
	options := server.Options{
		Project: p, Pinned: pinned, Open: server.OpenInbox, Log: slog.New(slog.DiscardHandler),
		Overrides: config.Overrides{"claude": worker.Install(u.T), "listen": loopback()},
		Ready:     func(status generated.Status) { ready <- status },
		Handlers: func(tasks *store.Store, work server.Work, guard *access.Guard) api.Handlers {
			r.handlers = &inbox.Handlers{Project: p.Dir, Store: tasks, Queue: work, Guard: guard}
			return r.handlers
		},
	}
	for pair := range slices.Chunk(settings, 2) {
		options.Overrides[pair[0]] = pair[1]
	}

	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- server.Run(ctx, options) }()
	select {
	case err := <-ended:
		cancel()
		return nil, err
	case status := <-ready:
		r.stop = sync.OnceValue(func() error {
			cancel()
			return <-ended
		})
		u.T.Cleanup(func() { _ = r.stop() })
		key, err := r.keys.OwnerSecret()
		r.Caller = NewCaller(u.T, status, key)
		return r, err
	}
}

// withKey returns a caller with a new key.
func (r *rig) withKey(name string, scopes ...string) *Caller {
	r.T.Helper()
	key, err := r.keys.Add(name, scopes)
	sandbox.Must(r.T, err)
	return r.As(key)
}

func (r *rig) status() generated.Status {
	r.T.Helper()
	status, err := control.Status(r.T.Context(), r.project)
	sandbox.Must(r.T, err)
	return status
}
