package e2e

import (
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// detached hands over a task with `h2c run`, and returns its id.
func detached(u *User, args ...string) string {
	u.T.Helper()
	return strings.TrimSpace(u.H2C(append([]string{"run", "--detach"}, args...)...))
}

func TestRunCanBeLeftAndOnlyCtrlCCancels(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable("--warm", "0")
	// With one idempotency key, each run follows the same task.
	run := func() (*exec.Cmd, Keyboard, *Printout) {
		cmd := u.H2CCommand("run", "--idempotency-key", "same", u.Writes("new.txt", "x"))
		keyboard, shown := u.OnTerminal(cmd)
		return cmd, keyboard, shown
	}
	cmd, keyboard, shown := run()
	shown.Await("Allow Write?", 1)
	keyboard.Press("\x1c")
	Want(t, "exit code", ExitCode(cmd), 3)
	shown.Await("h2c logs -f "+c.List("").Tasks[0].ID, 1)
	WantText(t, shown.String(), `Ctrl-\ leaves it running`)

	cmd, keyboard, shown = run()
	shown.Await("Allow Write?", 1)
	sandbox.Must(t, cmd.Process.Signal(syscall.SIGHUP))
	sandbox.Must(t, keyboard.Close())
	_ = cmd.Wait()

	tasks := c.List("").Tasks
	Want(t, "tasks", len(tasks), 1)
	cmd, keyboard, shown = run()
	shown.Await("Allow Write?", 1)
	keyboard.Press("\x03")
	Want(t, "exit code after Ctrl-C", ExitCode(cmd), 130)
	c.Failed(tasks[0].ID, "cancelled")

	// In the background, reading the terminal would stop it.
	shell := u.Command("bash", "-mc", `h2c run "$0" & wait $!`, u.Writes("other.txt", "x"))
	_, shown = u.OnTerminal(shell)
	shown.Await("Allow Write?", 1)
	c.Answer(c.Asked(c.List("").Tasks[0].ID), "allow")
	Want(t, "exit code in the background", ExitCode(shell), 0)
}

func awaitHeldByAttach(c *Caller, id string) {
	c.T.Helper()
	sandbox.Eventually(c.T, "the follow-up waits", func() bool { return strings.Contains(c.Peek(id).BlockedReason, "h2c attach") })
}

func TestAttachHoldsTheConversationUntilClaudeCodeExits(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable("--warm", "0")
	task := c.Done(c.Create("hello", "isolation", "worktree"))
	Want(t, "the advice when nothing has changed", u.Try("wait", task.ID).Stderr, "· worktree unchanged\n")

	u.WrapClaude(`test "$1" = --resume || exec claude "$@"; trap '' INT; echo "in $PWD with $*"; read code; exit $code`)
	cmd := u.H2CCommand("attach", task.ID, "--", "--verbose")
	keyboard, shown := u.OnTerminal(cmd)
	shown.Await("in "+task.Worktree.Path+" with --resume "+task.SessionID+" --project-config-root "+u.Project, 1)
	shown.Await(" --verbose", 1)
	keyboard.Press("\x03")
	u.Refused("already attached", "attach", task.ID)

	followUp := c.Create("again", "sessionId", task.SessionID)
	awaitHeldByAttach(c, followUp)
	keyboard.Press("7\n")
	Want(t, "exit code", ExitCode(cmd), 7)
	c.Done(followUp)

	if runtime.GOOS == "linux" {
		u.WrapClaude(`test "$1" = --resume || exec claude "$@"; echo resumed; exec sleep 600 >/dev/null 2>&1`)
		cmd, stdout, _ := u.Start("attach", task.ID)
		stdout.Await("resumed", 1)
		sandbox.Eventually(t, "Claude Code runs", func() bool { return len(u.Running("sleep 600")) == 1 })
		sandbox.Must(t, cmd.Process.Kill())
		sandbox.Eventually(t, "it ends with a killed h2c", func() bool { return len(u.Running("sleep 600")) == 0 })
	}
}
