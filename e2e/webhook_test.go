package e2e

import (
	"net/http"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestPruneKeepsATaskUntilItsWebhooksAreDelivered(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	r := u.Receiver(http.StatusServiceUnavailable)
	c := u.Enable()
	id := c.Done(c.Create("@@say 1 0 finished")).ID
	WantText(t, u.H2C("prune", "--older-than", "0"), "until their webhooks are delivered")
	u.H2C("disable")
	u.H2C("prune", "--older-than", "0")

	r.Accept()
	u.Enable()
	WantText(t, r.Await(&r.Accepted, 1)[0], id, "finished")
	sandbox.Eventually(t, "it is pruned", func() bool {
		u.H2C("prune", "--older-than", "0")
		return u.Status().Tasks.Done == 0
	})
}

func TestAHubAndItsNodeUnderOneUserPostEachEventOnce(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	r := u.Receiver(http.StatusOK)
	f := FleetOf(u, "--node-port", QuietPort())
	local := f.Join(u, "laptop").Enable()
	hubs := f.Create(u.Writes("new.txt", "x"))
	request := f.Asked(hubs)
	r.Await(&r.Accepted, 1)
	f.Answer(request, "allow")
	f.Done(hubs)
	r.Await(&r.Accepted, 2)

	// The node posts in order, so any copy would come before this.
	own := local.Done(local.Create("the node's own")).ID
	got := r.Await(&r.Accepted, 3)
	WantText(t, got[0], `"task.waiting"`, hubs)
	WantText(t, got[1], `"task.done"`, hubs)
	WantText(t, got[2], `"task.done"`, own)
}
