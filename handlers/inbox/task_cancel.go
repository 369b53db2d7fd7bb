package inbox

import (
	"context"

	api "github.com/h2c/h2c/generated/inbox"
)

// TaskCancel stops a task.
func (h *Handlers) TaskCancel(ctx context.Context, args api.TaskCancelArgs) (api.TaskCancelResult, error) {
	id := args.TaskID
	return api.TaskCancelResult{TaskID: id}, h.Queue.Cancel(ctx, id)
}
