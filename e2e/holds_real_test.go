//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestAnAPIThatCannotBeReachedHoldsTheQueue(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Env["CLAUDE_CODE_MAX_RETRIES"], u.Env["ANTHROPIC_BASE_URL"] = "0", "http://127.0.0.1:"+QuietPort()
	c := u.Enable()
	first, second := c.Create("one"), c.Create("two")
	WantText(t, *c.Failed(first, "api_error").Result, "Connection refused")
	WantText(t, c.Peek(second).BlockedReason, "Connection refused")
}

func TestTroubleWithTheAPIFailsOneTaskAndHoldsTheRest(t *testing.T) {
	t.Parallel()
	for status, trouble := range map[int]struct {
		failure api.Failure
		words   string
	}{401: {"auth", "/login"}, 429: {"rate_limit", "rate limit"}, 500: {"api_error", "500"}, 529: {"api_error", "529"}} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			u := NewUser(t)
			if status != 401 { // which is given up on long before that
				u.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
			}
			u.Model.FailModel(status, "")
			c := u.Enable()
			first, second, third := c.Create("one"), c.Create("two"), c.Create("three")
			WantText(t, *c.Failed(first, trouble.failure).Result, trouble.words)
			if events := c.Events(first); len(events) > 6 {
				t.Errorf("it sat through the retries: %d events", len(events))
			}
			WantText(t, u.Status().Paused, trouble.words)
			WantText(t, c.Peek(second).BlockedReason, trouble.words)
			Want(t, "queued", u.Status().Tasks.Queued, 2)

			u.Model.FailModel(0, "")
			c.Done(third)
			Want(t, "failed", u.Status().Tasks.Failed, 1)
			Want(t, "paused", u.Status().Paused, "")
		})
	}
}

func TestALimitOnOneModelHoldsOnlyItsTasks(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		u.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
		u.Model.FailModel(429, "haiku")
		c := enable()
		first, held, other := c.Create("one", "model", "haiku"), c.Create("two", "model", "haiku"), c.Create("three")
		c.Failed(first, "rate_limit")
		c.Done(other) // so a probe has found that haiku still fails
		awaitReason(t, c, held, "rate limit")
		u.Model.FailModel(0, "")
		c.Done(held)
	})
}
