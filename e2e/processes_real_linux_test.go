//go:build e2e

package e2e

import (
	"os"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// stubborn starts three sleeps: one under nohup, one in a session of its own that ignores SIGTERM, and one in front.
const stubborn = `nohup sleep 601 >/dev/null 2>&1 & setsid sh -c 'trap "" TERM; exec sleep 602' >/dev/null 2>&1 & touch began; tail -f began`

func TestNoStubbornProcessOutlivesItsTask(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(u *User, c *Caller, id string){
		"cancel":  func(_ *User, c *Caller, id string) { c.Cancel(id); c.Failed(id, "cancelled") },
		"timeout": func(_ *User, c *Caller, id string) { c.Failed(id, "timeout") },
		"disable": func(u *User, _ *Caller, _ string) { u.H2C("disable") },
		"kill -9": func(u *User, c *Caller, _ string) {
			c.Kill()
			sandbox.Eventually(u.T, "all are gone", func() bool { return len(u.Processes()) == 0 })
		},
		"kill -9 of the worker": func(u *User, c *Caller, id string) {
			for _, pid := range u.Workers() {
				process, _ := os.FindProcess(pid)
				_ = process.Kill()
			}
			WantText(u.T, *c.Failed(id, "worker_error").Result, "kill")
			WantOneEnding(u.T, c.Events(id))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := NewUser(t)
			c := u.Enable()
			timeout := map[bool]int{true: 8, false: 600}[name == "timeout"]
			id := c.Create(Bash(stubborn), "permission_mode", "bypass", "timeout_seconds", timeout)
			sandbox.Eventually(t, "the commands run", func() bool { return len(u.Running("sleep 60", "tail -f")) == 3 })
			end(u, c, id)
			Want(t, "left", u.Running("sleep 60", "tail -f"), nil)
		})
	}
}

func TestNothingWorksOnAfterDone(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Enable().Shell("nohup sleep 603 >/dev/null 2>&1 &")
	Want(t, "left", u.Running("sleep 603"), nil)
}

func TestAWorkerThatNeverExitsIsReaped(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable("--warm", "0")
	c.Done(c.Create("@@linger"))
	sandbox.Eventually(t, "only the inbox is left", func() bool { return len(u.Processes()) == 1 })
}
