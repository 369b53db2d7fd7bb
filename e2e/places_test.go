package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestTheDiffIsWhatTheTaskChangedAndNothingOfTheUsersIsTouched(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	u.Write("staged.txt", "mine\n")
	u.Git("add", "staged.txt")
	u.Write("README.md", "one\ntwo\nthree\nmine\n")
	u.Write("untracked.txt", "mine\n")
	u.Run("cp", "-R", u.Project, u.Path("~/before"))
	theirs := func() string { return u.Read(".git/index") + u.Git("for-each-ref") + u.Git("stash", "list") }
	before := theirs()

	c := u.Enable()
	task := c.Shell(`echo task >> README.md; printf '\0\1\377' > new.bin; rm untracked.txt`)
	Want(t, "changes", *task.Changes, api.Changes{FilesChanged: 3, Additions: 1, Deletions: 1, Shared: true, Files: []api.FileChange{
		{Path: "README.md", Change: "modified", Additions: 1},
		{Path: "new.bin", Change: "added", Binary: true},
		{Path: "untracked.txt", Change: "deleted", Deletions: 1},
	}})
	Want(t, "refs and stash", strings.SplitAfter(theirs(), "refs/")[1:], strings.SplitAfter(before, "refs/")[1:])
	Want(t, "staged", u.Git("diff", "--cached", "--name-only"), "staged.txt")

	u.Write("later.txt", "after the task\n")
	u.Write("~/task.patch", u.H2C("diff", task.ID))
	u.Git("-C", u.Path("~/before"), "apply", u.Path("~/task.patch"))
	Want(t, "the patched copy", []string{u.Read("~/before/README.md"), u.Read("~/before/new.bin")}, []string{u.Read("README.md"), "\x00\x01\xff"})
	Want(t, "later work is in the patch", u.Exists("~/before/later.txt"), false)
}

func TestAWorktreeIsPrunedOnceItsWorkIsHome(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	c := u.Enable()
	task := c.Shell("cp README.md copy.txt", "isolation", "worktree")
	followUp := c.Shell("echo task > README.md", "sessionId", task.SessionID)
	Want(t, "the follow-up's place", []any{followUp.Branch, followUp.Changes.FilesChanged, followUp.Changes.Shared}, []any{task.Branch, int64(1), false})
	Want(t, "the checkout", u.Git("status", "--porcelain"), "")
	c.Done(c.Create("no worktree"))
	WantText(t, u.H2C("prune"), "Removed 0 tasks")
	u.Refused("copy.txt", "prune", "--older-than", "0", "--dry-run")

	u.H2C("disable")
	c = u.Enable("--retention", "1ms")
	sandbox.Eventually(t, "retention has kept it", func() bool {
		logs, _ := filepath.Glob(u.Path("~/.h2c/projects/*/inbox.log"))
		return strings.Contains(u.Read(logs[0]), "kept=1")
	})
	Want(t, "the tasks that retention has left", len(c.List("").Tasks), 2)
	u.H2C("disable")

	WantText(t, u.H2C("apply", task.ID), "README.md", "copy.txt")
	Want(t, "files", []string{u.Read("copy.txt"), u.Read("README.md")}, []string{"one\ntwo\nthree\n", "task\n"})
	WantText(t, u.H2C("prune", "--older-than", "0", "--dry-run"), "Would remove 2 tasks and 1 worktree")
	WantText(t, u.H2C("prune", "--older-than", "0"), "Removed 2 tasks and 1 worktree")
	wantNoWorktree(u)
}
