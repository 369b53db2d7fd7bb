package e2e

import (
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

const worktreeRoute = "/v1/task/worktree"

// withIdentity makes the project a repository in which the user can commit.
func withIdentity(u *User) *User {
	u.Write("~/.gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[maintenance]\nauto = false\n")
	return u.Repository()
}

func actOn(c *Caller, id, action string) api.TaskWorktreeResult {
	c.T.Helper()
	return Decode[api.TaskWorktreeResult](c.T, c.OK(worktreeRoute, Body("task_id", id, "action", action)))
}

func wholeDiff(c *Caller, id string) string {
	c.T.Helper()
	return Decode[api.TaskDiffResult](c.T, c.OK("/v1/task/diff?whole=true&task_id="+id, "")).Patch
}

func TestACallerBringsAWorktreesWorkHome(t *testing.T) {
	onBoth(t, NewStandInUser, func(t *testing.T, u *User, enable enabler) {
		withIdentity(u)
		u.Write(".worktreeinclude", ".env\n")
		u.Write(".gitignore", ".env\n")
		u.Write(".env", "KEY=1\n")
		c := enable()
		task := c.Shell("tee $(seq 30) <.env", "branch", "fix")
		WantText(t, wholeDiff(c, task.ID), "b/30", "+KEY=1")

		applied := Decode[api.TaskWorktreeResult](t, NewAgent(c, "2025-11-25").OK("task_worktree", Object{"task_id": task.ID, "action": "apply"}))
		Want(t, "applied", []any{len(applied.Files), c.Peek(task.ID).Worktree.State, u.Read("30")}, []any{20, api.WorktreeStateApplied, "KEY=1\n"})
		WantText(t, applied.Next, "Of 30 files", "discard")

		actOn(c, task.ID, "discard")
		Want(t, "its folder is there", u.Exists(task.Worktree.Path), false)
		c.Refused(worktreeRoute, Body("task_id", task.ID, "action", "commit"), 409, "conflict", "discarded")
	})
}

func TestTheOwnerBringsWorkHomeWithoutAnInbox(t *testing.T) {
	t.Parallel()
	u := withIdentity(NewStandInUser(t))
	u.Run("sh", "-c", "mkdir -p .git/hooks; echo 'echo lint says no; test -e ~/pass' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit")
	c := u.Enable()
	task, plain := c.Shell("echo work >new; git init -q nested", "branch", "fix"), c.Done(c.Create("x"))
	c.Refused(worktreeRoute, Body("task_id", task.ID, "action", "commit"), 409, "conflict", "lint says no")
	u.Env["H2C_KEY"] = Decode[struct{ Key string }](t, u.H2C("key", "add", "agent", "--json")).Key
	WantText(t, u.H2C("diff", "--whole", task.ID), "+work")
	u.Refused("approve", "discard", task.ID)
	delete(u.Env, "H2C_KEY")
	u.H2C("disable")

	u.Refused("has no worktree", "commit", plain.ID)
	u.Write("~/pass", "")
	WantText(t, u.H2C("commit", task.ID, "-m", "Add it"), "Committed:", "new", "The branch fix is at "+u.Git("rev-parse", "--short=12", "fix"))
	Want(t, "the branch", u.Git("log", "--format=%s", "main..fix"), "Add it")
	WantText(t, u.H2C("apply", task.ID), "new", "Left in the worktree", "nested/")
	WantText(t, u.H2C("discard", task.ID), "kept its branch")
	WantText(t, u.H2C("prune", "--older-than", "0"), "2 tasks and 0 worktrees") // so it was recorded as discarded
}
