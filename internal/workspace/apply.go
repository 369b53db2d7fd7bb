package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A ConflictError names the files that keep a worktree's work out of the checkout.
type ConflictError struct {
	Paths []string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("nothing was applied, because the work conflicts with the checkout in %q", e.Paths)
}

// Apply merges a worktree's commits and uncommitted files into the checkout's
// working tree, and returns the files that this changed. It brings only what
// it has not brought before, and on an error it changes no file.
func (r *Repo) Apply(ctx context.Context, w Worktree) (files []string, err error) {
	err = r.atBench(ctx, w, func(b bench) error {
		// Into the repository's own objects, since a ref will name the commit.
		wk, err := r.gather(ctx, r.git(), w, b.tmp)
		if err != nil {
			return err
		}
		m, err := r.merge(ctx, b, wk)
		if err != nil {
			return err
		}
		if len(m.conflicts) > 0 {
			return &ConflictError{Paths: m.conflicts}
		}
		files = pathsOf(m.deltas)
		remember := func() error {
			return r.git().do(context.WithoutCancel(ctx), "update-ref", w.appliedRef(), wk.commit)
		}
		if len(files) == 0 {
			return remember()
		}
		return r.write(ctx, b, m, remember)
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

// write puts a merge into the working tree, and takes it back if it or the last step fails.
func (r *Repo) write(ctx context.Context, b bench, m merge, lastStep func() error) error {
	if i := slices.IndexFunc(m.deltas, func(d delta) bool { return d.submodule }); i >= 0 {
		return fmt.Errorf("nothing was applied, because the work changes the submodule %q: merge its branch with git", m.deltas[i].Path)
	}
	s, err := newSwap(r.Top)
	if err != nil {
		return err
	}
	if err := m.export(ctx, b, s.incoming()); err != nil {
		return s.undo(err)
	}
	if err := m.checkWayIsClear(ctx); err != nil {
		return s.undo(err)
	}
	if err := s.exchange(m.deltas); err != nil {
		return s.undo(err)
	}
	if err := lastStep(); err != nil {
		return s.undo(err)
	}
	s.finish()
	return nil
}

// export writes the merged files to a folder, as git would check them out.
func (m merge) export(ctx context.Context, b bench, dir string) error {
	written := pathsOf(slices.DeleteFunc(slices.Clone(m.deltas), func(d delta) bool { return d.Kind == Deleted }))
	if len(written) == 0 {
		return nil
	}
	x := b.index(filepath.Join(b.tmp, "merged"))
	if err := x.do(ctx, "read-tree", m.tree); err != nil {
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
	root := filepath.Join(top, name)
	if _, err := os.Lstat(root); err != nil {
		return false
	}
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || leaving[name+filepath.ToSlash(strings.TrimPrefix(file, root))] {
			return err
		}
		return fs.ErrExist
	})
	return err != nil
}
