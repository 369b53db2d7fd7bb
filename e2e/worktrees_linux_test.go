package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAnApplyIsAllOrNothingWhateverStopsIt(t *testing.T) {
	t.Parallel()
	const files = 500
	u := NewStandInUser(t).Repository()
	for i := range files {
		u.Write(fmt.Sprintf("old/%03d", i), fmt.Sprintln("file", i))
	}
	u.Commit()
	task := u.Enable().Shell("git mv old new", "isolation", "worktree")

	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		u.Run("sh", "-c", "git checkout -q .; git clean -qfd; echo mine >>old/000")
		signalWhen(u, u.H2CCommand("apply", task.ID), signal, func() {
			sandbox.Eventually(t, "files are being put in", func() bool { return u.Exists("new") })
		})
		dir := map[bool]string{true: "new", false: "old"}[u.Exists("new")]
		entries, err := os.ReadDir(u.Path(dir))
		sandbox.Must(t, err)
		Want(t, "the checkout after "+signal.String(),
			[]any{strings.Fields(u.Run("sh", "-c", "LC_ALL=C ls -A")), len(entries), u.Read(dir + "/000")},
			[]any{[]string{".git", "README.md", dir}, files, "file 0\nmine\n"})
	}
}

// gitThatStalls makes the next git that is given this argument wait, until the returned function lets it go on.
func gitThatStalls(u *User, argument string) (stalled func(), release func()) {
	installed := strings.TrimSpace(u.Run("sh", "-c", "command -v git"))
	u.Write("~/bin/git", fmt.Sprintf(`#!/bin/sh
case " $* " in *" %s "*) if mkdir ~/stalled 2>/dev/null; then while [ -d ~/bin ] && [ ! -e ~/released ]; do sleep 0.01; done; fi;; esac
exec %s "$@"`, argument, installed))
	u.Run("chmod", "+x", u.Path("~/bin/git"))
	u.Env["PATH"] = u.Path("~/bin") + ":" + u.Env["PATH"]
	release = func() { u.Write("~/released", "") }
	u.T.Cleanup(release)
	return func() { sandbox.Eventually(u.T, "git "+argument+" runs", func() bool { return u.Exists("~/stalled") }) }, release
}

func TestAWorktreeThatWasHalfMadeAtAKillIsMadeAgain(t *testing.T) {
	t.Parallel()
	for _, argument := range []string{"update-ref", "worktree", "read-tree"} {
		t.Run(argument, func(t *testing.T) {
			t.Parallel()
			u := NewStandInUser(t).Repository()
			stalled, release := gitThatStalls(u, argument)
			c := u.Enable()
			id := c.Create(Bash("cp README.md copy"), "isolation", "worktree", "permission_mode", "bypass")
			stalled()
			c.Kill()

			// The git that was left running goes on only once the next inbox has come upon its work.
			enabling := u.H2CCommand("enable")
			sandbox.Must(t, enabling.Start())
			sandbox.Eventually(t, "the next inbox waits for it", func() bool { return waitsForLock(u) })
			release()
			sandbox.Must(t, enabling.Wait())
			task := u.Enable().Done(id)
			Want(t, "its branch and changes", []any{task.Branch, task.Changes.FilesChanged}, []any{"h2c/" + id, int64(1)})
		})
	}
}

// waitsForLock reports whether the user's inbox has a repository's lock open.
func waitsForLock(u *User) bool {
	for pid, line := range u.Processes() {
		if strings.Contains(line, " serve") && strings.Contains(u.Run("sh", "-c", fmt.Sprintf("ls -l /proc/%d/fd; true", pid)), "h2c.flock") {
			return true
		}
	}
	return false
}

func TestAFollowUpThatComesDuringAPruneKeepsItsWorktree(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	first := c.Shell("true", "isolation", "worktree")

	stalled, release := gitThatStalls(u, "rev-list") // the last look for unsaved work
	pruning := make(chan Outcome)
	go func() { pruning <- u.Try("prune", "--older-than", "0") }()
	stalled()
	followUp := c.Shell("echo late >late", "sessionId", first.SessionID)
	release()
	WantText(t, (<-pruning).Stdout, "Removed 0 tasks and 0 worktrees", "follow-up")
	WantText(t, u.H2C("apply", followUp.ID), "late")
}

func TestAFollowUpThatComesTooLateForAPruneIsRefused(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	first := c.Shell("true", "isolation", "worktree")

	stalled, release := gitThatStalls(u, "branch")
	pruning := make(chan Outcome)
	go func() { pruning <- u.Try("prune", "--older-than", "0") }()
	stalled()
	c.Refused("/v1/task/create", Body("prompt", "x", "sessionId", first.SessionID), 404, "not_found")
	release()
	WantText(t, (<-pruning).Stdout, "Removed 1 tasks and 1 worktrees")
}

func TestATaskThatIsCancelledWhileGitRunsIsCancelled(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	first := u.Enable().Shell("true", "isolation", "worktree")
	u.H2C("disable")
	stalled, _ := gitThatStalls(u, "--show-toplevel")
	c := u.Enable()
	id := c.Create("x", "sessionId", first.SessionID)
	stalled()
	c.Cancel(id)
	c.Failed(id, api.FailureCancelled)
}
