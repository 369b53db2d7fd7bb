//go:build e2e

package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestWorkInWorktreesFromSetUpToPrune(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		withIdentity(u)
		c := enable("--worktree-setup", setUpOnline)
		aWorktreeIsSetUpBeforeItsTask(t, u, c)
		aConflictIsSettledAsItsErrorSays(t, u, c)
		workIsReviewedAndCommittedOnItsBranch(t, u, c)
	})
}

// setUpOnline fails until the file ~/online is there.
const setUpOnline = `test -e ~/online || { echo no; echo network; exit 7; }
	mkdir deps; echo "$H2C_PROJECT_DIR" >deps/from; echo changed >>lock; echo installed`

func aWorktreeIsSetUpBeforeItsTask(t *testing.T, u *User, c *Caller) {
	u.Write(".gitignore", ".env\ndeps/\n")
	u.Write(".worktreeinclude", ".env\n")
	u.Write(".env", "KEY=1\n")
	u.Write("lock", "")
	u.Commit()

	failed := c.Failed(c.Create(Bash("cat .env deps/from >new"), "branch", "deps", "permission_mode", "bypass"), api.FailureSetupFailed)
	WantText(t, Encode(failed), "exited with 7: no network")
	wantNoWorktree(u)
	u.Write("~/online", "")
	task := c.Done(Decode[api.TaskRetryResult](t, c.OK("/v1/task/retry", Body("task_id", failed.ID))).TaskID)
	WantText(t, Encode(c.Events(task.ID)), "installed")
	Want(t, "changes", ChangedPaths(task), []string{"new"})

	done := actOn(c, task.ID, "commit")
	Want(t, "the commit", []any{done.Files, done.Left, u.Git("show", "deps:new")}, []any{[]string{"new"}, []string{}, "KEY=1\n" + u.Project})
	WantText(t, u.H2C("prune", "--older-than", "0"), "1 worktree")
}

func workIsReviewedAndCommittedOnItsBranch(t *testing.T, u *User, c *Caller) {
	u.Git("tag", "v1")
	u.Write("later", "")
	u.Commit()
	first := c.Create(Bash(`echo own >>README.md; git commit -qam own; seq 30000 >long; echo y >new`),
		"branch", "fix/it", "base", "v1", "title", "Fix it", "permission_mode", "bypass")
	c.Done(first)
	whole := wholeDiff(c, first)
	WantText(t, whole, "+own", "+30000", "+y")
	WantNoText(t, whole, "later")
	review := c.Done(c.Create("@@seen +own +30000 whole.diff", "worktree_of", first, "permission_mode", "read_only"))
	Want(t, "what the reviewer sees", *review.Result, "seen=+own,whole.diff")
	file := strings.TrimSpace(u.Run("find", u.Path("~/.local"), "-name", "whole.diff"))
	Want(t, "its file", u.Read(file), whole)

	u.Env["H2C_URL"], u.Env["H2C_KEY"] = c.URL, c.Key
	Want(t, "h2c diff --whole", u.H2C("diff", "--whole", first), whole)
	WantText(t, u.H2C("commit", first), "Committed:", "new", "The branch fix/it is at "+u.Git("rev-parse", "--short=12", "fix/it"))
	Want(t, "the branch", u.Git("log", "--format=%s by %an", "v1..fix/it"), "Fix it by Ada\nown by Ada")
	Want(t, "state", c.Peek(review.ID).Worktree.State, api.WorktreeStateCommitted)

	WantText(t, u.H2C("prune", "--older-than", "0"), "1 worktree")
	Want(t, "the branch after prune", u.Git("show", "fix/it:new"), "y")
}

func aConflictIsSettledAsItsErrorSays(t *testing.T, u *User, c *Caller) {
	task := c.Shell("echo task >README.md", "isolation", "worktree")
	u.Write("README.md", "user\n")
	u.Write("moved", "")
	u.Commit()
	c.Refused(worktreeRoute, Body("task_id", task.ID, "action", "apply"), 409, "apply_conflict", "README.md", "--worktree-of "+task.ID, "git merge main")
	Want(t, "state", c.Peek(task.ID).Worktree.State, api.WorktreeStateOpen)

	c.Shell("git commit -qam work; git merge main; echo both >README.md", "worktree_of", task.ID)
	WantNoText(t, wholeDiff(c, task.ID), "moved")
	applied := Decode[api.TaskWorktreeResult](t, NewAgent(c, "2025-11-25").OK("task_worktree", Object{"task_id": task.ID, "action": "apply"}))
	Want(t, "applied", []any{applied.Files, applied.Worktree.State, u.Read("README.md")}, []any{[]string{"README.md"}, api.WorktreeStateApplied, "both\n"})
	WantText(t, applied.Next, "discard")

	for range 2 {
		Want(t, "state", actOn(c, task.ID, "discard").Worktree.State, api.WorktreeStateDiscarded)
	}
	Want(t, "what is left", []any{u.Exists(task.Worktree.Path), u.Git("branch", "--list", "h2c*"), u.Read("README.md")}, []any{false, "", "both\n"})
	c.Refused(worktreeRoute, Body("task_id", task.ID, "action", "commit"), 409, "conflict", "discarded")
	c.Refused("/v1/task/diff?whole=true&task_id="+task.ID, "", 409, "no_diff", "discarded")
	c.Refused("/v1/task/create", Body("prompt", "x", "sessionId", task.SessionID), 409, "conflict", "discarded")
	WantText(t, u.H2C("prune", "--older-than", "0"), "2 tasks and 0 worktrees")
}

func TestWhoMayBringWorkHome(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"inbox", "hub"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			u := withIdentity(NewStandInUser(t))
			c, run := u.Enable("--permission-modes", "approve"), u.H2C
			if where == "hub" {
				f := NewFleet(t)
				f.Join(u, "laptop")
				c, run = f.Caller, f.Run
			}
			submitter := c.As(Decode[struct{ Key string }](t, run("key", "add", "agent", "--scopes", "read,submit", "--json")).Key)
			for _, field := range []string{"branch", "base"} {
				submitter.Refused("/v1/task/create", Body("prompt", "x", field, "main"), 403, "forbidden", field)
			}
			id := submitter.Create(Bash("seq 30 | xargs touch"), "isolation", "worktree")
			c.Asked(id)
			c.Refused(worktreeRoute, Body("task_id", id, "action", "discard"), 409, "conflict", "still waiting")
			c.AnswerAll(id, "allow")
			for _, action := range []string{"commit", "apply", "discard"} {
				submitter.Refused(worktreeRoute, Body("task_id", id, "action", action), 403, "forbidden")
			}
			WantText(t, wholeDiff(submitter, id), "b/30")

			u.Run("sh", "-c", "mkdir -p .git/hooks; echo 'touch ~/ran' >.git/hooks/post-commit; chmod +x .git/hooks/post-commit")
			c.Refused(worktreeRoute, Body("task_id", id, "action", "commit"), 403, "forbidden", "post-commit")
			u.Run("rm", ".git/hooks/post-commit")
			brief := Decode[api.TaskWorktreeResult](t, NewAgent(c, "2025-11-25").OK("task_worktree", Object{"task_id": id, "action": "commit"}))
			Want(t, "over MCP", []any{len(brief.Files), u.Exists("~/ran")}, []any{20, false})
			WantText(t, brief.Next, "Of 30 files")
		})
	}
}
