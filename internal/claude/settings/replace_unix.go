//go:build unix

package settings

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/h2c/h2c/internal/atomicfile"
)

// replace is atomic, except where a new file cannot stand in for the old: one
// with hard links, one that we could not give back to its owner, a mount point.
func replace(path string, data []byte, old fs.FileInfo) error {
	stat := old.Sys().(*syscall.Stat_t)
	user := os.Geteuid()
	if stat.Nlink > 1 || (user != 0 && user != int(stat.Uid)) {
		return overwrite(path, data)
	}
	err := atomicfile.Write(path, data, old.Mode().Perm())
	if errors.Is(err, syscall.EBUSY) {
		return overwrite(path, data)
	}
	if err != nil {
		return err
	}
	// Only root may pick a group that it is not in. The content is saved either way.
	if err := os.Chown(path, int(stat.Uid), int(stat.Gid)); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// overwrite truncates last, so that the file is never empty.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}
