package task

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/workspace"
)

// A Pruning removes the tasks that ended before a time, with their worktrees.
type Pruning struct {
	Project project.Project
	Store   *store.Store
	Before  time.Time
	Force   bool // even work that was not brought home
	DryRun  bool
}

// Pruned is what a Pruning did.
type Pruned struct {
	Tasks     int    `json:"tasks"`
	Worktrees int    `json:"worktrees"`
	Kept      []Kept `json:"kept"`
}

// Kept is an old task that stays for the sake of its worktree.
type Kept struct {
	TaskID string `json:"task_id"`
	Reason string `json:"reason"`
}

// Run may be called while the inbox runs.
func (p Pruning) Run(ctx context.Context) (Pruned, error) {
	pruned := Pruned{Kept: []Kept{}}
	stays := map[string]bool{} // by worktree; its latest task decides for its whole conversation
	for before := int64(0); ; {
		page, err := p.Store.List("", before, 1000)
		if err != nil || len(page) == 0 {
			return pruned, err
		}
		before = page[len(page)-1].Seq

		var doomed []store.Record
		for _, record := range page {
			old := store.Ended(record.Task.Status) && record.Task.Ended < p.Before.UnixMilli() && record.Holder == ""
			path := record.Job.Worktree.Path
			if _, decided := stays[path]; path != "" && !decided {
				stays[path] = !old || !p.release(ctx, record, &pruned)
			}
			if old && !stays[path] {
				doomed = append(doomed, record)
			}
		}
		pruned.Tasks += len(doomed)
		if !p.DryRun && len(doomed) > 0 {
			if err := p.Store.Delete(doomed); err != nil {
				return pruned, err
			}
		}
	}
}

// release removes a task's worktree, or notes why not.
func (p Pruning) release(ctx context.Context, record store.Record, pruned *Pruned) bool {
	if err := p.removeWorktree(ctx, record); err != nil {
		pruned.Kept = append(pruned.Kept, Kept{TaskID: record.Task.ID, Reason: err.Error()})
		return false
	}
	pruned.Worktrees++
	return true
}

func (p Pruning) removeWorktree(ctx context.Context, record store.Record) error {
	// A follow-up that was cancelled in the queue can be later than one that still runs.
	if err := checkIdle(p.Store, record); err != nil {
		return err
	}
	repo, err := workspace.Open(ctx, p.Project.Dir)
	if err != nil {
		return err
	}
	worktree := workspace.Worktree(record.Job.Worktree)
	if !p.Force {
		unsaved, err := repo.Unsaved(ctx, worktree)
		if err != nil {
			return err
		}
		if len(unsaved) > 0 {
			return fmt.Errorf("%s has work that was not brought home: %s", worktree.Path, oneLine(strings.Join(unsaved, ", ")))
		}
	}
	if p.DryRun {
		return nil
	}
	return repo.RemoveWorktree(ctx, worktree)
}
