package inbox

import (
	"context"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/access"
	"github.com/h2c/h2c/internal/task"
)

// TaskPermission answers a request in the caller's name.
func (h *Handlers) TaskPermission(ctx context.Context, args api.TaskPermissionArgs) (api.TaskPermissionResult, error) {
	caller := access.From(ctx)
	err := h.Queue.Answer(ctx, task.Answer{Args: args, Caller: caller.Name, Address: caller.Address})
	return api.TaskPermissionResult{TaskID: args.TaskID, Next: advice(ctx, "Call task_output to see it go on.")}, err
}
