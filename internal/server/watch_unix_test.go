//go:build unix

package server

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// newWatched watches a project, a database and a socket of its own.
func newWatched(t *testing.T) (*watch, *sandbox.Sandbox) {
	s := sandbox.New(t)
	s.Write("~/state/socket", "")
	tasks, err := store.Open(s.Path("~/state/tasks.db"))
	sandbox.Must(t, err)
	t.Cleanup(func() { tasks.Close() })
	w, err := newWatch(project.Project{Dir: s.Project}, tasks, s.Path("~/state/socket"))
	sandbox.Must(t, err)
	t.Cleanup(w.close)
	return w, s
}

func TestAWatchNoticesEachLoss(t *testing.T) {
	replace := func(path string) error {
		return errors.Join(os.WriteFile(path+".new", nil, 0o600), os.Rename(path+".new", path))
	}
	remake := func(path string) error { return errors.Join(os.Remove(path), os.Mkdir(path, 0o700)) }
	for i, loss := range []struct {
		path string
		lose func(path string) error
	}{{"~/state", os.RemoveAll}, {"~/state/tasks.db", os.Remove}, {"~/state/socket", os.Remove}, {"~/state/tasks.db", replace}, {"", remake}} {
		w, s := newWatched(t)
		sandbox.Must(t, w.look())
		sandbox.Must(t, loss.lose(s.Path(loss.path)))
		if err := w.look(); err == nil || !strings.Contains(err.Error(), "was deleted, moved or replaced") {
			t.Errorf("after loss %d, of %s: %v", i, loss.path, err)
		}
	}
}

func TestAnInboxThatHasLostNothingEndsWithItsLifetime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, began := &daemon{lifetime: newLifetime(new(fakeWork), false)}, time.Now()
		d.watch, _ = newWatched(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err, took := d.awaitEnd(ctx), time.Since(began); err != nil || took.Truncate(time.Second) != idleGrace {
			t.Errorf("it ended after %v, with %v", took, err)
		}
	})
}
