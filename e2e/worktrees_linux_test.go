package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A slowGit is the user's git, which a test can hold up.
type slowGit struct{ *User }

func withSlowGit(u *User) slowGit {
	installed, err := exec.LookPath("git")
	sandbox.Must(u.T, err)
	u.Write("~/bin/git", `#!/bin/sh
arguments=" $* "
given() { case $arguments in *" $1 "*) ;; *) false;; esac; }
if read -r condition 2>/dev/null <~/stall && eval "$condition" && mv ~/stall ~/stalled 2>/dev/null; then
	while [ -e ~/stalled ]; do sleep 0.02; done
fi
exec '`+installed+`' "$@"`)
	u.Run("chmod", "+x", u.Path("~/bin/git"))
	u.Env["PATH"] = u.Path("~/bin") + ":" + u.Env["PATH"]
	git := slowGit{u}
	u.T.Cleanup(git.release)
	return git
}

// stallNext makes the next git for which a shell condition holds wait for release. `given ARGUMENT` is one.
func (g slowGit) stallNext(condition string) { g.Write("~/stall", condition+"\n") }

func (g slowGit) awaitStall() {
	g.T.Helper()
	sandbox.Eventually(g.T, "git is held up", func() bool { return g.Exists("~/stalled") })
}

func (g slowGit) release() { os.Remove(g.Path("~/stalled")) }

func TestAnApplyIsAllOrNothingWhateverStopsIt(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	task := u.Enable().Shell("git mv README.md new", "isolation", "worktree")
	u.Write("README.md", "mine\none\ntwo\nthree\n")
	git := withSlowGit(u)

	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		git.stallNext("[ -e " + u.Path("new") + " ]") // the files are in, and it has yet to record that
		signalWhen(u, u.H2CCommand("apply", task.ID), signal, git.awaitStall)
		git.release()
		Want(t, "the checkout after "+signal.String(), u.Run("sh", "-c", "LC_ALL=C ls -A; cat README.md"), ".git\nREADME.md\nmine\none\ntwo\nthree\n")
	}
}

func TestAWorktreeThatWasHalfMadeAtAKillIsMadeAgain(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	git := withSlowGit(u)
	c := u.Enable()
	arguments := []string{"worktree", "read-tree"} // one under the repository's lock, and one under the worktree's
	if RealClaude {
		arguments = append(arguments, "update-ref")
	}
	for _, argument := range arguments {
		git.stallNext("given " + argument)
		id := c.Create(Bash("cp README.md copy"), "isolation", "worktree", "permission_mode", "bypass")
		git.awaitStall()
		c.Kill()

		// The git that was left running goes on only once the next inbox has come upon its work.
		enabling := u.H2CCommand("enable")
		sandbox.Must(t, enabling.Start())
		sandbox.Eventually(t, "the next inbox waits for git "+argument, func() bool { return waitsForLock(u) })
		git.release()
		sandbox.Must(t, enabling.Wait())
		c = u.Enable()
		task := c.Done(id)
		Want(t, "its branch and changes after git "+argument, []any{task.Branch, task.Changes.FilesChanged}, []any{"h2c/" + id, int64(1)})
	}
}

// waitsForLock reports whether the user's inbox has a repository's lock open.
func waitsForLock(u *User) bool {
	for pid, line := range u.Processes() {
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, fd := range open {
			if file, _ := os.Readlink(fd); strings.Contains(line, " serve") && filepath.Base(file) == "h2c.flock" {
				return true
			}
		}
	}
	return false
}

func TestAFollowUpDuringAPruneKeepsItsWorktreeOrIsRefused(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	first := c.Shell("true", "isolation", "worktree")
	git := withSlowGit(u)
	pruneAround := func(argument string, meanwhile func()) string {
		git.stallNext("given " + argument)
		pruning := make(chan Outcome, 1)
		go func() { pruning <- u.Try("prune", "--older-than", "0") }()
		git.awaitStall()
		meanwhile()
		git.release()
		return (<-pruning).Stdout
	}

	inTime := func() { c.Shell("echo late >late", "sessionId", first.SessionID) }
	WantText(t, pruneAround("rev-list", inTime), "Removed 0 tasks and 0 worktrees", "follow-up") // the last look for unsaved work
	WantText(t, u.H2C("apply", first.ID), "late")

	tooLate := func() {
		c.Refused("/v1/task/create", Body("prompt", "x", "sessionId", first.SessionID), 404, "not_found")
	}
	WantText(t, pruneAround("branch", tooLate), "Removed 2 tasks and 1 worktree")
}

func TestATaskThatIsCancelledWhileGitRunsIsCancelled(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	git := withSlowGit(u)
	c := u.Enable()
	first := c.Shell("true", "isolation", "worktree")
	git.stallNext("given --show-toplevel")
	id := c.Create("x", "sessionId", first.SessionID)
	git.awaitStall()
	c.Cancel(id)
	c.Failed(id, api.FailureCancelled)
}
