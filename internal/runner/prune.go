package runner

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/store"
)

// A Pruning removes the tasks that ended before a time, with their worktrees.
type Pruning struct {
	Project project.Project
	Store   *store.Store
	Before  time.Time
	Force   bool // even work that is nowhere else, and tasks that a webhook has yet to hear of
	DryRun  bool
}

// Pruned is what a Pruning did.
type Pruned struct {
	Tasks       int    `json:"tasks"`
	Worktrees   int    `json:"worktrees"`
	Kept        []Kept `json:"kept"`
	Undelivered int    `json:"undelivered"` // old tasks that stay until their webhooks are delivered
}

// Kept is an old task that stays for the sake of its worktree.
type Kept struct {
	TaskID string `json:"task_id"`
	Reason string `json:"reason"`
}

// Run may be called while the inbox runs. If it is killed, the next one finishes.
func (p Pruning) Run(ctx context.Context) (Pruned, error) {
	pruned := Pruned{Kept: []Kept{}}
	stays := map[string]bool{} // by worktree; its latest task decides for its whole conversation
	for before := int64(0); ; {
		page, err := p.Store.List("", before, 1000)
		if err != nil {
			return pruned, err
		}
		var doomed []store.Record
		for _, record := range page {
			due, err := p.isDue(record, &pruned)
			if err != nil {
				return pruned, err
			}
			path := record.Job.Worktree.Path
			if _, decided := stays[path]; path != "" && !decided {
				stays[path] = !due || !p.release(ctx, record, &pruned)
			}
			if due && !stays[path] {
				doomed = append(doomed, record)
			}
		}
		pruned.Tasks += len(doomed)
		if !p.DryRun {
			for _, record := range doomed { // first, since nothing would find them afterwards
				os.RemoveAll(filesDir(p.Project, record.Task.ID))
			}
			err = p.Store.Delete(doomed) // even of none, it finishes what an earlier one left
		}
		if err != nil || len(page) == 0 {
			return pruned, err
		}
		before = page[len(page)-1].Seq
	}
}

// isDue reports whether a task is old, and owes nobody its end.
func (p Pruning) isDue(record store.Record, pruned *Pruned) (bool, error) {
	old := store.Ended(record.Task.Status) && record.Task.Ended < p.Before.UnixMilli() && record.Holder == ""
	if !old || p.Force {
		return old, nil
	}
	undelivered, err := p.Store.Undelivered(record)
	if undelivered {
		pruned.Undelivered++
	}
	return !undelivered, err
}

// release removes a task's worktree, or notes why not.
func (p Pruning) release(ctx context.Context, record store.Record, pruned *Pruned) bool {
	first, err := firstInWorktree(p.Store, record.Task.ID) // the latest may never have started, and so not know the state
	if err == nil {
		err = p.removeWorktree(ctx, record, p.Force || first.Discarded())
	}
	if err != nil {
		pruned.Kept = append(pruned.Kept, Kept{TaskID: record.Task.ID, Reason: err.Error()})
		return false
	}
	if !first.Discarded() {
		pruned.Worktrees++
	}
	return true
}

func (p Pruning) removeWorktree(ctx context.Context, record store.Record, force bool) error {
	// A follow-up that was cancelled in the queue can be later than one that still runs.
	if err := p.Store.CheckIdle(record); err != nil {
		return err
	}
	if isAttached(p.Project, record.Job) {
		return errAttached
	}
	worktree := workspace.Worktree(record.Job.Worktree)
	if !force {
		if err := checkSaved(ctx, p.Project, worktree); err != nil {
			return err
		}
	}
	if p.DryRun {
		return nil
	}
	lock, err := lockOut(ctx, p.Project, record.Job)
	if err != nil {
		return err
	}
	defer lock.Close()
	// This fails if a task has come since the worktree was looked at, and refuses any that comes later.
	if err := p.Store.EndConversation(record); err != nil {
		return err
	}
	defer os.Remove(lock.Path())
	return removeWorktree(ctx, p.Project, worktree)
}

// checkSaved makes sure that a worktree has no work that is nowhere else.
func checkSaved(ctx context.Context, p project.Project, worktree workspace.Worktree) error {
	repo, err := workspace.Open(ctx, p.Dir)
	if err != nil {
		return err
	}
	unsaved, err := repo.Unsaved(ctx, worktree)
	if len(unsaved) > 0 {
		return fmt.Errorf("%s has work that was not brought home: %s", worktree.Path, oneLine(strings.Join(unsaved, ", ")))
	}
	return err
}
