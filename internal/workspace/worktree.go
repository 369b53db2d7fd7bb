package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A Worktree is a separate checkout, on a branch of its own.
type Worktree struct {
	Path   string // absolute, symlinks resolved
	Branch string
	Base   string // the commit that it started from
}

func (w Worktree) branchRef() string { return "refs/heads/" + w.Branch }

// appliedRef names a commit of the work as Apply last brought it home.
func (w Worktree) appliedRef() string { return "refs/h2c/applied/" + w.Branch }

// AddWorktree checks out the current HEAD at a new path, on a new branch.
func (r *Repo) AddWorktree(ctx context.Context, path, branch string) (Worktree, error) {
	if err := r.version.atLeast(oldestForWorktrees); err != nil {
		return Worktree{}, fmt.Errorf("adding a worktree: %w", err)
	}
	base, err := r.git().resolve(ctx, "HEAD")
	if err != nil {
		return Worktree{}, err
	}
	if base == "" {
		return Worktree{}, fmt.Errorf("a worktree starts from a commit, and %s has none yet", r.Top)
	}
	if path, err = makeFolder(path); err != nil {
		return Worktree{}, err
	}
	// A git that is killed while it writes a ref leaves its lock behind.
	steady := context.WithoutCancel(ctx)
	if err := r.git().do(steady, "branch", "--no-track", "--", branch, base); err != nil {
		return Worktree{}, errors.Join(err, os.Remove(path))
	}
	w := Worktree{Path: path, Branch: branch, Base: base}
	if err := r.checkOut(ctx, w); err != nil {
		return Worktree{}, errors.Join(err, r.RemoveWorktree(steady, w))
	}
	return w, nil
}

// makeFolder makes a folder that must not exist yet, and returns its real path.
func makeFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (r *Repo) checkOut(ctx context.Context, w Worktree) error {
	err := r.locked(ctx, func(ctx context.Context) error {
		// What an earlier branch of this name had applied says nothing of this one.
		if err := r.git().do(ctx, "update-ref", "-d", w.appliedRef()); err != nil {
			return err
		}
		return r.git().do(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", w.Path, w.Branch)
	})
	if err != nil {
		return err
	}
	return git{}.in(r.recordOf(w), w.Path).do(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
}

// locked runs a step to its end, while no other h2c changes this repository.
// Git fails when it comes upon another git's half-made worktree.
func (r *Repo) locked(ctx context.Context, step func(context.Context) error) error {
	lock := flock.New(filepath.Join(r.commonDir, "h2c.flock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return step(context.WithoutCancel(ctx))
}

// RemoveWorktree deletes whatever is left of a worktree, with any unsaved work.
// The branch stays if the user has checked it out somewhere else.
func (r *Repo) RemoveWorktree(ctx context.Context, w Worktree) error {
	if err := r.check(w); err != nil {
		return err
	}
	if err := removeFolder(w.Path); err != nil {
		return err
	}
	return r.locked(ctx, func(ctx context.Context) error {
		// Not git worktree prune, which also forgets the user's on an unplugged disk.
		if err := os.RemoveAll(r.recordOf(w)); err != nil {
			return err
		}
		idle, err := r.idleBranches(ctx)
		if err != nil {
			return err
		}
		if slices.Contains(idle, w.branchRef()) {
			if err := r.git().do(ctx, "branch", "--quiet", "-D", "--", w.Branch); err != nil {
				return err
			}
		}
		return r.git().do(ctx, "update-ref", "-d", w.appliedRef())
	})
}

// check refuses a Worktree that AddWorktree can't have made, or whose place
// has since been taken by a repository.
func (r *Repo) check(w Worktree) error {
	dotGit, err := os.Lstat(filepath.Join(w.Path, ".git"))
	isRepository := err == nil && dotGit.IsDir()
	incomplete := !filepath.IsAbs(w.Path) || w.Branch == ""
	if incomplete || isRepository || holds(w.Path, r.Top) || holds(w.Path, r.commonDir) {
		return fmt.Errorf("%q is not a worktree that h2c made for %s", w.Path, r.Top)
	}
	return nil
}

func holds(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// removeFolder also removes read-only folders, such as a Go module cache.
func removeFolder(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	err := filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(name, 0o700)
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// recordOf returns the folder with a worktree's HEAD and index, or "" if git
// has forgotten it. The worktree's own .git file may be gone or changed.
func (r *Repo) recordOf(w Worktree) string {
	records := filepath.Join(r.commonDir, "worktrees")
	entries, _ := os.ReadDir(records)
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		link, _ := os.ReadFile(filepath.Join(record, "gitdir"))
		dotGit := strings.TrimSpace(string(link))
		if !filepath.IsAbs(dotGit) {
			dotGit = filepath.Join(record, dotGit)
		}
		if filepath.Dir(dotGit) == w.Path {
			return record
		}
	}
	return ""
}

// idleBranches lists the branches that are checked out nowhere.
func (r *Repo) idleBranches(ctx context.Context) ([]string, error) {
	refs, err := r.git().run(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(else)%(refname)%(end)", "refs/heads")
	return lines(refs), err
}
