package project

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const separator = string(filepath.Separator)

// Contains reports whether path, taken from dir, leads to root or below once symlinks
// and junctions are followed. The path need not exist; root must be resolved.
func Contains(root, dir, path string) bool {
	if runtime.GOOS == "windows" {
		if !anchoredOnWindows(filepath.VolumeName(root), path) {
			return false
		}
		root, _ = Follow(root) // resolving leaves junctions in
	}
	if !filepath.IsAbs(path) {
		path = dir + separator + path
	}
	leadsIn := func(path string) bool {
		end, ok := Follow(path)
		relative, err := filepath.Rel(root, end)
		return ok && err == nil && filepath.IsLocal(relative)
	}
	// "link/.." is one place to a program that cleans the path first, and another to the kernel.
	return leadsIn(path) && leadsIn(filepath.Clean(path))
}

// anchoredOnWindows reports whether a path is plainly relative, or absolute on the given volume.
// Windows calls `\x` and `C:x` relative but does not take them from the working directory,
// Git Bash reads `/c/x` as `C:\x`, and programs differ on what `.. ` or `...` means.
func anchoredOnWindows(volume, path string) bool {
	path, top := strings.ReplaceAll(path, "/", `\`), volume+`\`
	if len(path) >= len(top) && strings.EqualFold(path[:len(top)], top) {
		path = strings.TrimLeft(path[len(top):], `\`)
	}
	for name := range strings.SplitSeq(path, `\`) {
		if name != "" && name != "." && name != ".." && strings.Trim(name, ". ") == "" {
			return false
		}
	}
	hasDrive := len(path) >= 2 && path[1] == ':'
	return !hasDrive && !strings.HasPrefix(path, `\`)
}

// Follow returns where an absolute path leads, if that can be told. Unlike
// filepath.EvalSymlinks it follows junctions, and goes on past what does not exist.
func Follow(path string) (end string, ok bool) {
	const maxLinks, maxName = 255, 255
	at, rest := splitTop(path)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		next := filepath.Join(at, name)
		target, err := os.Readlink(next)
		switch {
		case errors.Is(err, syscall.ENAMETOOLONG) && len(name) <= maxName:
			return "", false // links can lead deeper than a path can
		case err != nil:
			at = next
			continue
		case links == maxLinks, strings.HasPrefix(next, "/proc/"): // there, a link depends on who follows it
			return "", false
		case filepath.VolumeName(target) != "":
			at, target = splitTop(target)
		case os.IsPathSeparator(target[0]):
			at, _ = splitTop(at)
		}
		links, rest = links+1, target+separator+rest
	}
	return at, true
}

// splitTop splits an absolute path into the top of its volume and the rest.
func splitTop(path string) (top, rest string) {
	volume := filepath.VolumeName(path)
	return volume + separator, filepath.FromSlash(path[len(volume):])
}
