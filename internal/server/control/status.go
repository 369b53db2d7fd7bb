package control

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
)

// LastVisit names the note in which an inbox keeps its last client.
const LastVisit = "last visit"

// Status describes a project's inbox, running or not.
func Status(ctx context.Context, p project.Project) (generated.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	report, err := OpStatus.Ask(ctx, p, None{})
	if errors.Is(err, ErrStopped) {
		return stoppedStatus(p), nil
	}
	if err != nil {
		return generated.Status{}, err
	}
	return report.Annotated(p), nil
}

// Annotated returns the report's status, with what only the asker can know.
func (r Report) Annotated(p project.Project) generated.Status {
	status := r.Status
	if running := max(r.Protocol, 1); running != Protocol {
		status.Notes = append(status.Notes, mismatch(running, Protocol))
	} else if r.Build.olderThan(InstalledBuild()) {
		status.Notes = append(status.Notes, "This inbox is older than the installed h2c. Disable and enable it to upgrade.")
	}
	status.Notes = append(status.Notes, moveNotes(p, status.Tasks)...)
	return status
}

// moveNotes says how a project and its tasks have come apart, if they have.
func moveNotes(p project.Project, tasks generated.TaskCounts) (notes []string) {
	adopt := func(p project.Project) string { return "`" + shellquote.Join("h2c", "adopt", p.Dir) + "`" }
	switch {
	case p.Former != "":
		return []string{"This project has moved here from " + p.Former + ", with its tasks."}
	case p.Gone():
		return []string{"This directory is gone. If it has moved, " + adopt(p) + " in its new place takes its tasks there."}
	case tasks != generated.TaskCounts{} || p.IsHub():
		return nil
	}
	for _, namesake := range p.Namesakes() {
		notes = append(notes, "A project of this name has gone from its place. If this is it, "+adopt(namesake)+" brings its tasks here.")
	}
	return notes
}

func stoppedStatus(p project.Project) generated.Status {
	status := generated.Status{Project: p.Dir, Version: Version}
	err := store.Visit(p.Database(), func(tasks *store.Store) (err error) {
		status.Tasks, err = Count(tasks)
		if err == nil && !p.IsHub() { // a hub's run on, on its nodes
			err = countInterrupted(tasks, &status.Tasks)
		}
		return cmp.Or(err, tasks.Note(LastVisit, &status.LastClient))
	})
	if err != nil && !errors.Is(err, store.ErrNoTasks) {
		status.Notes = []string{"The tasks cannot be counted: " + err.Error()}
	}

	status.Notes = append(status.Notes, moveNotes(p, status.Tasks)...)
	return status
}

// countInterrupted counts as failed the tasks that died with an inbox, as the next one will. Those that were paused go on.
func countInterrupted(tasks *store.Store, counts *generated.TaskCounts) error {
	running, err := tasks.List(api.StatusRunning, 0, counts.Running)
	paused := int64(len(slices.DeleteFunc(running, store.Record.DiesWithInbox)))
	counts.Failed, counts.Running, counts.Waiting = counts.Failed+counts.Running+counts.Waiting-paused, paused, 0
	return err
}

// Count returns how many of a store's tasks are in each state.
func Count(tasks *store.Store) (generated.TaskCounts, error) {
	counts, err := tasks.Counts()
	return generated.TaskCounts{
		Queued: counts[api.StatusQueued], Running: counts[api.StatusRunning], Waiting: counts[api.StatusWaiting],
		Done: counts[api.StatusDone], Failed: counts[api.StatusFailed],
	}, err
}
