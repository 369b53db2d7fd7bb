package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// withScratch runs a step on a worktree, under the repository's lock, with a place to work out a merge.
func withScratch[T any](ctx context.Context, r *Repo, w Worktree, step func(context.Context, scratch, Worktree) (T, error)) (result T, err error) {
	if err := r.check(w); err != nil {
		return result, err
	}
	err = r.locked(ctx, func(ctx context.Context) error {
		if err := r.undoInterrupted(); err != nil {
			return err
		}
		s := r.scratch(filepath.Join(r.commonDir, "h2c-merge"))
		if err := s.create(); err != nil {
			return err
		}
		defer s.remove()
		result, err = step(ctx, s, w)
		return err
	})
	return result, err
}

// A side is the checkout or the worktree: its files, and the commit that it is on.
type side struct {
	tree, head string
	merging    string // the other parent of a merge that is not committed yet
}

func (s side) parents() []string { return strings.Fields(s.head + " " + s.merging) }

// A merge is what bringing work home would do to the checkout.
type merge struct {
	checkout      index // the checkout's files as they were merged
	before, after string
	deltas        []delta

	conflicts []string // new work that clashes with the checkout
	unmerged  []string // files whose work the checkout would still lack, be it new or applied earlier
}

// merge works out what the checkout lacks. It may have any version of the work,
// or none, and that may differ from file to file: an apply can be undone. So
// the work is merged once from each version, starting with the latest.
func (r *Repo) merge(ctx context.Context, s scratch, wk *work) (m merge, err error) {
	if len(wk.touched()) == 0 {
		return merge{}, nil
	}
	m.checkout, err = s.copyIndex(r.indexFile(), "checkout")
	if err != nil {
		return merge{}, err
	}
	m.before, err = snapshotCheckout(ctx, m.checkout, wk)
	if err != nil {
		return merge{}, err
	}
	ours, err := s.overlay(ctx, m.before, wk.versions[0].commit, wk.originals(r.Top))
	if err != nil {
		return merge{}, err
	}
	latest, err := s.mergeSince(ctx, wk, wk.versions[0], ours, nil)
	if err != nil {
		return merge{}, err
	}
	m.after, m.conflicts, m.unmerged = latest.tree, latest.conflicts, latest.unmerged
	if err := m.bringBackUndone(ctx, s, wk); err != nil {
		return merge{}, err
	}
	m.deltas, err = s.diffTrees(ctx, m.before, m.after)
	return m, err
}

// bringBackUndone adds the work that was applied once, and is no longer in the
// checkout. Where the user has since changed the same lines, theirs stay.
func (m *merge) bringBackUndone(ctx context.Context, s scratch, wk *work) error {
	earlier := wk.versions[1:]
	if len(earlier) == 0 {
		return nil
	}
	// Merging these again would repeat any lines that the user has moved.
	edited, lacksSome, err := wk.editedCopies(ctx, s.git, m.after, setOf(m.unmerged))
	if err != nil || !lacksSome {
		return err
	}
	stuck := m.unmerged
	for _, v := range earlier {
		round, err := s.mergeSince(ctx, wk, v, m.after, edited)
		if err != nil {
			return err
		}
		failed := setOf(round.unmerged)
		settled := func(name string) bool { return v.changed(name) && !failed[name] }
		m.conflicts = slices.DeleteFunc(slices.Clone(m.conflicts), settled)
		stuck = slices.DeleteFunc(slices.Clone(stuck), settled)
		m.after, m.unmerged = round.tree, sortedSet(stuck, round.unmerged)
	}
	return nil
}

// A round is a merge of the files that can be merged. The others are as ours.
type round struct {
	tree      string
	conflicts []string
	unmerged  []string // the conflicts, and what could not be merged without them
}

