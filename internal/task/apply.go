package task

import (
	"context"
	"fmt"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/workspace"
)

// Apply brings the work in a task's worktree into the checkout and returns the files, or changes nothing.
func Apply(ctx context.Context, p project.Project, s *store.Store, id string) ([]string, error) {
	record, err := s.Record(id)
	if err != nil {
		return nil, err
	}
	if record.Job.Worktree.Path == "" {
		return nil, fmt.Errorf("%s has no worktree, so there is nothing to bring home", id)
	}
	if err := checkIdle(s, record); err != nil {
		return nil, err
	}
	repo, err := workspace.Open(ctx, p.Dir)
	if err != nil {
		return nil, err
	}
	return repo.Apply(ctx, workspace.Worktree(record.Job.Worktree))
}

// checkIdle makes sure that no task works, or is about to, in a task's worktree.
func checkIdle(s *store.Store, record store.Record) error {
	unfinished, err := s.Unfinished()
	for _, other := range unfinished {
		if other.Job.Worktree.Path == record.Job.Worktree.Path {
			return fmt.Errorf("%s is still %s in this worktree; wait for it, or cancel it", other.Task.ID, other.Task.Status)
		}
	}
	return err
}
