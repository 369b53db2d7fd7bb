package e2e

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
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
	c := u.Enable()
	// With one idempotency key, each run follows the same task.
	run := func() (*exec.Cmd, Keyboard, *Printout) {
		cmd := u.H2CCommand("run", "--idempotency-key", "same", u.Writes("new.txt", "x")+"@@say 1 0 working\n@@hang")
		keyboard, shown := u.OnTerminal(cmd)
		return cmd, keyboard, shown
	}
	for _, keys := range []string{"\x1c", "l\n"} {
		cmd, keyboard, shown := run()
		shown.Await("Allow Write?", 1)
		keyboard.Press(keys)
		Want(t, "exit code", ExitCode(cmd), 3)
		shown.Await("h2c logs -f "+c.List("").Tasks[0].ID, 1)
		WantText(t, shown.String(), `Ctrl-\ leaves it running`)
	}

	cmd, keyboard, shown := run()
	shown.Await("Allow Write?", 1)
	sandbox.Must(t, cmd.Process.Signal(syscall.SIGHUP))
	sandbox.Must(t, keyboard.Close())
	_ = cmd.Wait()

	tasks := c.List("").Tasks
	Want(t, "tasks", len(tasks), 1)
	c.Answer(c.Asked(tasks[0].ID), "allow")
	cmd, keyboard, shown = run()
	shown.Await("working", 1)
	keyboard.Press("\x03")
	Want(t, "exit code after Ctrl-C", ExitCode(cmd), 130)
	c.Failed(tasks[0].ID, "cancelled")
}

func TestRunShowsAWriteAsADiffAndTakesGrants(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	u.Enable()
	cmd := u.H2CCommand("run", u.Writes("README.md", "one\n2\x1b[2J\nthree\n")+u.Writes("a", "x")+u.Writes("b", "x"))
	keyboard, shown := u.OnTerminal(cmd)
	shown.Await("Allow Write?", 1)
	WantText(t, shown.String(), "│  one\r\n    │ -two\r\n    │ +2\\u001b[2J\r\n    │  three")
	keyboard.Press("f\n")
	Want(t, "exit code, and the last file", []any{ExitCode(cmd), u.Exists("b")}, []any{0, true})
	shown.Await("for the rest of the task: the mode accept_edits", 1)

	u.H2C("disable")
	u.Enable("--permission-modes", "approve")
	cmd = u.H2CCommand("run", u.Writes("c", "x"))
	keyboard, shown = u.OnTerminal(cmd)
	shown.Await("Allow Write? [y/n/l]", 1)
	keyboard.Press("f\n")
	shown.Await("Allow Write?", 2)
	keyboard.Press("\x03")
	Want(t, "exit code after Ctrl-C", ExitCode(cmd), 130)
}

func TestAnEditorThatFailsLeavesThePlanAsItWas(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	u.Write("editor", `printf 'Add: '; read words; echo "$words" >> "$1"; test "$words" != abort`)
	u.Env["EDITOR"] = "sh editor"
	cmd := u.H2CCommand("run", Tool("ExitPlanMode", Object{"plan": "first\n"}))
	keyboard, shown := u.OnTerminal(cmd)
	for i, words := range []string{"second", "abort", "third"} {
		shown.Await("Approve the plan?", i+1)
		keyboard.Press("e\n")
		shown.Await("Add: ", i+1)
		keyboard.Press(words + "\n")
	}
	shown.Await("Approve the plan?", 4)
	keyboard.Press("y\n")
	Want(t, "exit code", ExitCode(cmd), 0)
	WantText(t, u.H2C("logs", "--json", c.List("").Tasks[0].ID), `"updatedInput":{"plan":"first\nsecond\nthird\n"}`)
}

