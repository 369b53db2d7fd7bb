package e2e

import (
	"path/filepath"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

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

func wantNoWorktree(u *User) {
	u.T.Helper()
	left, _ := filepath.Glob(u.Path("~/.local/share/h2c/worktrees/*/*"))
	Want(u.T, "what is left", []any{left, u.Git("branch")}, []any{[]string(nil), "* main"})
}

func TestASetUpThatIsCancelledOrKilledLeavesNothing(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	u.Write("~/.h2c/config.yaml", "worktree_setup: 'test ! -e made && touch made && if mkdir ~/began; then sleep 600; fi'\n")
	c := u.Enable()
	settingUp := func() string {
		u.Run("rm", "-rf", u.Path("~/began"))
		id := c.Create("x", "branch", "fix")
		sandbox.Eventually(t, "the set-up runs", func() bool { return u.Exists("~/began") })
		return id
	}
	c.Cancel(settingUp())
	wantNoWorktree(u)

	id := settingUp()
	c.Kill()
	Want(t, "its branch", u.Enable().Done(id).Branch, "fix")
}

func TestABranchOrABaseThatCannotWorkIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	u := withIdentity(NewStandInUser(t))
	c := u.Enable()
	blocker := c.Create("@@hang")
	first := c.Create(Bash("touch one; git add one; git commit -qm one"), "branch", "fix/one", "after", []string{blocker}, "permission_mode", "bypass")
	for _, refused := range [][3]string{
		{"branch", "main", "already exists"}, {"branch", "a b", "not a name"}, {"branch", "fix/one", first}, {"branch", "fix", first},
		{"base", "missing", "no branch or tag"}, {"base", "fix/one", "no branch or tag"},
	} {
		c.Refused("/v1/task/create", Body("prompt", "x", refused[0], refused[1]), 400, "invalid_request", refused[2])
	}
	c.Create("x", "base", "fix/one", "after", []string{first})

	u.Git("branch", "fix/one") // the user is quicker
	c.Say(blocker, "stop", "interrupt", true)
	WantText(t, Encode(c.Failed(first, api.FailureSetupFailed)), "already exists")
	Want(t, "branches", u.Git("branch", "--format=%(refname:short)"), "fix/one\nmain")
}
