package workspace

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// largeFile is the size from which git's hashing of a file is worth avoiding.
const largeFile = 1 << 20

// A stamp tells whether a file changed, without reading it.
type stamp struct {
	Size     int64
	Modified int64
	Mode     fs.FileMode
}

// A diskFile is what a working tree has at a path.
type diskFile struct {
	stamp
	path       string // from the top, with slashes
	exists     bool   // as something git can hold: a regular file or a symlink
	unreadable bool
}

func inspect(top, name string) diskFile {
	file := diskFile{path: name}
	info, err := os.Lstat(filepath.Join(top, name))
	if errors.Is(err, fs.ErrPermission) {
		file.exists, file.unreadable = true, true
		return file
	}
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 || fileAbove(top, name) != "" {
		return file
	}
	file.exists = true
	file.stamp = stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Mode: info.Mode()}
	file.unreadable = info.Mode().IsRegular() && !canOpen(filepath.Join(top, name))
	return file
}

// inspectAll inspects each name once, in order.
func inspectAll(top string, lists ...[]string) []diskFile {
	var files []diskFile
	for _, name := range sortedSet(lists...) {
		files = append(files, inspect(top, name))
	}
	return files
}

// filesAt yields all that is at or below a name, but for folders. It follows no
// symlink. What it cannot read, the name itself included, comes with an error.
func filesAt(top, name string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		root := filepath.Join(top, name)
		_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() || yield(path.Join(name, filepath.ToSlash(file[len(root):])), err) {
				return nil
			}
			return fs.SkipAll
		})
	}
}

// present returns the names at which there is a file.
func present(top string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !inspect(top, name).exists })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isDir reports whether there is a folder at name, with no symlink on the way.
func isDir(top, name string) bool {
	info, err := os.Lstat(filepath.Join(top, name))
	return err == nil && info.IsDir() && fileAbove(top, name) == ""
}

func canOpen(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) // gone since is not unreadable
	}
	f.Close()
	return true
}

// fileAbove returns the file or symlink that stands where name needs a folder, if any.
func fileAbove(top, name string) string {
	for dir := range parents(name) {
		if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && !info.IsDir() {
			return dir
		}
	}
	return ""
}

// parents yields the folders that lead to a path, innermost first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if !yield(dir) {
				return
			}
		}
	}
}

// copyFile keeps the modification time. From that of an index, git knows which
// entries were written too close to it for their timestamps to be trusted.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// hideFromGit keeps a folder of ours out of any repository that it lies in.
func hideFromGit(dir string) error {
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// A pathSet holds paths as git lists them: a folder ends in a slash.
type pathSet map[string]bool

func setOf(names []string) pathSet {
	set := make(pathSet, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// covers reports whether the set has name, or a folder that it is in.
func (s pathSet) covers(name string) bool {
	for dir := range parents(name) {
		if s[dir+"/"] {
			return true
		}
	}
	return s[name]
}
