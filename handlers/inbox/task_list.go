package inbox

import (
	"context"
	"strconv"

	api "github.com/h2c/h2c/generated/inbox"
)

// TaskList returns a page of tasks. A cursor is a place in the order of arrival, so new tasks shift no page.
func (h *Handlers) TaskList(_ context.Context, args api.TaskListArgs) (result api.TaskListResult, err error) {
	var before int64
	if args.Cursor != "" {
		if before, err = strconv.ParseInt(args.Cursor, 10, 64); err != nil || before < 1 {
			return result, api.ErrInvalidRequest.Errorf("cursor %.100q is not the next_cursor of a page", args.Cursor)
		}
	}
	records, err := h.Store.List(args.Status, before, args.Limit+1)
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
