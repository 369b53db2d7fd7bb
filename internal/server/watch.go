package server

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
)

// A watch notices when an inbox's project or its own files leave their place. It would
// then work where nobody expects it, and store what nobody can find.
type watch struct {
	project project.Project
	store   *store.Store
	dir     *os.File // open, so that no other directory gets its inode
	files   map[string]fs.FileInfo
}

// newWatch watches the project's directory, its database, and other files that this process holds open.
func newWatch(p project.Project, tasks *store.Store, others ...string) (*watch, error) {
	dir, err := os.Open(p.Dir)
	if err != nil {
		return nil, err
	}
	w := &watch{project: p, store: tasks, dir: dir, files: map[string]fs.FileInfo{}}
	for _, path := range append(others, p.Dir) {
		info, err := os.Lstat(path)
		if err != nil {
			return nil, errors.Join(err, dir.Close())
		}
		if os.SameFile(info, info) { // Windows identifies a file only when it is first compared, if at all
			w.files[path] = info
		}
	}
	return w, nil
}

func (w *watch) close() { w.dir.Close() }

// look returns what has gone. It takes no passing failure, as of a network disk, for a loss.
func (w *watch) look() error {
	if err := w.store.Check(); err != nil {
		return err
	}
	for path, then := range w.files {
		now, err := os.Lstat(path)
		if os.IsNotExist(err) || errors.Is(err, syscall.ENOTDIR) || err == nil && !os.SameFile(then, now) {
			return fmt.Errorf("%s was deleted, moved or replaced", path)
		}
	}
	if w.project.Gone() {
		return fmt.Errorf("%s was moved", w.project.Dir)
	}
	return nil
}
