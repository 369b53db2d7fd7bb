//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted"
)

func TestAnAPIErrorIsNoSuccess(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Env["CLAUDE_CODE_MAX_RETRIES"] = "1"
	c := u.Enable()
	for status, failure := range map[int]api.Failure{400: "api_error", 429: "rate_limit", 529: "api_error", 401: "auth"} {
		task := c.Failed(c.Create(fmt.Sprint("@@http ", status)), failure)
		Want(t, "partial", *task.Partial, "")
	}
}

func TestAPassingRateLimitIsRetriedAndShown(t *testing.T) {
	t.Parallel()
	c := NewUser(t).Enable()
	id := c.Create("@@flaky 2 429\n@@say 1 0 through")
	var causes []string
	for _, e := range c.Events(id) {
		if e.Retry != nil {
			causes = append(causes, e.Retry.Cause)
		}
	}
	Want(t, "retries", causes, []string{"rate_limit", "rate_limit"})
	Want(t, "result", *c.Done(id).Result, "through")
}

func TestATimeoutKeepsWhatTheCallerNeedsToResume(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	c := u.Enable()
	prompt := u.Writes("half.txt", "done\n") + "@@say 1 0 halfway\n@@hang"
	task := c.Failed(c.Create(prompt, "permission_mode", "accept_edits", "timeout_seconds", 6), "timeout")
	WantText(t, *task.Partial, "halfway")
	Want(t, "changed", task.Changes.Files[0].Path, "half.txt")
	Want(t, "the follow-up", *c.Done(c.Create("@@turns", "sessionId", task.SessionID)).Result, "turns=1")
}

func TestSilenceIsAStallButARunningToolIsNot(t *testing.T) {
	t.Parallel()
	c := NewUser(t).Enable("--stall-timeout", "4s")
	silent := c.Create("@@hang", "isolation", "shared")
	working := c.Create(Bash("touch a; sleep 1; sleep 4"), "permission_mode", "bypass", "isolation", "shared")
	c.Failed(silent, "stalled")
	c.Done(working)
}

func TestLimitsEndATaskAndTheOwnerCapsThem(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("notes.txt", "x")
	loop := "@@loop Read " + Body("file_path", u.Path("notes.txt"))
	c := u.Enable("--max-turns", "6", "--models", "haiku,sonnet", "--permission-modes", "approve,read_only", "--timeout-seconds", "600")

	Want(t, "tokens", c.Failed(c.Create(loop, "max_turns", 2), "max_turns").Usage.InputTokens, 2*scripted.InputTokens)
	Want(t, "tokens under the cap", c.Failed(c.Create(loop), "max_turns").Usage.InputTokens, 6*scripted.InputTokens)
	c.Failed(c.Create(loop, "max_budget_usd", 0.0001), "budget")
	WantText(t, c.Events(c.Create("hello", "model", "haiku"))[1].Session.Model, "haiku")

	c.Refused("/v1/task/create", Body("prompt", "x", "max_turns", 7), 400, "invalid_request", "max_turns at 6")
	c.Refused("/v1/task/create", Body("prompt", "x", "timeout_seconds", 601), 400, "invalid_request", "600")
	c.Refused("/v1/task/create", Body("prompt", "x", "model", "opus"), 403, "forbidden", "haiku")
	c.Refused("/v1/task/create", Body("prompt", "x", "skip_permissions", true), 403, "forbidden", "read_only")
}

func TestEachTaskOfAConversationShowsItsOwnCost(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	first := c.Done(c.Create("one"))
	if first.Usage.TotalCostUSD <= 0 {
		t.Fatalf("no cost: %+v", first.Usage)
	}
	for turn := 1; turn <= 2; turn++ {
		next := c.Done(c.Create("@@turns", "sessionId", first.SessionID))
		Want(t, "result and session", []string{*next.Result, next.SessionID}, []string{fmt.Sprint("turns=", turn), first.SessionID})
		Want(t, "tokens", next.Usage.InputTokens, scripted.InputTokens)
		if math.Abs(next.Usage.TotalCostUSD-first.Usage.TotalCostUSD) > 1e-9 {
			t.Errorf("turn %d cost %v, and the first %v", turn, next.Usage.TotalCostUSD, first.Usage.TotalCostUSD)
		}
		u.H2C("disable") // so that the next is a new process
		c = u.Enable()
	}

	u.H2C("disable")
	u.Run("rm", "-r", u.Path("~/.claude"))
	c = u.Enable()
	c.Failed(c.Create("more", "sessionId", first.SessionID), "session_not_found")
}

func TestTheResultSurvivesHugeLines(t *testing.T) {
	t.Parallel()
	c := NewStandInUser(t).Enable()
	id := c.Create(fmt.Sprintf("@@line %d\n@@line %d\n@@say 1 0 kept", 70<<20, 129<<20))
	var notices []string
	for _, e := range c.Events(id) {
		if e.Notice != nil {
			notices = append(notices, e.Notice.Message)
		}
	}
	Want(t, "skipped lines", len(notices), 1)
	Want(t, "result", *c.Done(id).Result, "kept")
}

func TestDoneMeansChecked(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		u.Write("sub/file", "")
		c := enable()
		// The scripted model obeys the check's output, as the real one would read it.
		u.Write("~/advice", strings.Repeat("noise\n", 5000)+Bash("touch sub/fixed"))
		check := "test -e fixed || { cat ~/advice >&2; exit 3; }; echo passed"
		task := c.Done(c.Create("x", "check", check, "cwd", "sub", "permission_mode", "bypass"))
		Want(t, "check", *task.Check, api.Check{Command: check, Output: new("passed"), Attempts: 2})

		failed := c.Failed(c.Create("x", "check", "echo no; exit 4", "check_retries", 1), api.FailureCheckFailed)
		Want(t, "check", *failed.Check, api.Check{Command: "echo no; exit 4", ExitCode: 4, Output: new("no"), Attempts: 2})
		Want(t, "in a listing", c.List("").Tasks[0].Check.ExitCode, 4)
		c.Failed(c.Create("x", "check", "false", "max_turns", 1), api.FailureMaxTurns)
		c.Refused("/v1/task/create", Body("prompt", "x", "check", "a\x00b"), 400, "invalid_request", "NUL")
	})
}

func TestCwdStaysInsideTheProjectAndAConversationStaysThere(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("sub/file", "")
	u.Write(u.Project+"-sibling/file", "")
	sandbox.Must(t, os.Symlink(u.Home, u.Path("out")))
	sandbox.Must(t, os.Symlink("sub", u.Path("in")))
	c := u.Enable()
	for _, cwd := range []string{"..", "/", "out", "sub/../..", u.Project + "-sibling", "missing", "sub/file"} {
		c.Refused("/v1/task/create", Body("prompt", "x", "cwd", cwd), 400, "invalid_request", "cwd")
	}

	first := c.Done(c.Create(Bash("touch one")+"@@seen "+u.Path("sub"), "cwd", "in", "permission_mode", "bypass"))
	Want(t, "cwd, and what Claude was told", []string{first.Cwd, *first.Result}, []string{"sub", "seen=" + u.Path("sub")})
	Want(t, "the shell starts at the top", u.Exists("one"), true)
	Want(t, "the follow-up's cwd", c.Shell("true", "sessionId", first.SessionID).Cwd, "sub")
	c.Refused("/v1/task/create", Body("prompt", "x", "sessionId", first.SessionID, "cwd", "."), 400, "invalid_request", "sub")

	Want(t, "changes without git", first.Changes, nil)
	c.Refused("/v1/task/diff?task_id="+first.ID, "", 409, "no_diff", "git")
}
