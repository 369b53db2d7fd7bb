package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// keepModes makes the incoming files as private as those that they replace or
// were renamed from, and as the task made them. Git knows only the executable bit.
func (s swap) keepModes(ctx context.Context, g git, m merge, w Worktree) error {
	renamedFrom, err := m.renames(ctx, g)
	if err != nil {
		return err
	}
	was := map[string]entry{}
	for _, d := range m.deltas {
		was[d.Path] = d.from
	}
	for _, d := range m.deltas {
		incoming := inspect(s.incoming(""), d.Path)
		if !d.to.regular() || !incoming.exists {
			continue
		}
		mode, source := incoming.Mode, cmp.Or(renamedFrom[d.Path], d.Path)
		if old, err := os.Lstat(s.place(source)); err == nil && was[source].regular() {
			mode = withExecutableBit(old.Mode().Perm(), was[source], d.to)
			if copyOwner(s.incoming(d.Path), old) != nil {
				mode &^= 0o070 &^ (mode << 3) // what one group had is not for another
			}
		}
		mode &^= w.closedBits(d.Path)
		if mode == incoming.Mode {
			continue
		}
		if err := os.Chmod(s.incoming(d.Path), mode); err != nil {
			return err
		}
	}
	return nil
}

func withExecutableBit(mode fs.FileMode, from, to entry) fs.FileMode {
	switch to.mode {
	case from.mode:
		return mode
	case executableMode:
		return mode | mode&0o444>>2
	}
	return mode &^ 0o111
}

// closedBits returns the access that a task took away from others, to a file
// or folder. The worktree's .git file shows what they get by default.
func (w Worktree) closedBits(name string) fs.FileMode {
	info, err := os.Lstat(filepath.Join(w.Path, name))
	if err != nil {
		return 0
	}
	closed := inspect(w.Path, ".git").Mode &^ info.Mode() & 0o066
	return closed | closed&0o044>>2&^info.Mode()
}

// renames returns the old name of each file that the merge renames.
func (m merge) renames(ctx context.Context, g git) (map[string]string, error) {
	has := func(kind Kind) bool {
		return slices.ContainsFunc(m.deltas, func(d delta) bool { return d.Kind == kind })
	}
	if !has(Deleted) || !has(Added) {
		return nil, nil
	}
	records, err := g.records(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", m.before, m.after, "--")
	if err != nil {
		return nil, err
	}
	renamedFrom := map[string]string{}
	for rename := range slices.Chunk(records, 3) { // the status, and both names
		renamedFrom[rename[2]] = rename[1]
	}
	return renamedFrom, nil
}