// mergeSince merges what the work has changed since a version into a tree of the
// checkout's, but for some files. Its tree comes only from a merge without conflicts,
// since a conflict can span files: half of a rename would lose the user's edits.
func (s scratch) mergeSince(ctx context.Context, wk *work, v version, into string, except []string) (round, error) {
	ours, theirs := side{tree: into, head: wk.checkout}, wk.side
	if len(v.changes) == 0 {
		return round{tree: ours.tree}, nil
	}
	var conflicts []string
	for {
		var err error
		theirs.tree, err = s.overlay(ctx, theirs.tree, ours.tree, except)
		untouched := ours.tree == v.tree && ours.head == wk.base().commit // the user has done nothing since
		if err != nil || untouched || ours.tree == theirs.tree {
			return round{theirs.tree, conflicts, conflicts}, err
		}
		tree, found, err := s.mergeTrees(ctx, v.commit, ours, theirs)
		if err != nil || tree != "" {
			return round{tree, conflicts, conflicts}, err
		}
		all := sortedSet(conflicts, found)
		if len(all) > len(conflicts) {
			conflicts, except = all, found
			continue
		}
		// It is about folders, for which git names no file, or one that neither side has.
		unmerged := sortedSet(conflicts, v.paths())
		if len(conflicts) == 0 {
			conflicts = unmerged
		}
		return round{ours.tree, conflicts, unmerged}, nil
	}
}

// mergeTrees returns the merged tree, or else the files that conflict.
func (s scratch) mergeTrees(ctx context.Context, since string, ours, theirs side) (tree string, conflicts []string, err error) {
	// Both descend from since, so git merges only what came after it.
	left, err := s.commit(ctx, ours, since)
	if err != nil {
		return "", nil, err
	}
	right, err := s.commit(ctx, theirs, since)
	if err != nil {
		return "", nil, err
	}
	out, err := s.records(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", left, right)
	if saidNo(err) && len(out) > 0 {
		return "", withoutLabels(out[1:], left, right), nil
	}
	if err != nil {
		return "", nil, cmp.Or(s.require(ctx, oldestForWorktrees), err)
	}
	return out[0], nil, nil
}

// overlay returns a tree in which some files or folders are as in another.
func (s scratch) overlay(ctx context.Context, tree, other string, names []string) (string, error) {
	if len(names) == 0 {
		return tree, nil
	}
	wanted := setOf(names)
	for _, name := range names {
		wanted[name+"/"] = true
	}
	return s.index("overlay").overlay(ctx, tree, other, wanted.covers)
}

// originals lists the checkout's untracked files that the worktree got a copy of, and a task has
// changed there. To git, both sides would have added them.
func (wk *work) originals(checkout string) (names []string) {
	for name, d := range wk.versions[0].changes {
		if d.Kind == Added && wk.prepared.isOriginal(checkout, name) {
			names = append(names, name)
		}
	}
	return names
}

// snapshotCheckout returns a tree of the user's files as they are on disk,
// even ignored ones if the work has them too.
func snapshotCheckout(ctx context.Context, x index, wk *work) (string, error) {
	found, err := x.firstSurvey(ctx)
	if err != nil {
		return "", err
	}
	touched := wk.touched()
	needed := setOf(slices.Concat(found.edited, touched))
	files := inspectAll(x.dir, found.edited, wk.mayMeet(x.dir, found.untracked), present(x.dir, touched))
	files = slices.DeleteFunc(files, func(file diskFile) bool {
		return file.unreadable || file.Size >= largeFile && !needed[file.path]
	})
	if err := x.stage(ctx, files); err != nil {
		return "", err
	}
	return x.writeTree(ctx)
}

// mayMeet returns those of the checkout's untracked files that can matter to a
// merge. There may be very many, as in a home directory, and git has to hash each.
func (wk *work) mayMeet(top string, untracked []string) []string {
	near := pathSet{}
	for _, v := range wk.versions {
		for name, d := range v.changes {
			if d.Kind != Added && !inspect(top, name).exists {
				return untracked // it may have been renamed to any of them
			}
			near[name+"/"] = true
			for dir := range parents(name) {
				near[dir] = true
			}
		}
	}
	return slices.DeleteFunc(untracked, func(name string) bool { return !near.covers(name) })
}

// withoutLabels undoes git's renaming of a file that a folder collides with.
func withoutLabels(paths []string, ours, theirs string) []string {
	for i, name := range paths {
		paths[i] = strings.TrimSuffix(strings.TrimSuffix(name, "~"+ours), "~"+theirs)
	}
	return sortedSet(paths)
}
