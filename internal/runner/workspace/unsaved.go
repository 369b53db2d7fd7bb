package workspace

import (
	"context"
	"slices"
	"strconv"
)

// maxSearched is how many of the latest commits are searched for work that the checkout no longer shows.
const maxSearched = 5000

// Unsaved names the work that removing a worktree would lose, because neither
// the checkout nor a branch has it: files, folders with a closing slash, and
// then commits, as "commit 1a2b3c4 Subject".
func (r *Repo) Unsaved(ctx context.Context, w Worktree) ([]string, error) {
	return withScratch(ctx, r, w, r.unsaved)
}

func (r *Repo) unsaved(ctx context.Context, tmp scratch, w Worktree) ([]string, error) {
	wk, err := r.gather(ctx, tmp, w)
	if err != nil {
		return nil, err
	}
	m, err := r.merge(ctx, tmp, wk)
	if err != nil {
		return nil, err
	}
	// Branches that are checked out elsewhere don't count: they may be other tasks', about to go too.
	idle, err := r.idleBranches(ctx)
	if err != nil {
		return nil, err
	}
	tips := append(slices.DeleteFunc(idle, func(ref string) bool { return ref == w.branchRef() }), wk.checkout)
	if w.named() {
		tips = append(tips, wk.branch)
	}
	files, err := wk.notInHistory(ctx, tmp.git, tips, sortedSet(pathsOf(m.deltas), m.unmerged))
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		tips = append(tips, wk.head) // its content is saved, be it by a squash, a cherry-pick or an apply
	}
	commits, err := tmp.revisions(ctx, []string{wk.head, wk.branch}, append(tips, w.Base),
		"--no-commit-header", "--encoding=UTF-8", "--format=commit %h %s")
	return slices.Concat(sortedSet(files, wk.stranded), commits), err
}

// notInHistory returns those of the files whose work no commit of the user's has.
func (wk *work) notInHistory(ctx context.Context, g git, tips, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	if merged, err := wk.isMerged(ctx, g, tips); merged || err != nil {
		return nil, err
	}
	commits, err := g.revisions(ctx, tips, []string{wk.base().commit}, "--no-merges", "--max-count="+strconv.Itoa(maxSearched))
	if err != nil || len(commits) == 0 {
		return files, err
	}
	history, err := g.withLines(commits).diffTree(ctx, "--stdin", "--root", "--no-commit-id")
	if err != nil {
		return nil, err
	}

	missing, blobs := setOf(files), &blobReader{git: g}
	defer blobs.close()
	for _, d := range history {
		if missing[d.Path] && wk.isBroughtBy(ctx, blobs, d) {
			delete(missing, d.Path)
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !missing[name] }), blobs.err
}

// isMerged reports whether all of the work is committed, and in the history of some tips.
func (wk *work) isMerged(ctx context.Context, g git, tips []string) (bool, error) {
	if wk.head == wk.base().commit {
		return false, nil
	}
	committed, err := g.resolve(ctx, wk.head+"^{tree}")
	if err != nil || committed != wk.tree {
		return false, err
	}
	unmerged, err := g.revisions(ctx, []string{wk.head}, tips, "--max-count=1")
	return err == nil && len(unmerged) == 0, err
}

// isBroughtBy reports whether a commit's change gave a file the work. Once
// applied, it may have been committed together with the user's own edits.
func (wk *work) isBroughtBy(ctx context.Context, blobs *blobReader, d delta) bool {
	for _, v := range wk.versions {
		if v.changes[d.Path].to == d.to {
			return true
		}
	}
	applied := !wk.versions[0].changed(d.Path)
	return applied && wk.linesAreIn(ctx, blobs, d.Path, d.to) && !wk.linesAreIn(ctx, blobs, d.Path, d.from)
}
