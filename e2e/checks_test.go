package e2e

import (
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestACheckIsStoppedWithItsTaskOrForAMessage(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	checking := func(id string) string {
		c.Seen(id, "runs its check", func(task api.Task) bool { return task.Activity == "Running the check" })
		return id
	}
	id := checking(c.Create("x", "check", "setsid sleep 4321 & sleep 4321"))
	c.Cancel(id)
	Want(t, "exit code", c.Failed(id, api.FailureCancelled).Check.ExitCode, -1)
	WantNoText(t, Encode(u.Processes()), "4321")

	id = checking(c.Create("x", "check", "test -e fixed || sleep 4321", "check_retries", 0, "permission_mode", "bypass"))
	c.Say(id, Bash("touch fixed"), "interrupt", true)
	Want(t, "exit code", c.Done(id).Check.ExitCode, 0)
}
