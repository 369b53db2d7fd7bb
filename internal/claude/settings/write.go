package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/h2c/h2c/internal/atomicfile"
)

// Settings can hold API keys, so what h2c creates is private.
const (
	newDirMode  fs.FileMode = 0o700
	newFileMode fs.FileMode = 0o600
)

// write gives the file at a resolved path new content, and changes nothing else about it.
func write(path string, c content) error {
	if !c.Exists {
		return os.Remove(path)
	}
	// Opening it also refuses a read-only file, which a rename would not.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return create(path, c.Data)
	}
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return replace(path, c.Data, info)
}

func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), newDirMode); err != nil {
		return err
	}
	return atomicfile.Write(path, data, newFileMode)
}
