package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// work is all that a worktree holds at one moment.
type work struct {
	home   string // the commit that the checkout already has: what was last applied, or the base
	branch string // the tip of its branch, if that still exists
	head   string // its last commit, which may be on another branch
	commit string // everything, uncommitted files too, as a child of head and home

	fresh     []string // the files that differ from home
	committed []delta  // what the commits that home lacks have changed
	stranded  []string // what no commit holds: ignored, unreadable, or a repository of its own
}

// gather commits a worktree's work with g, on no branch.
func (r *Repo) gather(ctx context.Context, g git, w Worktree, tmp string) (*work, error) {
	record := r.recordOf(w)
	wk, err := r.history(ctx, w, record)
	if err != nil {
		return nil, err
	}
	var tree string
	indexFile := filepath.Join(tmp, "work")
	if isGone(w.Path) {
		tree, err = wk.treeOfCommits(ctx, g.index(indexFile))
	} else {
		tree, err = wk.treeOfFolder(ctx, g.in(cmp.Or(record, r.gitDir), w.Path).index(indexFile), record)
	}
	if err != nil {
		return nil, err
	}
	if wk.commit, err = g.commit(ctx, tree, wk.head, wk.home); err != nil {
		return nil, err
	}
	fresh, err := g.diffTrees(ctx, wk.home, wk.commit)
	wk.fresh = pathsOf(fresh)
	return wk, err
}

// isGone also holds for a folder that was emptied, .git and all: that is no task's work.
func isGone(folder string) bool {
	entries, err := os.ReadDir(folder)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}

// history finds a worktree's commits.
func (r *Repo) history(ctx context.Context, w Worktree, record string) (*work, error) {
	g := r.git()
	applied, appliedErr := g.resolve(ctx, w.appliedRef())
	branch, branchErr := g.resolve(ctx, w.branchRef())
	var head string
	var headErr error
	if record != "" {
		head, headErr = g.resolve(ctx, "worktrees/"+filepath.Base(record)+"/HEAD")
	}
	if err := cmp.Or(appliedErr, branchErr, headErr); err != nil {
		return nil, err
	}
	wk := &work{home: cmp.Or(applied, w.Base), branch: branch, head: cmp.Or(head, branch, w.Base)}

	fork, err := g.run(ctx, "merge-base", wk.home, wk.head)
	if err != nil && !saidNo(err) {
		return nil, err
	}
	wk.committed, err = g.diffTrees(ctx, cmp.Or(fork, w.Base), wk.head)
	return wk, err
}

// treeOfCommits is for a worktree whose folder is gone. It builds on what is
// home, or uncommitted files that were applied earlier would look deleted.
func (wk *work) treeOfCommits(ctx context.Context, x index) (string, error) {
	if err := x.do(ctx, "read-tree", wk.home); err != nil {
		return "", err
	}
	var entries []string
	for _, d := range wk.committed {
		entries = append(entries, indexEntry(d.mode, d.id, d.Path))
	}
	if err := x.update(ctx, entries, "--index-info"); err != nil {
		return "", err
	}
	return x.writeTree(ctx)
}

func (wk *work) treeOfFolder(ctx context.Context, x index, record string) (string, error) {
	if record == "" || copyFile(filepath.Join(record, "index"), x.file) != nil {
		if err := x.do(ctx, "read-tree", wk.head); err != nil {
			return "", err
		}
	}
	found, err := x.firstSurvey(ctx)
	if err != nil {
		return "", err
	}
	// A file that is home, and has since become ignored, was not deleted.
	missing, err := x.records(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D", wk.home, "--")
	if err != nil {
		return "", err
	}
	missing = present(x.dir, missing)
	submodules, err := filledSubmodules(ctx, x)
	if err != nil {
		return "", err
	}
	wk.stranded = slices.Concat(slices.DeleteFunc(found.ignored, setOf(missing).covers), found.nested, submodules)

	var readable []diskFile
	for _, file := range inspectAll(x.dir, found.edited, found.untracked, missing) {
		if file.unreadable {
			wk.stranded = append(wk.stranded, file.path)
		} else {
			readable = append(readable, file)
		}
	}
	if err := x.stage(ctx, readable); err != nil {
		return "", err
	}
	return x.writeTree(ctx)
}

// filledSubmodules lists the submodules that have files. A new worktree's have
// none, and any commits made in them are deleted with it.
func filledSubmodules(ctx context.Context, x index) ([]string, error) {
	entries, err := x.records(ctx, "ls-files", "--stage", "-z")
	var filled []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry, submoduleMode) {
			continue
		}
		_, name, _ := strings.Cut(entry, "\t")
		if files, _ := os.ReadDir(filepath.Join(x.dir, name)); len(files) > 0 {
			filled = append(filled, name+"/")
		}
	}
	return filled, err
}

// commit makes a commit of h2c's own. Empty parents are passed over.
func (g git) commit(ctx context.Context, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Snapshot by h2c", tree}
	for _, parent := range sortedSet(parents) {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		g = g.withEnv(fmt.Sprintf("GIT_%s_NAME=h2c", role), fmt.Sprintf("GIT_%s_EMAIL=h2c@localhost", role))
	}
	return g.run(ctx, args...)
}
