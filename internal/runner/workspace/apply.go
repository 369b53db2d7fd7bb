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
	"strconv"
	"strings"
)

// A ConflictError names the files that keep a worktree's work out of the checkout.
type ConflictError struct {
	Paths []string
}

func (e *ConflictError) Error() string {
	return "nothing was applied, because the work conflicts with the checkout in " + quoteSome(e.Paths)
}

// quoteSome names files on one line, and counts those that would be too many to read.
func quoteSome(paths []string) string {
	const named = 50
	var quoted []string
	for _, name := range paths[:min(len(paths), named)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	text := strings.Join(quoted, ", ")
	if len(paths) > named {
		text += fmt.Sprintf(" and %d more", len(paths)-named)
	}
	return text
}

// Applied is what Apply did.
type Applied struct {
	Files []string // changed in the checkout
	// Left is what the checkout lacks even now: what git can't hold, and
	// work that was applied earlier, and that the user has since written over.
	Left []string
}

// Apply merges a worktree's commits and uncommitted files into the checkout's
// working tree. It brings whatever the checkout lacks, be it new or undone.
// On an error it changes no file. If it is killed, Recover takes it back.
func (r *Repo) Apply(ctx context.Context, w Worktree) (Applied, error) {
	return withScratch(ctx, r, w, r.apply)
}

func (r *Repo) apply(ctx context.Context, tmp scratch, w Worktree) (Applied, error) {
	// Into the repository's own objects, since a ref will name the tree.
	wk, err := r.gather(ctx, scratch{r.git(), tmp.folder}, w)
	if err != nil {
		return Applied{}, err
	}
	if err := wk.checkFinished(); err != nil {
		return Applied{}, err
	}
	m, err := r.merge(ctx, tmp, wk)
	if err != nil {
		return Applied{}, err
	}
	if len(m.conflicts) > 0 {
		return Applied{}, &ConflictError{Paths: m.conflicts}
	}
	if err := r.write(ctx, tmp, m, w, func() error { return r.keepVersion(ctx, w, wk) }); err != nil {
		return Applied{}, err
	}
	return Applied{Files: pathsOf(m.deltas), Left: sortedSet(wk.stranded, m.unmerged)}, nil
}

// keepVersion records the work as it is now, for the next Apply to merge from.
func (r *Repo) keepVersion(ctx context.Context, w Worktree, wk *work) error {
	latest := wk.versions[0]
	if len(latest.changes) == 0 {
		return nil
	}
	commit, err := r.git().commit(ctx, wk.side, latest.commit)
	if err != nil {
		return err
	}
	return r.git().complete(ctx, "update-ref", w.appliedRef(), commit)
}

// write puts a merge into the working tree, and takes it back if it or the last step fails.
func (r *Repo) write(ctx context.Context, tmp scratch, m merge, w Worktree, lastStep func() error) (err error) {
	if len(m.deltas) == 0 {
		return lastStep()
	}
	if i := slices.IndexFunc(m.deltas, delta.submodule); i >= 0 {
		return fmt.Errorf("nothing was applied, because the work changes the submodule %q: merge its branch with git", m.deltas[i].Path)
	}
	s, err := r.newSwap()
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.undo())
		}
	}()
	steps, err := s.prepare(ctx, tmp, m, w)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := s.take(step); err != nil {
			return err
		}
	}
	if err := lastStep(); err != nil {
		return err
	}
	return s.finish(steps)
}

// prepare does all that can be done without changing the checkout, and returns the steps that are left.
func (s swap) prepare(ctx context.Context, tmp scratch, m merge, w Worktree) ([]step, error) {
	if err := cmp.Or(os.Mkdir(s.dir, 0o700), hideFromGit(s.dir)); err != nil {
		return nil, err
	}
	if err := m.export(ctx, tmp, s.incoming("")); err != nil {
		return nil, err
	}
	if err := s.keepModes(ctx, tmp.git, m, w); err != nil {
		return nil, err
	}
	if err := m.checkWayIsClear(ctx); err != nil {
		return nil, err
	}
	steps, err := s.plan(m.deltas, func(dir string) fs.FileMode { return fs.ModePerm &^ w.closedBits(dir) })
	if err != nil {
		return nil, err
	}
	return steps, s.begin(steps)
}

// export writes the merged files to a folder, as git would check them out.
func (m merge) export(ctx context.Context, tmp scratch, dir string) error {
	written := pathsOf(slices.DeleteFunc(slices.Clone(m.deltas), func(d delta) bool { return d.Kind == Deleted }))
	if len(written) == 0 {
		return nil
	}
	x := tmp.index("merged")
	if err := x.do(ctx, "read-tree", m.after); err != nil {
		return err
	}
	return x.withRecords(written).do(ctx, "checkout-index", "--prefix="+filepath.ToSlash(dir)+"/", "-z", "--stdin")
}

// checkWayIsClear looks for what the merge did not see and would overwrite:
// ignored and unreadable files, and edits made while it ran.
func (m merge) checkWayIsClear(ctx context.Context) error {
	found, err := m.checkout.survey(ctx)
	if err != nil {
		return err
	}
	top, edited, leaving := m.checkout.dir, setOf(found.edited), pathSet{}
	for _, d := range m.deltas {
		leaving[d.Path] = d.Kind == Deleted
	}
	var blocked []string
	for _, d := range m.deltas {
		// A sparse checkout has no way to show that a file outside it was deleted.
		unshowable := d.Kind == Deleted && !inspect(top, d.Path).exists
		if edited[d.Path] || unshowable || d.Kind == Added && occupied(top, d.Path, leaving) {
			blocked = append(blocked, d.Path)
		}
	}
	if len(blocked) > 0 {
		return &ConflictError{Paths: blocked}
	}
	return nil
}

// occupied reports whether a file that stays is at, above or below a path.
func occupied(top, name string, leaving pathSet) bool {
	if above := fileAbove(top, name); above != "" {
		return !leaving[above]
	}
	if !exists(filepath.Join(top, name)) {
		return false
	}
	for file, err := range filesAt(top, name) {
		if err != nil || !leaving[file] {
			return true
		}
	}
	return false
}
