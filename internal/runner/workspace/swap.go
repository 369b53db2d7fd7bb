package workspace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/h2c/h2c/internal/atomicfile"
)

const swapPrefix = ".h2c-apply-"

// A swap changes files in a checkout so that it can be taken back, even by
// another process after this one was killed. Git's own checkout stops half way
// on a full disk or a locked file. The swap's folder holds:
//
//	new/  the files that have yet to be put in
//	old/  those that were replaced or deleted
//	plan  the steps, from before the first until after the last
type swap struct {
	top string
	dir string // inside the checkout, to be on the same disk
	// pointer names dir. It is in git's own folder, where no commit can put one.
	pointer string
}

func (r *Repo) swapPointer() string { return filepath.Join(r.gitDir, "h2c-apply") }

func (r *Repo) swapNamed(name string) swap {
	return swap{top: r.Top, dir: filepath.Join(r.Top, swapPrefix+name), pointer: r.swapPointer()}
}

func (r *Repo) newSwap() (swap, error) {
	name := rand.Text()
	s := r.swapNamed(name)
	return s, atomicfile.Write(s.pointer, []byte(name), 0o600)
}

// Recover takes back an Apply that was killed half way, and waits for one that is under way.
func (r *Repo) Recover(ctx context.Context) error {
	if !exists(r.swapPointer()) {
		return nil
	}
	return r.locked(ctx, func(context.Context) error { return r.undoInterrupted() })
}

// Leftovers lists the folders in which an Apply that never finished has left the user's files.
func (r *Repo) Leftovers() []string {
	entries, _ := fs.Glob(os.DirFS(r.Top), swapPrefix+"*")
	return entries
}

// undoInterrupted is Recover for a caller that holds the repository's lock.
func (r *Repo) undoInterrupted() error {
	name, err := os.ReadFile(r.swapPointer())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return r.swapNamed(filepath.Base(string(name))).undo()
}

func (s swap) place(name string) string    { return filepath.Join(s.top, name) }
func (s swap) incoming(name string) string { return filepath.Join(s.dir, "new", name) }
func (s swap) backup(name string) string   { return filepath.Join(s.dir, "old", name) }
func (s swap) planFile() string            { return filepath.Join(s.dir, "plan") }

// begin stores the steps. From now until finish, undo takes back those that were taken.
func (s swap) begin(steps []step) error {
	plan, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.planFile(), plan, 0o600)
}

func (s swap) take(st step) error {
	name := string(st.Path)
	switch st.Action {
	case makeDir:
		return os.Mkdir(s.place(name), st.Stamp.Mode)
	case removeDir:
		return os.Remove(s.place(name))
	case deleteFile:
		return move(s.place(name), s.backup(name))
	case replaceFile:
		if err := s.keepBackup(name); err != nil {
			return err
		}
	}
	return os.Rename(s.incoming(name), s.place(name))
}

// keepBackup leaves the file in its place too, where the system can, so that it is never missing.
func (s swap) keepBackup(name string) error {
	if err := os.MkdirAll(filepath.Dir(s.backup(name)), 0o700); err != nil {
		return err
	}
	if inspect(s.top, name).Mode.IsRegular() && os.Link(s.place(name), s.backup(name)) == nil {
		return nil
	}
	return os.Rename(s.place(name), s.backup(name))
}

// finish makes the steps final. It drops the old files, and the folders that are empty without them.
func (s swap) finish(steps []step) error {
	if err := os.Remove(s.planFile()); err != nil {
		return err
	}
	for _, st := range steps {
		if st.Action == deleteFile {
			removeEmptyParents(s.top, string(st.Path))
		}
	}
	s.discard()
	return nil
}

func (s swap) discard() {
	if os.RemoveAll(s.dir) == nil { // else the next h2c tries again
		os.Remove(s.pointer)
	}
}

// undo puts back what it can, and keeps the folder if that is not everything.
func (s swap) undo() error {
	var steps []step
	plan, err := os.ReadFile(s.planFile())
	if err == nil {
		err = json.Unmarshal(plan, &steps)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil // it had not begun, or had finished
	}
	for _, st := range slices.Backward(steps) {
		if failure := s.takeBack(st); failure != nil {
			err = failure
		}
	}
	if err == nil {
		os.Remove(s.planFile()) // first, since takeBack goes by what else is in the folder
		s.discard()
		return nil
	}
	// From now on the folder is the user's, and git status shows it.
	os.Remove(s.pointer)
	os.RemoveAll(s.incoming(""))
	os.Remove(s.planFile())
	os.Remove(filepath.Join(s.dir, ".gitignore"))
	return fmt.Errorf("an apply was taken back, but for the files in %s, which are yours from before it: %w", s.backup(""), err)
}

// takeBack looks at whether a step was taken. It never overwrites what was written after that.
func (s swap) takeBack(st step) error {
	name := string(st.Path)
	now := inspect(s.top, name)
	putIn := st.Action != deleteFile && !exists(s.incoming(name))
	untouched := putIn && now.exists && now.stamp == st.Stamp
	switch {
	case st.Action == makeDir && !now.exists && fileAbove(s.top, name) == "":
		os.Remove(s.place(name)) // unless it has been filled since
	case st.Action == removeDir && !exists(s.place(name)):
		return os.MkdirAll(s.place(name), st.Stamp.Mode)
	case st.Action == addFile && untouched:
		return os.Remove(s.place(name))
	case st.Action != replaceFile && st.Action != deleteFile, !exists(s.backup(name)):
	case untouched, !exists(s.place(name)) && fileAbove(s.top, name) == "":
		return move(s.backup(name), s.place(name))
	case putIn || st.Action == deleteFile:
		return fmt.Errorf("%q has changed since", name)
	}
	return nil
}

// move is a rename that makes the folders on the way.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func removeEmptyParents(top, name string) {
	if fileAbove(top, name) != "" {
		return
	}
	for dir := range parents(name) {
		if os.Remove(filepath.Join(top, dir)) != nil {
			return
		}
	}
}
