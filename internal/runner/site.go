package runner

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/task"
)

// A site is where a task runs.
type site struct {
	root string // the project, or its counterpart in a worktree
	dir  string // at or below root

	worktree string          // its path, if there is one
	origin   *workspace.Repo // the checkout that it is a copy of
}

func siteOf(ctx context.Context, p project.Project, job task.Job) (s site, err error) {
	s.root = p.Dir
	if job.Worktree.Path != "" {
		repo, err := workspace.Open(ctx, p.Dir)
		if err != nil {
			return site{}, err
		}
		if err := repo.Reconnect(workspace.Worktree(job.Worktree)); err != nil {
			return site{}, err
		}
		s.worktree, s.origin = job.Worktree.Path, repo
		s.root, err = inWorktree(p, repo, job.Worktree)
		if err != nil {
			return site{}, err
		}
	}
	// Again, since a link may have been put in its place while the task was queued.
	cwd, err := within(s.root, job.Cwd)
	s.dir = filepath.Join(s.root, cwd)
	return s, err
}

// worktreePath returns where the worktree goes that a task makes.
func worktreePath(p project.Project, id string) string {
	return project.Resolve(filepath.Join(p.Home.Worktrees(), p.ID(), id))
}

// inWorktree returns the project's counterpart in a worktree.
func inWorktree(p project.Project, repo *workspace.Repo, w task.Worktree) (string, error) {
	below, _ := filepath.Rel(repo.Top, p.Dir)
	dir, err := filepath.EvalSymlinks(filepath.Join(w.Path, below))
	if err != nil {
		return "", fmt.Errorf("its worktree is gone, or the project is not committed: %w", err)
	}
	return dir, nil
}
