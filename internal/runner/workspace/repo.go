// Package workspace is everything that h2c does with git: it records what a
// task changed, and gives a task a worktree whose work can be brought home.
//
// It runs the git program, on private copies of the index, so that the user's
// own index, stash and branch stay as they are.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoGit means that a folder is in no repository. One that git can't use gives another error.
var ErrNoGit = errors.New("no git repository")

// A release is a version of git: its major and minor number.
type release [2]int

var (
	oldestGit          = release{2, 31} // rev-parse --path-format
	oldestForWorktrees = release{2, 38} // merge-tree --write-tree
)

// A Repo is one checkout of a repository. It is safe for concurrent use.
type Repo struct {
	Top string // the top of the checkout, symlinks resolved

	gitDir    string // this checkout's HEAD and index
	commonDir string // what all worktrees share
	plain     git    // as it is run before it is told where the repository is
}

// Open finds the checkout that dir is in.
func Open(ctx context.Context, dir string) (*Repo, error) {
	repo := &Repo{plain: git{dir: dir}}
	_, err := repo.locate(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil:
		return repo, nil
	case looksLikeCheckout(dir, err):
		return nil, fmt.Errorf("git cannot use the repository of %s: %w", dir, err)
	}
	return nil, fmt.Errorf("%w at %s: %w", ErrNoGit, dir, err)
}

// looksLikeCheckout reports whether a folder that git has refused has a .git
// of its own, or one above it that git did not pass over.
func looksLikeCheckout(dir string, refusal error) bool {
	if strings.Contains(refusal.Error(), "not a git repository (or any") {
		return exists(filepath.Join(dir, ".git"))
	}
	for ; exists(dir); dir = filepath.Dir(dir) {
		if found := exists(filepath.Join(dir, ".git")); found || dir == filepath.Dir(dir) {
			return found
		}
	}
	return false
}

// Ignores reports whether git ignores a folder of the checkout.
func (r *Repo) Ignores(ctx context.Context, dir string) bool {
	return r.git().do(ctx, "check-ignore", "--quiet", "--", dir) == nil
}

// locate asks git where the checkout is, and returns the commit that it is on, if any.
func (r *Repo) locate(ctx context.Context) (head string, _ error) {
	out, err := r.plain.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--quiet", "--verify", "HEAD")
	if saidNo(err) {
		out += "\n"
	} else if err != nil {
		return "", err
	}
	answers := strings.Split(out, "\n")
	if len(answers) != 4 { // an old git also prints the option that it does not know
		return "", cmp.Or(r.plain.require(ctx, oldestGit), errors.New("the repository's path has a line break in it"))
	}
	r.Top, r.gitDir, r.commonDir = filepath.Clean(answers[0]), filepath.Clean(answers[1]), filepath.Clean(answers[2])
	return answers[3], nil
}

// require fails if the git that is installed is older than a release.
func (g git) require(ctx context.Context, oldest release) error {
	banner, err := g.run(ctx, "version")
	if err != nil {
		return err
	}
	var v release
	if _, err := fmt.Sscanf(banner, "git version %d.%d", &v[0], &v[1]); err != nil {
		return fmt.Errorf("git gives its version as %q", banner)
	}
	if slices.Compare(v[:], oldest[:]) < 0 {
		return fmt.Errorf("this needs git %d.%d or newer, and git %d.%d is installed", oldest[0], oldest[1], v[0], v[1])
	}
	return nil
}

func (r *Repo) git() git {
	return r.plain.in(r.gitDir, r.Top)
}

func (r *Repo) indexFile() string {
	return filepath.Join(r.gitDir, "index")
}
