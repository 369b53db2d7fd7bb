package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
)

// maxLimit is the most tasks that an inbox lists at once.
const maxLimit = 1000

func checkLimit(limit int64) error {
	if limit < 1 || limit > maxLimit {
		return fmt.Errorf("--limit takes 1 to %d", maxLimit)
	}
	return nil
}

// tasksOfAll lists what it can read of every project's tasks, and then fails if that was not all.
func (a *app) tasksOfAll(ctx context.Context, list api.TaskListArgs) error {
	cursor, err := parseCursors(list.Cursor)
	if err := cmp.Or(err, checkLimit(list.Limit)); err != nil {
		return err
	}
	here, err := a.owned()
	if err != nil {
		return err
	}
	projects, err := project.All(here.Home)
	if err != nil {
		return err
	}

	var found []store.Record
	var problems []error
	for _, p := range projects {
		if list.Project != "" && !p.IsCalled(list.Project) {
			continue
		}
		filter := store.FilterOf(list)
		filter.Project, filter.Before = "", cursor[p.ID()]
		records, err := findIn(ctx, p, filter, list.Limit+1)
		if err != nil && !errors.Is(err, store.ErrNoTasks) {
			problems = append(problems, fmt.Errorf("%s: %w", p.Dir, err))
		}
		found = mergeByAge(found, records)
	}

	page := api.TaskListResult{}
	for _, record := range found[:min(len(found), int(list.Limit))] {
		page.Tasks, cursor[project.Project{Dir: record.Task.Project}.ID()] = append(page.Tasks, record.Task), record.Seq
	}
	if len(found) > len(page.Tasks) {
		page.NextCursor = new(cursor.String())
	}
	return errors.Join(append(problems, a.printTasks(page))...)
}

// findIn reads a project's database, and names the project in each task.
func findIn(ctx context.Context, p project.Project, filter store.Filter, limit int64) (records []store.Record, err error) {
	wanted, stopped := filter.Status, isStopped(ctx, p)
	statuses := []api.Status{wanted}
	if stopped && wanted == api.StatusFailed {
		statuses = append(statuses, api.StatusRunning, api.StatusWaiting)
	}
	err = store.Visit(p.Database(), func(tasks *store.Store) error {
		for _, filter.Status = range statuses {
			found, err := tasks.Find(ctx, filter, limit)
			if err != nil {
				return err
			}
			for _, record := range found {
				record.Task.Project = p.Dir
				if stopped && record.DiesWithInbox() {
					record.Task = asInterrupted(record.Task)
				}
				if wanted == "" || wanted == record.Task.Status {
					records = append(records, record)
				}
			}
		}
		return nil
	})
	slices.SortFunc(records, func(a, b store.Record) int { return cmp.Compare(b.Seq, a.Seq) })
	return records, err
}

// mergeByAge merges two lists that are newest first. It keeps the order of each, which a cursor relies on.
func mergeByAge(a, b []store.Record) (merged []store.Record) {
	for len(a) > 0 && len(b) > 0 {
		if b[0].Task.Created > a[0].Task.Created {
			a, b = b, a
		}
		merged, a = append(merged, a[0]), a[1:]
	}
	return slices.Concat(merged, a, b)
}

// cursors say how far a listing has got in each project, by its ID.
type cursors map[string]int64

func (c cursors) String() string {
	var places []string
	for _, id := range slices.Sorted(maps.Keys(c)) {
		places = append(places, fmt.Sprint(id, ".", c[id]))
	}
	return strings.Join(places, "-")
}

func parseCursors(text string) (_ cursors, err error) {
	c := cursors{}
	for place := range strings.FieldsSeq(strings.ReplaceAll(text, "-", " ")) {
		id, seq, _ := strings.Cut(place, ".")
		c[id], err = strconv.ParseInt(seq, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("--cursor %.100q is not from a listing with --all", text)
		}
	}
	return c, nil
}
