package inbox

import (
	"context"

	api "github.com/h2c/h2c/generated/inbox"
)

// TaskGet returns a task without its text.
func (h *Handlers) TaskGet(_ context.Context, args api.TaskGetArgs) (api.Task, error) {
	record, err := h.Store.Record(args.TaskID)
	h.Queue.Explain(&record.Task)
	return record.Task, err
}
