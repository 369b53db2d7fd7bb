package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// A swap changes files in a working tree by renames alone, so that it can be
// taken back. Git's own checkout stops half way on a full disk or a locked file.
type swap struct {
	top     string
	dir     string // inside the working tree, to be on the same disk
	undos   []func() error
	vacated []string
}

func newSwap(top string) (*swap, error) {
	dir, err := os.MkdirTemp(top, ".h2c-apply-")
	if err != nil {
		return nil, err
	}
	s := &swap{top: top, dir: dir}
	if err := hideFromGit(dir); err != nil {
		return nil, s.undo(err)
	}
	return s, nil
}

// incoming is the folder from which exchange takes the new files.
func (s *swap) incoming() string {
	return filepath.Join(s.dir, "new")
}

// exchange deletes first, since a file may give way to a folder or the reverse.
func (s *swap) exchange(deltas []delta) error {
	for _, d := range deltas {
		if d.Kind != Deleted {
			continue
		}
		if err := s.takeOut(d.Path); err != nil {
			return err
		}
		s.vacated = append(s.vacated, d.Path)
	}
	for _, d := range deltas {
		if d.Kind == Deleted {
			continue
		}
		if err := s.putIn(d.Path); err != nil {
			return err
		}
	}
	return nil
}

func (s *swap) takeOut(name string) error {
	return s.rename(filepath.Join(s.top, name), filepath.Join(s.dir, "old-"+strconv.Itoa(len(s.undos))))
}

func (s *swap) putIn(name string) error {
	for _, parent := range slices.Backward(slices.Collect(parents(name))) {
		dir := filepath.Join(s.top, parent)
		if err := os.Mkdir(dir, 0o777); err == nil {
			s.undos = append(s.undos, func() error { return os.Remove(dir) })
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := s.takeOut(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.rename(filepath.Join(s.incoming(), name), filepath.Join(s.top, name))
}

func (s *swap) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	s.undos = append(s.undos, func() error { return os.Rename(to, from) })
	return nil
}

// undo puts everything back, and returns the error that made that necessary.
func (s *swap) undo(cause error) error {
	var failures []error
	for _, undo := range slices.Backward(s.undos) {
		failures = append(failures, undo())
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("%w; the files that could not be put back are in %s: %w", cause, s.dir, err)
	}
	os.RemoveAll(s.dir)
	return cause
}

// finish drops the old files, and the folders that are empty without them.
func (s *swap) finish() {
	os.RemoveAll(s.dir)
	for _, name := range s.vacated {
		if fileAbove(s.top, name) != "" {
			continue
		}
		for dir := range parents(name) {
			if os.Remove(filepath.Join(s.top, dir)) != nil {
				break
			}
		}
	}
}
