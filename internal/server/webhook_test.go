package server_test

import (
	"net/http"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestWebhooksTellOfRequestsAndEndings(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := start(u)
	c.Done(c.Create("from before the webhook"))
	sandbox.Must(t, c.stop())

	r := u.Receiver(http.StatusOK)
	c = start(u)
	id := c.Create(u.Writes("new.txt", "x") + "@@say 1 0 finished")
	request := c.Asked(id)
	WantText(t, r.Await(&r.Accepted, 1)[0], `"event_type":"task.waiting"`, id, request.RequestID, u.Project, "new.txt")
	c.Answer(request, "allow")
	WantText(t, r.Await(&r.Accepted, 2)[1], `"type":"task.done"`, "finished")
	c.Create("@@http 400")
	WantText(t, r.Await(&r.Accepted, 3)[2], `"task.failed"`, "api_error")
}

func TestWhatAWebhookHasRefusedComesAfterARestartInOrder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	r := u.Receiver(http.StatusServiceUnavailable)
	c := start(u)
	first, second := c.Create("one"), c.Create("two")
	c.Done(second)
	r.Await(&r.Attempts, 1)
	sandbox.Must(t, c.stop())

	r.Accept()
	start(u)
	accepted, attempts := r.Await(&r.Accepted, 2), r.Await(&r.Attempts, 3)
	WantText(t, accepted[0], first)
	WantText(t, accepted[1], second)
	Want(t, "the id of a retry", attempts[1], attempts[0])
}
