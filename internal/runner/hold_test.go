package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

// outage makes the API fail with a status, for the models whose name has this part, until it is called with 0.
func (r *rig) outage(status int, model string) {
	r.user.Write(worker.OutageFile, fmt.Sprint(status, " ", model))
}

func TestTroubleWithTheAPIFailsOneTaskAndHoldsTheRest(t *testing.T) {
	inBubble(t, func(r *rig) {
		for status, trouble := range map[int]struct {
			failure api.Failure
			words   string
		}{401: {"auth", "/login"}, 429: {"rate_limit", "rate limit"}, 500: {"api_error", "500"}, 529: {"api_error", "529"}} {
			r.outage(status, "")
			first, second, third := r.create("one"), r.create("two"), r.create("three")
			WantText(r.t, *r.failed(first, trouble.failure).Result, trouble.words)
			time.Sleep(2 * r.Settings.QueueTTL)
			WantText(r.t, r.Queue.State().Paused, trouble.words)
			WantText(r.t, r.peek(second).BlockedReason, trouble.words)

			r.outage(0, "")
			mended := time.Now()
			r.done(second)
			r.done(third)
			Want(r.t, "paused, and for under a minute more", []any{r.Queue.State().Paused, time.Since(mended) < time.Minute}, []any{"", true})
		}
	}, func(s *config.Settings) { s.QueueTTL = 10 * time.Second })
}

func TestABadLoginIsNotSatThrough(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.outage(401, "")
		var retries int
		for e := range r.events(r.create("one")) {
			if e.Retry != nil {
				retries++
			}
		}
		Want(r.t, "retries", retries, 2)
	})
}

func TestALimitOnOneModelHoldsOnlyItsTasks(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.outage(429, "haiku")
		first, held, other := r.create("one", "model", "haiku"), r.create("two", "model", "haiku"), r.create("three")
		r.failed(first, api.FailureRateLimit)
		r.done(other)
		WantText(r.t, r.peek(held).BlockedReason, "rate limit")

		r.outage(0, "")
		r.done(held)
	})
}

func TestNoTaskFailsForAClaudeThatIsMissingOrOld(t *testing.T) {
	inBubble(t, func(r *rig) {
		installed := r.Settings.Claude
		r.restart(func(s *config.Settings) { s.Claude = filepath.Join(r.user.Home, filepath.Base(installed)) })
		WantText(r.t, r.Queue.State().Paused, "H2C_CLAUDE")
		id := r.create("one")
		time.Sleep(time.Minute)
		WantText(r.t, r.peek(id).BlockedReason, "cannot find Claude Code")
		sandbox.Must(r.t, os.Rename(installed, r.Settings.Claude))
		r.done(id)

		r.user.Write(worker.VersionFile, "2.1.99")
		r.user.Git("init", "-q")
		r.user.Git("commit", "-qm", "first", "--allow-empty")
		id = r.create("two", "isolation", "worktree") // which no spare takes, and each attempt makes anew
		WantText(r.t, r.peek(id).BlockedReason, "claude update")
		r.user.Write(worker.VersionFile, "")
		r.done(id)
	})
}

func TestTheDailyBudgetCountsRunningTasksAndOutlastsARestart(t *testing.T) {
	budget := func(messages float64) func(*config.Settings) {
		return func(s *config.Settings) { s.DailyBudgetUSD = messages * worker.Cost }
	}
	inBubble(t, func(r *rig) {
		running := r.create(r.writes("file"), "isolation", "shared")
		request := r.asked(running)
		held := r.peek(r.create("x", "isolation", "shared"))
		WantText(r.t, held.BlockedReason, "daily_budget_usd")
		r.answer(request, "allow")
		r.done(running)

		r.restart(budget(2))
		Want(r.t, "after a restart", r.peek(held.ID).ResumesAt, held.ResumesAt)
		r.restart(budget(3))
		r.done(held.ID)

		time.Sleep(time.Until(time.UnixMilli(held.ResumesAt)) - time.Minute)
		shown := r.done(r.create("x"))
		Want(r.t, "from midnight to its start", (time.Duration(shown.Started-held.ResumesAt) * time.Millisecond).Truncate(2*time.Second), 0)
	}, budget(1))
}
