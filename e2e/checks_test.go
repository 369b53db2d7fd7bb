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

func TestARetryGainsNoTrust(t *testing.T) {
	onBoth(t, NewStandInUser, func(t *testing.T, u *User, enable enabler) {
		const check = "test -e planted && touch ran"
		u.Write("~/.h2c/config.yaml", "checks:\n  - "+check+"\n")
		c := enable()
		submitter := c.WithScopes("read,submit")
		denied := func(id string) string {
			request := c.Asked(id)
			Want(t, "the request", request.Summary, check)
			c.Answer(request, "deny")
			return c.Failed(id, api.FailureCheckFailed).ID
		}

		id := submitter.Create(Bash("true")+Bash("touch planted"), "check", check)
		c.Answer(c.Asked(id), "allow", "permission_mode", "bypass")
		denied(c.Retry(denied(id)).TaskID)
		Want(t, "the check ran", u.Exists("ran"), false)
	})
}

func TestAHubsRetryRunsNoCheckThatANodeRefused(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t), "laptop")
	id := f.WithScopes("read,submit").Create("x", "check", "touch ran")
	f.Failed(id, api.FailureWorkerError)
	WantText(t, Encode(f.Failed(f.Retry(id).TaskID, api.FailureWorkerError)), "the owner's checks")
	Want(t, "the check ran", u.Exists("ran"), false)
}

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
