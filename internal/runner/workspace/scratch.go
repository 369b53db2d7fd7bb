package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A scratch is a git with a folder of our own, in which it keeps its indexes.
type scratch struct {
	git
	folder string
}

// scratch returns one that reads the repository's objects, but writes new ones to its folder too.
func (r *Repo) scratch(folder string) scratch {
	// Quoted, because a path may hold the list's separator.
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(r.commonDir, "objects")) + `"`
	g := r.git().withEnv("GIT_OBJECT_DIRECTORY="+filepath.Join(folder, "objects"), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted)
	return scratch{g.withConfig("core.looseCompression=0"), folder}
}

// create makes the folder, in place of what a killed h2c left there.
func (s scratch) create() error {
	if err := os.RemoveAll(s.folder); err != nil {
		return err
	}
	if err := os.MkdirAll(s.path("objects"), 0o700); err != nil {
		return err
	}
	return hideFromGit(s.folder)
}

func (s scratch) remove() { os.RemoveAll(s.folder) }

func (s scratch) path(name string) string { return filepath.Join(s.folder, name) }

func (s scratch) index(name string) index { return s.withIndex(s.path(name)) }

// copyIndex starts an index from another. A new repository has none, which git takes for an empty one.
func (s scratch) copyIndex(from, name string) (index, error) {
	err := copyFile(from, s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s.index(name), err
}
