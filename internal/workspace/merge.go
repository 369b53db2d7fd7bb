package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A bench is a temporary place to work out a merge, objects and all.
type bench struct {
	git
	tmp string
}

// atBench runs a step on a worktree, under the repository's lock.
func (r *Repo) atBench(ctx context.Context, w Worktree, step func(bench) error) error {
	if err := r.version.atLeast(oldestForWorktrees); err != nil {
		return err
	}
	if err := r.check(w); err != nil {
		return err
	}
	return r.locked(ctx, func(context.Context) error {
		tmp := filepath.Join(r.commonDir, "h2c-merge")
		objects := filepath.Join(tmp, "objects")
		if err := makeAfresh(tmp, objects); err != nil {
			return err
		}
		defer os.RemoveAll(tmp)
		return step(bench{git: r.borrowing(objects), tmp: tmp})
	})
}

// A merge is what bringing work home would do to the checkout.
type merge struct {
	checkout  index // the checkout's files as they were merged
	tree      string
	deltas    []delta
	conflicts []string
}

func (r *Repo) merge(ctx context.Context, b bench, wk *work) (merge, error) {
	if len(wk.fresh) == 0 {
		return merge{}, nil
	}
	checkout, err := b.copyIndex(r.indexFile(), filepath.Join(b.tmp, "checkout"))
	if err != nil {
		return merge{}, err
	}
	ours, err := commitCheckout(ctx, checkout, wk)
	if err != nil {
		return merge{}, err
	}
	// Both sides descend from wk.home, so git merges only what came after it.
	out, err := b.records(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, wk.commit)
	if saidNo(err) && len(out) == 1 {
		return merge{conflicts: wk.fresh}, nil // about folders, so git names no file
	}
	if saidNo(err) && len(out) > 1 {
		return merge{conflicts: withoutLabels(out[1:], ours, wk.commit)}, nil
	}
	if err != nil {
		return merge{}, err
	}
	m := merge{checkout: checkout, tree: out[0]}
	m.deltas, err = b.diffTrees(ctx, ours, m.tree)
	return m, err
}

// commitCheckout commits the user's side: their files as they are on disk,
// even ignored ones if the work has them too.
func commitCheckout(ctx context.Context, x index, wk *work) (string, error) {
	found, err := x.firstSurvey(ctx)
	if err != nil {
		return "", err
	}
	needed := setOf(slices.Concat(found.edited, wk.fresh))
	files := inspectAll(x.dir, found.edited, found.untracked, present(x.dir, wk.fresh))
	files = slices.DeleteFunc(files, func(file diskFile) bool {
		return file.unreadable || file.Size >= largeFile && !needed[file.path]
	})
	if err := x.stage(ctx, files); err != nil {
		return "", err
	}
	tree, err := x.writeTree(ctx)
	if err != nil {
		return "", err
	}
	head, err := x.resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	return x.commit(ctx, tree, head, wk.home)
}

// withoutLabels undoes git's renaming of a file that a folder collides with.
func withoutLabels(paths []string, ours, theirs string) []string {
	for i, name := range paths {
		paths[i] = strings.TrimSuffix(strings.TrimSuffix(name, "~"+ours), "~"+theirs)
	}
	return sortedSet(paths)
}
