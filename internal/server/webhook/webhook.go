// Package webhook tells the owner's addresses when a task ends or needs an
// answer, and when the queue is held. Each address reads the event log at its own pace
// and keeps its place in the store, so it never holds up a task and misses nothing over a restart.
package webhook

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
)

// Hooks are the deliveries of one inbox or hub.
type Hooks []*sender

// Open finds each address's place in the log. One that is new hears only of what happens from now on.
func Open(tasks *store.Store, p project.Project, settings config.Settings, log *slog.Logger) (Hooks, error) {
	hooks := settings.Webhooks
	names := make([]string, len(hooks))
	for i, hook := range hooks {
		names[i] = fmt.Sprintf("%x", sha256.Sum256([]byte(hook.URL))) // a URL may hold a token
		for slices.Contains(names[:i], names[i]) {                    // it is there again, perhaps for other events
			names[i] += "+"
		}
	}
	positions, err := tasks.Bookmarks(names)
	if err != nil {
		return nil, err
	}

	var h Hooks
	for i, hook := range hooks {
		endpoint, err := newEndpoint(hook)
		if err != nil {
			return nil, err
		}
		h = append(h, &sender{
			tasks: tasks, project: p, console: settings.PublicURL, endpoint: endpoint, log: log.With("webhook", endpoint.target.Host),
			bookmark: names[i], position: positions[names[i]],
		})
	}
	return h, nil
}

// Start delivers until stop is called. What is left then goes out after the next Open.
// whyHeld returns "" unless the queue is held, and is asked whenever the store moves.
func (h Hooks) Start(whyHeld func() string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, s := range h {
		running.Go(func() { s.run(ctx, whyHeld) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
