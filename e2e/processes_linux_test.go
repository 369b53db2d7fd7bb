package e2e

import (
	"syscall"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestNoProcessOutlivesItsTask(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	wantNoneLeft := func(after string) {
		t.Helper()
		Want(t, "left after "+after, u.Running("sleep 60"), nil)
	}
	start := func() string {
		id := c.Create(Bash("setsid sleep 601 >/dev/null 2>&1 & exec sleep 602"), "permission_mode", "bypass")
		sandbox.Eventually(t, "the commands run", func() bool { return len(u.Running("sleep 60")) == 2 })
		return id
	}

	c.Shell("nohup sleep 603 >/dev/null 2>&1 &")
	wantNoneLeft("it is done")

	id := start()
	c.Cancel(id)
	c.Failed(id, "cancelled")
	wantNoneLeft("a cancel")

	start()
	u.H2C("disable")
	wantNoneLeft("disable")

	c = u.Enable("--warm", "0")
	id = start()
	sandbox.Must(t, syscall.Kill(u.Workers()[0], syscall.SIGKILL))
	WantText(t, *c.Failed(id, "worker_error").Result, "kill")
	WantOneEnding(t, c.Events(id))
	wantNoneLeft("kill -9 of the worker")

	start()
	c.Kill()
	u.AwaitNoProcess()
}
