// Package inbox is the behaviour of the operations in inbox.yaml, whichever way they are called.
package inbox

import (
	"context"
	"fmt"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Handlers read tasks from the Store, and change them through the Queue.
type Handlers struct {
	Project string // empty on a hub
	Store   *store.Store
	Queue   server.Work
	Guard   *access.Guard
	Hub     Hub // nil in an inbox

	shown shownRequests
}

var _ api.Handlers = (*Handlers)(nil)

// A Hub has nodes.
type Hub interface {
	Nodes() []api.Node
}

// callerOf returns who has sent a request. Inside a task, nobody is an approver.
func callerOf(ctx context.Context) task.Caller {
	return task.Caller{Name: access.From(ctx).Name, Approver: access.Authorize(ctx, access.Approve) == nil}
}

// advice tells a model what to call next. A program needs none.
func advice(ctx context.Context, format string, args ...any) string {
	if !access.From(ctx).OverMCP {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
