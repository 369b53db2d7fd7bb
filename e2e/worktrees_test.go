package e2e

import (
	"os"
	"path/filepath"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestARepositoryThatGitRefusesOrThatIsGone(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	c.Shell("touch new", "isolation", "worktree")
	cause := "bad config"
	if os.Geteuid() == 0 {
		cause = "safe.directory"
		u.Run("chown", "-R", "65534", ".")
	}
	u.Write(".git/config", "[")
	task := c.Shell("touch new")
	WantText(t, u.Try("logs", task.ID).Stderr, "not being recorded", cause)
	c.Refused("/v1/task/create", Body("prompt", "x", "isolation", "worktree"), 400, "invalid_request", cause)
	doctor := u.Try("doctor").Stdout
	WantText(t, doctor, cause)
	WantNoText(t, doctor, "git init")

	sandbox.Must(t, os.RemoveAll(u.Path(".git")))
	u.Refused("no git repository", "prune", "--older-than", "0")
	WantText(t, u.H2C("prune", "--older-than", "0", "--force"), "1 worktree")
	left, _ := filepath.Glob(u.Path("~/.local/share/h2c/worktrees/*/*"))
	Want(t, "what is left", left, nil)
}

func TestARepositoryAtHomeGivesNoPatchOfClaudeCodesOrH2CsState(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("~/.claude/tracked", "PRIVATE\n")
	u.Project = u.Home
	u.Repository()

	c := u.Enable()
	const work = `echo PRIVATE >>"$(git ls-files ':/*tracked')"; echo work >new`
	for _, task := range []api.Task{c.Shell(work, "isolation", "worktree"), c.Shell(work)} {
		Want(t, "changes", ChangedPaths(task), []string{".claude/tracked", "new"})
		WantText(t, c.Patch(task.ID), "+work")
		WantNoText(t, c.Patch(task.ID), "claude", "h2c")
	}
}
