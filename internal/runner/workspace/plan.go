package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
)

// A step is one change that a swap makes to the checkout.
type step struct {
	Action action
	Path   []byte // since JSON would mangle a string that isn't UTF-8
	Stamp  stamp  // of the new file, or the mode of the folder
}

type action string

const (
	addFile     action = "add"
	replaceFile action = "replace"
	deleteFile  action = "delete"
	makeDir     action = "mkdir"
	removeDir   action = "rmdir"
)

// plan turns deltas, whose new files are ready, into steps. A file is deleted
// last unless it is in the way, so that a renamed one is always somewhere.
func (s swap) plan(deltas []delta, dirMode func(name string) fs.FileMode) ([]step, error) {
	written, needed := pathSet{}, pathSet{}
	var writes []step
	for _, d := range deltas {
		if d.Kind == Deleted {
			continue
		}
		written[d.Path+"/"] = true
		for _, dir := range slices.Backward(slices.Collect(parents(d.Path))) {
			if !needed[dir] && !isDir(s.top, dir) {
				writes = append(writes, step{makeDir, []byte(dir), stamp{Mode: dirMode(dir)}})
			}
			needed[dir] = true
		}
		steps, err := s.planWrite(d.Path)
		if err != nil {
			return nil, err
		}
		writes = append(writes, steps...)
	}

	var first, last []step
	for _, d := range deltas {
		deletion := step{Action: deleteFile, Path: []byte(d.Path)}
		switch {
		case d.Kind != Deleted:
		case needed[d.Path] || written.covers(d.Path):
			first = append(first, deletion)
		default:
			last = append(last, deletion)
		}
	}
	return slices.Concat(first, writes, last), nil
}

// planWrite returns the steps that put one file in, where there may be folders by then empty.
func (s swap) planWrite(name string) ([]step, error) {
	write := step{addFile, []byte(name), inspect(s.incoming(""), name).stamp}
	if inspect(s.top, name).exists {
		write.Action = replaceFile
	}
	steps := []step{write}
	if !isDir(s.top, name) {
		return steps, nil
	}
	err := filepath.WalkDir(s.place(name), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		dir, err := filepath.Rel(s.top, path)
		steps = append(steps, step{removeDir, []byte(filepath.ToSlash(dir)), stamp{Mode: info.Mode().Perm()}})
		return err
	})
	slices.Reverse(steps)
	return steps, err
}
