package task

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/h2c/h2c/internal/home"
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

func addWorktree(ctx context.Context, p project.Project, id string) (store.Worktree, error) {
	repo, err := workspace.Open(ctx, p.Dir)
	if err != nil {
		return store.Worktree{}, err
	}
	planned := workspace.Worktree{Path: filepath.Join(p.Home.Worktrees(), p.ID(), id), Branch: "h2c/" + id}
	if err := os.MkdirAll(filepath.Dir(planned.Path), home.DirMode); err != nil {
		return store.Worktree{}, err
	}

	// Whatever is there is from a start that was cut short before the task had run.
	discard := func() { _ = repo.RemoveWorktree(context.WithoutCancel(ctx), planned) }
	worktree, err := repo.AddWorktree(ctx, planned.Path, planned.Branch)
	if err != nil && ctx.Err() == nil {
		discard()
		worktree, err = repo.AddWorktree(ctx, planned.Path, planned.Branch)
	}
	if err != nil || ctx.Err() != nil {
		discard()
	}
	return store.Worktree(worktree), err
}
