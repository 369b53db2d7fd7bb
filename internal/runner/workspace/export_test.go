package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// LimitPatches lowers the limit, but not the one that errors name. The test cannot be parallel.
func LimitPatches(t *testing.T, size int64) {
	was := maxPatch
	maxPatch = size
	t.Cleanup(func() { maxPatch = was })
}

// At returns what Open would for a checkout with a .git folder of its own, without a run of git.
func At(top string) *Repo {
	gitDir := filepath.Join(top, ".git")
	return &Repo{Top: top, gitDir: gitDir, commonDir: gitDir, plain: git{dir: top}}
}

// FindBase returns the commit at which a worktree would start, and the ref that leads there.
func (r *Repo) FindBase(ctx context.Context, name string) (commit, ref string, err error) {
	return r.findBase(ctx, name)
}

// PlanApply works out a merge. Its result leaves the checkout as an Apply would that was
// killed after some steps, and reports whether there were any more.
func (r *Repo) PlanApply(t *testing.T, w Worktree) (killAfter func(steps int) (more bool)) {
	ctx, tmp := context.Background(), r.scratch(t.TempDir())
	sandbox.Must(t, tmp.create())
	wk, err := r.gather(ctx, tmp, w)
	sandbox.Must(t, err)
	m, err := r.merge(ctx, tmp, wk)
	sandbox.Must(t, err)
	return func(taken int) bool {
		s, err := r.newSwap()
		sandbox.Must(t, err)
		steps, err := s.prepare(ctx, tmp, m, w)
		for _, step := range steps[:min(taken, len(steps))] {
			err = errors.Join(err, s.take(step))
		}
		sandbox.Must(t, err)
		return taken < len(steps)
	}
}
