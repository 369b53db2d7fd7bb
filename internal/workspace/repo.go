// Package workspace is everything that h2c does with git: it records what a
// task changed, and gives a task a worktree whose work can be brought home.
//
// It runs the git program, on private copies of the index, so that the user's
// own index, stash and branch stay as they are.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoGit means that a folder has no repository that h2c can use.
var ErrNoGit = errors.New("no git repository")

// A version is a release of git: its major and minor number.
type version [2]int

var (
	oldestGit          = version{2, 31} // rev-parse --path-format
	oldestForWorktrees = version{2, 38} // merge-tree --write-tree
)

// A Repo is one checkout of a repository. It is safe for concurrent use.
type Repo struct {
	Top string // the top of the checkout, symlinks resolved

	gitDir    string // this checkout's HEAD and index
	commonDir string // what all worktrees share
	version   version
}

// Open finds the checkout that dir is in.
func Open(ctx context.Context, dir string) (*Repo, error) {
	repo, err := discover(ctx, git{dir: dir})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrNoGit, dir, err)
	}
	return repo, nil
}

func discover(ctx context.Context, g git) (*Repo, error) {
	var banner, places string
	err := together(
		func() (err error) {
			banner, err = g.run(ctx, "version")
			return err
		},
		func() (err error) {
			places, err = g.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
			return err
		},
	)
	if err != nil {
		return nil, err
	}

	repo := &Repo{}
	if _, err := fmt.Sscanf(banner, "git version %d.%d", &repo.version[0], &repo.version[1]); err != nil {
		return nil, fmt.Errorf("git gives its version as %q", banner)
	}
	if err := repo.version.atLeast(oldestGit); err != nil {
		return nil, err
	}
	paths := strings.Split(places, "\n")
	if len(paths) != 3 {
		return nil, errors.New("the repository's path has a line break in it")
	}
	repo.Top, repo.gitDir, repo.commonDir = filepath.Clean(paths[0]), filepath.Clean(paths[1]), filepath.Clean(paths[2])
	return repo, nil
}

func (v version) atLeast(oldest version) error {
	if slices.Compare(v[:], oldest[:]) < 0 {
		return fmt.Errorf("this needs git %d.%d or newer, and git %d.%d is installed", oldest[0], oldest[1], v[0], v[1])
	}
	return nil
}

func (r *Repo) git() git {
	return git{}.in(r.gitDir, r.Top)
}

// borrowing returns a git that reads the repository's objects, but writes new
// ones to a folder of our own.
func (r *Repo) borrowing(objects string) git {
	// Quoted, because a path may hold the list's separator.
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(r.commonDir, "objects")) + `"`
	return r.git().withEnv("GIT_OBJECT_DIRECTORY="+objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted)
}

func (r *Repo) indexFile() string {
	return filepath.Join(r.gitDir, "index")
}