func TestWaitReturnsWhenAllHaveEndedOrOneAsks(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	blocker := c.Create("@@hang")
	asks := detached(u, u.Writes("a", "x")+"@@say 1 0 first")
	later := detached(u, "--after", asks, "@@say 1 0 second")
	cmd, stdout, _ := u.Start("wait", later, asks)
	c.Cancel(blocker)
	Want(t, "exit code while one waits", ExitCode(cmd), 3)
	WantText(t, stdout.String(), later+" · queued", "h2c approve "+asks, "│ +x")

	u.H2C("approve", asks)
	WantText(t, u.H2C("wait", asks, later), "first\n── "+later+" · done", "second")
	got := u.Try("wait", "--json", later, blocker)
	lines := strings.Split(strings.TrimSpace(got.Stdout), "\n")
	Want(t, "exit code and tasks", []any{got.Code, len(lines), Decode[api.Task](t, lines[1]).ID}, []any{2, 2, blocker})
	u.Refused("no task", "wait", later, "task_1")

	first, _, _ := strings.Cut(u.H2C("run", "--json", "hello"), "\n")
	Want(t, "the first line of run --json", Decode[Object](t, first), Object{"type": "connected", "taskId": c.List("").Tasks[0].ID})
}

func TestRetryFailedTakesEachTaskOnceWithItsDependents(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	cancelled := c.Create("@@hang")
	abandoned := c.Create("x", "after", []string{cancelled})
	trusted := c.Create("@@http 400", "permission_mode", "bypass")
	first := c.Create("@@http 400")
	dependent := c.Create("x", "after", []string{first})
	last := c.Create("@@http 400")
	c.Cancel(cancelled)
	Want(t, "exit code of the night", u.Try("wait", abandoned, trusted, first, dependent, last).Code, 2)
	u.Refused("either", "retry")
	u.Refused("either", "retry", first, "--failed")
	Want(t, "what failed in the future", u.H2C("retry", "--failed", "--since", "2200-01-01"), "")

	u.Env["H2C_KEY"] = Decode[Object](t, u.H2C("key", "add", "agent", "--json"))["key"].(string)
	got := u.Try("retry", "--failed")
	WantText(t, got.Stderr, trusted+" was not retried", abandoned+" is left")
	ids := strings.Fields(got.Stdout)
	var retried []string
	for _, id := range ids {
		retried = append(retried, c.Done(id).RetryOf)
	}
	Want(t, "exit code, and what was retried", []any{got.Code, retried}, []any{1, []string{first, dependent, last}})

	delete(u.Env, "H2C_KEY")
	got = u.Try("retry", ids[0], trusted, cancelled)
	WantText(t, got.Stderr, ids[0]+" was not retried")
	again := strings.Fields(got.Stdout)
	Want(t, "retries by id, one with a dependent", len(again), 3)
	Want(t, "the retry is listed", slices.Contains(again, c.Peek(trusted).RetriedBy), true)
	Want(t, "what is left", u.H2C("retry", "--failed"), "")
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	u.Write("big", strings.Repeat("x", 7<<20))
	u.Refused("12 MB", "run", "--attach", "big", "--attach", "big", "x")
	u.Refused("nowhere.png", "run", "--attach", "nowhere.png", "x")
	u.Refused("output-schema", "run", "--output-schema", `{"type":`, "x")
	u.Refused("worktree-of", "run", "--worktree-of", "", "x")
	u.Refused("say what to do", "run")
	u.Refused("nothing to say", "say", "task_1")
	Want(t, "tasks", len(c.List("").Tasks), 0)

	id := detached(u, "--allow", "Bash(echo a,b)", "--allow", "WebSearch", u.Writes("a", "x"))
	c.Asked(id)
	Want(t, "rules", c.Peek(id).Allow, []string{"Bash(echo a,b)", "WebSearch"})
	u.Write("plan.md", "Do it.")
	u.Refused("no plan", "approve", id, "--plan", "plan.md")
	u.Refused("rules go with --always", "approve", id, "req_1", "Bash")
}

func awaitHeldByAttach(c *Caller, id string) {
	c.T.Helper()
	sandbox.Eventually(c.T, "the follow-up waits", func() bool { return strings.Contains(c.Peek(id).BlockedReason, "h2c attach") })
}

func TestAttachHoldsTheConversationUntilClaudeCodeExits(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	running := c.Create("@@hang")
	c.Speaking(running)
	u.Refused("still running", "attach", running)
	c.Cancel(running)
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
