package runner_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

func TestAnAPIErrorIsNoSuccess(t *testing.T) {
	inBubble(t, func(r *rig) {
		for status, failure := range map[int]api.Failure{400: "api_error", 429: "rate_limit", 529: "api_error", 401: "auth"} {
			Want(r.t, "partial", *r.failed(r.create(fmt.Sprint("@@http ", status)), failure).Partial, "")
		}
	})
}

func TestAPassingRateLimitIsRetriedAndShown(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create("@@flaky 2 429\n@@say 1 0 through")
		var causes []string
		for e := range r.events(id) {
			if e.Retry != nil {
				causes = append(causes, e.Retry.Cause)
			}
		}
		Want(r.t, "retries and result", []any{causes, *r.done(id).Result}, []any{[]string{"rate_limit", "rate_limit"}, "through"})
	})
}

func TestATimeoutKeepsWhatTheCallerNeedsToResume(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.user.Git("init", "-q")
		prompt := r.writes("half") + "@@say 1 0 halfway\n@@hang"
		shown := r.failed(r.create(prompt, "permission_mode", "accept_edits", "timeout_seconds", 90), api.FailureTimeout)
		Want(r.t, "time and changes", []any{took(shown), ChangedPaths(shown)}, []any{90 * time.Second, []string{"half"}})
		WantText(r.t, *shown.Partial, "halfway")
		Want(r.t, "the follow-up", *r.done(r.create("@@turns", "sessionId", shown.SessionID)).Result, "turns=1")
	})
}

func TestSilenceIsAStall(t *testing.T) {
	inBubble(t, func(r *rig) {
		Want(r.t, "time", took(r.failed(r.create("@@hang"), api.FailureStalled)), r.Settings.StallTimeout)

		r.user.Write(worker.MuteFile, "")
		r.failed(r.create("it never gets ready", "max_turns", 5), api.FailureStalled)
	})
}

func TestARunningToolAndUnknownMessagesCountAsLife(t *testing.T) {
	inBubble(t, func(r *rig) {
		Want(r.t, "result", *r.done(r.create("@@junk\n@@chatter 30 1000\n@@say 1 0 fine")).Result, "fine")
		Want(r.t, "time", took(r.done(r.create(Tool("Sleep", Object{"seconds": 60}), "permission_mode", "bypass"))), time.Minute)
	}, func(s *config.Settings) { s.StallTimeout = 2 * time.Second })
}

func TestAWorkerThatDiesLeavesItsStderr(t *testing.T) {
	inBubble(t, func(r *rig) {
		shown := r.failed(r.create("@@say 1 0 so far\n@@die 3 out of luck"), api.FailureWorkerError)
		WantText(r.t, *shown.Result, "code 3", "out of luck")
		Want(r.t, "stderr and partial", []string{shown.Stderr, *shown.Partial}, []string{"out of luck", "so far"})
	})
}

func TestLimitsEndATaskAndTheOwnerCapsThem(t *testing.T) {
	inBubble(t, func(r *rig) {
		loop := "@@loop Read " + Body("file_path", r.user.Path("notes.txt"))
		Want(r.t, "tokens", r.failed(r.create(loop, "max_turns", 2), api.FailureMaxTurns).Usage.InputTokens, 2*scripted.InputTokens)
		Want(r.t, "tokens under the cap", r.failed(r.create(loop), api.FailureMaxTurns).Usage.InputTokens, 6*scripted.InputTokens)
		r.failed(r.create(loop, "max_budget_usd", 0.0001), api.FailureBudget)
		Want(r.t, "time under the cap", took(r.failed(r.create("@@hang"), api.FailureTimeout)), time.Minute)
		WantText(r.t, slices.Collect(r.events(r.create("hello", "model", "haiku")))[1].Session.Model, "haiku")

		r.wantRefused(api.ErrInvalidRequest, "max_turns at 6", "max_turns", 7)
		r.wantRefused(api.ErrInvalidRequest, "timeout_seconds at 60", "timeout_seconds", 61)
		r.wantRefused(api.ErrForbidden, "haiku", "model", "opus")
		r.wantRefused(api.ErrForbidden, "read_only", "skip_permissions", true)
	}, func(s *config.Settings) {
		s.Caps = config.Caps{Turns: 6, Seconds: 60, Models: []string{"haiku", "sonnet"}, Modes: []string{"approve", "read_only"}}
	})
}

func TestEachTaskOfAConversationShowsItsOwnCost(t *testing.T) {
	inBubble(t, func(r *rig) {
		first := r.done(r.create("one"))
		Want(r.t, "cost", first.Usage.TotalCostUSD, worker.Cost)
		for turn := 1; turn <= 2; turn++ {
			next := r.done(r.create("@@turns", "sessionId", first.SessionID))
			Want(r.t, "result, session and usage", []any{*next.Result, next.SessionID, next.Usage}, []any{fmt.Sprint("turns=", turn), first.SessionID, first.Usage})
			r.Dismiss(first.SessionID) // so that the next has a new worker
		}
		sandbox.Must(r.t, os.RemoveAll(r.user.Path("~/.claude")))
		r.failed(r.create("more", "sessionId", first.SessionID), api.FailureSessionNotFound)
	})
}
