package settings

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
)

const (
	lockPatience = 20 * time.Second
	lockRetry    = 5 * time.Millisecond
)

// A Draft is a File that is being edited.
type Draft struct {
	*File
	undoPath   string
	checkpoint *content
}

// An undo record leads from what an edit wrote back to its checkpoint.
type undo struct {
	Written    string // a digest
	Checkpoint content
}

// Edit lets change work on the file at an absolute path, and saves the result if it
// differs. Edits by the h2c processes of one user take turns.
func Edit(h home.Dir, path string, change func(*Draft) error) error {
	lock, err := acquire(h)
	if err != nil {
		return err
	}
	defer lock.Close()

	target, ok := project.Follow(path)
	if !ok {
		return fmt.Errorf("cannot tell where the links in %s lead", path)
	}
	loaded, err := Load(path)
	if err != nil {
		return leftAlone(err)
	}
	draft := &Draft{File: loaded, undoPath: h.Path("settings-" + digest([]byte(target)) + ".undo")}
	if err := change(draft); err != nil {
		return leftAlone(err)
	}
	return draft.save(target, loaded.stored)
}

func leftAlone(err error) error {
	return fmt.Errorf("%w; h2c left the file as it is", err)
}

func acquire(h home.Dir) (*flock.Flock, error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(h.Path("settings.lock"), flock.SetPermissions(home.FileMode))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("waiting for %s: %w", lock.Path(), err)
	}
	return lock, nil
}

// Checkpoint lets the next Edit rewind to the draft as it is now. That restores
// what undoing key by key cannot: a blank file, no file, a string's escapes.
func (d *Draft) Checkpoint() { d.checkpoint = new(d.content()) }

// Rewind goes back to the previous Edit's checkpoint. It does nothing if there
// is none, or if the file has changed since.
func (d *Draft) Rewind() {
	var record undo
	data, err := os.ReadFile(d.undoPath)
	if err != nil || json.Unmarshal(data, &record) != nil || record.Written != digest(d.stored.Data) {
		return
	}
	if earlier, err := parse(d.path, record.Checkpoint); err == nil {
		d.File = earlier
	}
}

func (d *Draft) save(target string, onDisk content) error {
	edited := d.content()
	if edited.Exists != onDisk.Exists || !bytes.Equal(edited.Data, onDisk.Data) {
		if err := write(target, edited); err != nil {
			return fmt.Errorf("cannot save %s: %w", d.path, err)
		}
	}
	if d.checkpoint == nil {
		return os.RemoveAll(d.undoPath)
	}
	record, _ := json.Marshal(undo{Written: digest(edited.Data), Checkpoint: *d.checkpoint})
	return atomicfile.Write(d.undoPath, record, home.FileMode)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:16])
}
