//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAChainWaitsFailsAndIsRetriedAsAWhole(t *testing.T) {
	onBoth(t, NewStandInUser, func(t *testing.T, u *User, enable enabler) {
		u.Repository()
		c := enable()
		gate, open := u.Gate()
		implement := c.Create(Bash(gate+"; echo work > file"), "isolation", "worktree", "permission_mode", "bypass", "check", "test -e ~/mended", "check_retries", 0)
		review := c.Create(Bash("cp file seen"), "worktree_of", implement, "after", []string{implement}, "permission_mode", "bypass")
		last := c.Create("x", "after", []string{review})
		Want(t, "blocked by", c.Peek(review).BlockedBy, []string{implement})
		submitter := c.WithScopes("read,submit")
		submitter.Refused("/v1/task/create", Body("prompt", "x", "worktree_of", implement), 403, "forbidden", implement)
		open()
		c.Failed(last, api.FailureDependencyFailed)
		submitter.Refused("/v1/task/retry", Body("task_id", implement), 403, "forbidden")

		u.Write("~/mended", "")
		retry := c.Retry(implement)
		c.Done(retry.Dependents[1])
		first, second := c.Done(retry.TaskID), c.Done(retry.Dependents[0])
		Want(t, "the worktree, and a new conversation", []any{second.Worktree, second.SessionID != first.SessionID}, []any{c.Peek(implement).Worktree, true})
		WantText(t, c.Patch(second.ID), "+work")
	})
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

func TestUsageSoFarOutlivesAKill(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("notes.txt", "x")
	c := u.Enable("--warm", "0")
	session := c.Done(c.Create("an earlier task")).SessionID
	id := c.Create(u.Reads("notes.txt")+Bash("touch x"), "sessionId", session)
	sandbox.Eventually(t, "two calls are counted", func() bool {
		usage := c.Peek(id).Usage
		return usage != nil && usage.TotalCostUSD > 0.01
	})
	c.Kill()
	usage := u.Enable().Failed(id, "interrupted").Usage
	Want(t, "usage", fmt.Sprintf("%d %d %.4f", usage.InputTokens, usage.OutputTokens, usage.TotalCostUSD), "2000 200 0.0120")
}
