//go:build e2e

package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// whoRuns runs a task and returns its worker's pid, with its session.
func whoRuns(c *Caller, fields ...any) (pid int, session string) {
	c.T.Helper()
	task := c.Shell("echo pid=$PPID", fields...)
	_, number, _ := strings.Cut(*task.Result, "pid=")
	pid, err := strconv.Atoi(strings.TrimSpace(number))
	sandbox.Must(c.T, err)
	return pid, task.SessionID
}

func TestASpareTakesATaskAndThenOnlyItsFollowUps(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	spare := u.Spare()
	first, session := whoRuns(c)
	Want(t, "the first task's worker", first, spare)

	next := u.Spare(spare)
	again, _ := whoRuns(c, "sessionId", session)
	Want(t, "the follow-up's worker", again, spare)
	second, _ := whoRuns(c)
	Want(t, "the second task's worker", second, next)
	Want(t, "what a new conversation has seen", *c.Done(c.Create("@@turns")).Result, "turns=0")

	// Other limits need another process, which must find the whole conversation.
	limited := c.Done(c.Create("@@turns", "sessionId", session, "max_turns", 5))
	Want(t, "turns", *limited.Result, "turns=2")
	Want(t, "the old process is still there", slices.Contains(u.Workers(), spare), false)
}
