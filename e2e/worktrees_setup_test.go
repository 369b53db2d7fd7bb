package e2e

import (
	"path/filepath"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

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
