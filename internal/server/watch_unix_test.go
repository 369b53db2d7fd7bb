//go:build unix

package server

import (
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAWatchNoticesEachLoss(t *testing.T) {
	for _, loss := range []string{
		`rm -r ~/state`, `rm ~/state/tasks.db`, `rm ~/state/socket`,
		`cd ~/state && cp tasks.db copy && mv copy tasks.db`, `rmdir "$PWD" && mkdir "$PWD"`,
	} {
		s := sandbox.New(t)
		s.Write("~/state/socket", "")
		tasks, err := store.Open(s.Path("~/state/tasks.db"))
		sandbox.Must(t, err)
		t.Cleanup(func() { tasks.Close() })
		w, err := newWatch(project.Project{Dir: s.Project}, tasks, s.Path("~/state/socket"))
		sandbox.Must(t, err)
		t.Cleanup(w.close)
		sandbox.Must(t, w.look())

		s.Run("sh", "-c", loss)
		if err := w.look(); err == nil || !strings.Contains(err.Error(), "was deleted, moved or replaced") {
			t.Errorf("after %s: %v", loss, err)
		}
	}
}
