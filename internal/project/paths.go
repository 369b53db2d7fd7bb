package project

import (
	"os"
	"path/filepath"
	"strings"
)

// Contains reports whether path, taken from dir, leads to root or below once
// symlinks are followed. The path need not exist; root must be resolved.
func Contains(root, dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	// "link/.." is one place to a program that cleans the path first, and another to the kernel.
	return leadsInto(root, path) && leadsInto(root, filepath.Clean(path))
}

func leadsInto(root, path string) bool {
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			relative, err := filepath.Rel(root, resolved)
			return err == nil && filepath.IsLocal(relative)
		}
		if _, err := os.Lstat(path); err == nil {
			return false // a dangling link, which a write would follow
		}
		parent, last := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if parent == "" || last == ".." {
			return false
		}
		path = parent
	}
}
