//go:build e2e

package e2e

import (
	"testing"
	"time"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestInboxLivesAsLongAsOneOfItsWindows(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	first, second := newWindow(u), newWindow(u)
	c := first.enable()
	Want(t, "pid", second.enable().PID, c.PID)

	first.close()
	c.Done(c.Create("still open"))
	second.close()
	closed := time.Now()
	sandbox.Eventually(t, "it exits", func() bool { return !c.Listening() })
	if took := time.Since(closed); took > 15*time.Second {
		t.Errorf("an idle inbox stayed for %s, as if it were busy", took)
	}
}

func TestAWindowHoldsTheInboxThatReplacesItsOwn(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	newWindow(u).enable().Kill()
	second := newWindow(u)
	c := second.enable()
	second.close()
	// By its end, an inbox that nobody held would be refusing tasks.
	sandbox.Eventually(t, "it takes a task", func() bool { return c.Send("/v1/task/create", Body("prompt", "@@say 20 100 x")).Status == 200 })
	c.Done(c.List("").Tasks[0].ID)
	c.Done(c.Create("still open"))
}
