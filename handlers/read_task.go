package handlers

import (
	"context"
	"strings"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/store"
)

// ReadTask returns a task as the task API does.
func (h *Handlers) ReadTask(_ context.Context, args generated.ReadTaskArgs) (contents toolserver.Contents, err error) {
	err = h.withTasks(func(tasks *store.Store) error {
		task, err := tasks.Task(args.TaskID, store.Limit{})
		if err != nil {
			return err
		}
		text, err := task.MarshalJSON()
		contents.Text = string(text)
		return err
	})
	return contents, err
}

// CompleteTaskTaskID suggests recent tasks.
func (h *Handlers) CompleteTaskTaskID(_ context.Context, args toolserver.Completion) (ids []string, _ error) {
	_ = h.withTasks(func(tasks *store.Store) error { // without tasks there is nothing to suggest
		recent, err := tasks.List("", 0, 100)
		for _, record := range recent {
			if strings.Contains(record.Task.ID, args.Value) {
				ids = append(ids, record.Task.ID)
			}
		}
		return err
	})
	return ids, nil
}
