package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	// preparedFile is in git's record of a worktree. Each entry is a stamp, a tab, a sum, a tab, a path and a NUL.
	preparedFile = "h2c-prepared"
	// modulesFolder stands for the place in that record where git submodule keeps its repositories.
	modulesFolder = ".git/modules"
)

// prepared is what Prepare left in a worktree. Its zero value has nothing.
type prepared struct {
	top, record string
	files       map[string]mark
}

// A mark tells whether a file is still the same. With a sum it is, even if it has been written again.
type mark struct{ stamp, sum string }

// notePrepared records some files and folders of a worktree as they are now, also those that are missing.
func notePrepared(w Worktree, record string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	p := prepared{top: w.Path, record: record}
	var entries strings.Builder
	for _, name := range names {
		top, inside := p.locate(name)
		for file := range filesAt(top, inside) {
			var sum string
			if file == inside { // a folder may be too large to read
				sum = sumOf(top, file)
			}
			fmt.Fprintf(&entries, "%s\t%s\t%s\x00", stampOf(top, file), sum, strings.TrimSuffix(name, inside)+file)
		}
	}
	return os.WriteFile(filepath.Join(record, preparedFile), []byte(entries.String()), 0o600)
}

func loadPrepared(w Worktree, record string) prepared {
	p := prepared{top: w.Path, record: record, files: map[string]mark{}}
	for entry := range strings.SplitSeq(readRecordFile(record, preparedFile), "\x00") {
		if fields := strings.SplitN(entry, "\t", 3); len(fields) == 3 {
			p.files[fields[2]] = mark{fields[0], fields[1]}
		}
	}
	return p
}

// locate returns the folder that a name is in, and its name there.
func (p prepared) locate(name string) (top, inside string) {
	if inside, inRecord := strings.CutPrefix(name, ".git/"); inRecord {
		return p.record, inside
	}
	return p.top, name
}

// hasFile reports whether a file is as it was prepared.
func (p prepared) hasFile(name string) bool {
	was, known := p.files[name]
	top, inside := p.locate(name)
	_, inGit, _ := strings.Cut("/"+name, "/.git/")
	switch {
	case !known:
		return false
	case path.Base(inGit) == "index": // git status rewrites a submodule's
		return true
	case strings.Contains("/"+inGit, "/objects/"): // named by its content, and touched by any clone that shares the file
		return true
	}
	return was.stamp == stampOf(top, inside) || was.sum != "" && was.sum == sumOf(top, inside)
}

// has reports whether there is nothing in a file or folder but what was prepared.
func (p prepared) has(name string) bool {
	top, inside := p.locate(name)
	for file, err := range filesAt(top, inside) {
		if err != nil || !p.hasFile(strings.TrimSuffix(name, inside)+file) {
			return false
		}
	}
	return true
}

// isOriginal reports whether a checkout has a file just as the worktree got it.
func (p prepared) isOriginal(checkout, name string) bool {
	was := p.files[name].sum
	return was != "" && was == sumOf(checkout, name)
}

func stampOf(top, name string) string {
	info, err := os.Lstat(filepath.Join(top, name))
	if err != nil {
		return "none"
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
}

// sumOf stands for what git would store of a file. A large or unreadable one has none.
func sumOf(top, name string) string {
	file := inspect(top, name)
	if !file.exists || !file.Mode.IsRegular() || file.Size > 16*largeFile {
		return ""
	}
	content, err := os.ReadFile(filepath.Join(top, name))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x %o", sha256.Sum256(content), uint32(file.Mode&0o100))
}
