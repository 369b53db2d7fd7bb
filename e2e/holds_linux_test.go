//go:build e2e

package e2e

import (
	"syscall"
	"testing"
	"time"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestTimeInWhichEverythingIsStoppedFailsNoTask(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable("--stall-timeout", "3s", "--queue-ttl", "5s")
	running := c.Speaking(c.Create("@@say 10 100 word", "timeout_seconds", 5)).ID
	queued := c.Create("hello")
	signal := func(signal syscall.Signal) {
		for pid := range u.Processes() {
			_ = syscall.Kill(pid, signal) // it may have just gone
		}
	}
	signal(syscall.SIGSTOP)
	time.Sleep(5 * time.Second) // the machine's sleep
	signal(syscall.SIGCONT)
	c.Done(running)
	c.Done(queued)
}
