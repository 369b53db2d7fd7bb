package inbox

import (
	"context"
	"strconv"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
)

// TaskList returns a page of tasks. A cursor is a place in the order of arrival, so new tasks shift no page.
func (h *Handlers) TaskList(ctx context.Context, args api.TaskListArgs) (result api.TaskListResult, err error) {
	filter := store.FilterOf(args)
	if args.Cursor != "" {
		filter.Before, err = strconv.ParseInt(args.Cursor, 10, 64)
		if err != nil || filter.Before < 1 {
			return result, api.ErrInvalidRequest.Errorf("cursor %.100q is not the next_cursor of a page", args.Cursor)
		}
	}
	if h.Hub == nil && (project.Project{Dir: h.Project}).IsCalled(filter.Project) {
		filter.Project = "" // an inbox's tasks name none
	}
	records, err := h.Store.Find(ctx, filter, args.Limit+1)
	if int64(len(records)) > args.Limit {
		records = records[:args.Limit]
		result.NextCursor = new(strconv.FormatInt(records[args.Limit-1].Seq, 10))
	}
	for _, record := range records {
		h.Queue.Explain(&record.Task)
		result.Tasks = append(result.Tasks, record.Task)
	}
	return result, err
}
