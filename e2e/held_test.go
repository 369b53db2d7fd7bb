package e2e

import (
	"net/http"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestAHeldQueueShowsInTheStatusBarAndAWebhook(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	r := u.Receiver(http.StatusOK)
	c := u.Enable("--claude", u.Path("~/not-installed"))
	c.Create("hello")
	WantText(t, r.Await(&r.Accepted, 1)[0], `"type":"queue.held"`, "not-installed")
	WantText(t, u.Status().Paused, "H2C_CLAUDE")
	WantText(t, u.H2C("statusline"), "queue held")
}
