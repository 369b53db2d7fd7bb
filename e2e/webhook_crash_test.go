//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestWebhooksAreRetriedAcrossARestartAndFollowNoRedirect(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	r := u.Receiver(http.StatusTemporaryRedirect)
	c := u.Enable()
	first, second := c.Create("one"), c.Create("two")
	c.Done(second)
	attempts := r.Await(&r.Attempts, 2)
	Want(t, "the id of a retry", attempts[1], attempts[0])

	c.Kill()
	r.Accept()
	u.Enable()
	accepted := r.Await(&r.Accepted, 2)
	WantText(t, accepted[0], first)
	WantText(t, accepted[1], second)
}
