package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func awaitReason(t *testing.T, c *Caller, id, words string) {
	t.Helper()
	sandbox.Eventually(t, id+" waits for: "+words, func() bool { return strings.Contains(c.Peek(id).BlockedReason, words) })
}

func TestNoTaskFailsForAClaudeThatCannotRun(t *testing.T) {
	onBoth(t, NewStandInUser, func(t *testing.T, u *User, enable enabler) {
		u.Repository()
		u.Env["H2C_CLAUDE"] = u.Path("~/claude")
		c := enable()
		WantText(t, u.Status().Paused, "H2C_CLAUDE")
		first, unwanted, last := c.Create("one", "isolation", "worktree"), c.Create("two"), c.Create("three")
		awaitReason(t, c, last, "cannot find Claude Code")
		c.Cancel(unwanted)
		Want(t, "status", c.Peek(first).Status, api.StatusQueued)
		u.WrapClaude(`exec claude "$@"`)
		c.Done(first)
		c.Done(last)
	})
}

func TestAnOldOrBrokenClaudeIsNamedAndWaitedOut(t *testing.T) {
	t.Parallel()
	for words, script := range map[string]string{
		"claude update": `[ "$1" = --version ] && echo 2.1.99`,
		"no-such-node":  `exec no-such-node "$@"`,
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			u := NewStandInUser(t)
			u.Repository().WrapClaude(script)
			c := u.Enable()
			id := c.Create("hello", "isolation", "worktree")
			awaitReason(t, c, id, words)
			u.Refused(strings.Replace(words, "no-such-node", "--version", 1), "doctor")
			u.WrapClaude(`exec claude "$@"`)
			c.Done(id)
		})
	}
}
