package task

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/workspace"
)

// A site is where a task runs.
type site struct {
	root string // the project, or its counterpart in a worktree
	dir  string // at or below root
}

func siteOf(ctx context.Context, p project.Project, job store.Job) (site, error) {
	root := p.Dir
	if job.Worktree.Path != "" {
		repo, err := workspace.Open(ctx, p.Dir)
		if err != nil {
			return site{}, err
		}
		below, _ := filepath.Rel(repo.Top, p.Dir)
		if root, err = filepath.EvalSymlinks(filepath.Join(job.Worktree.Path, below)); err != nil {
			return site{}, fmt.Errorf("its worktree is gone, or the project is not committed: %w", err)
		}
	}
	// Again, since a link may have been put in its place while the task was queued.
	cwd, err := within(root, job.Cwd)
	return site{root: root, dir: filepath.Join(root, cwd)}, err
}

func plannedWorktree(p project.Project, id string) workspace.Worktree {
	return workspace.Worktree{Path: filepath.Join(p.Home.Worktrees(), p.ID(), id), Branch: "h2c/" + id}
}

func addWorktree(ctx context.Context, p project.Project, id string) (store.Worktree, error) {
	repo, err := workspace.Open(ctx, p.Dir)
	if err != nil {
		return store.Worktree{}, err
	}
	planned := plannedWorktree(p, id)
	worktree, err := repo.AddWorktree(ctx, planned.Path, planned.Branch)
	return store.Worktree(worktree), err
}

// dropWorktree removes the worktree, if any, that was made for a task which then did not start.
func dropWorktree(p project.Project, id string) error {
	planned := plannedWorktree(p, id)
	path, err := filepath.EvalSymlinks(planned.Path)
	if err != nil {
		return nil
	}
	planned.Path = path
	repo, err := workspace.Open(context.Background(), p.Dir)
	if err != nil {
		return err
	}
	return repo.RemoveWorktree(context.Background(), planned)
}
