//go:build e2e

package e2e

import (
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestTheStreamHasTokensAndToolCallsAndCloses(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("notes.txt", "x")
	c := u.Enable()
	id := c.Create("@@say 2 0 a\n" + u.Reads("notes.txt") + "@@say 3 0 b")
	live := c.Events(id)
	var types []string
	for _, e := range live {
		types = append(types, Decode[Object](t, Encode(e.Event))["type"].(string))
	}
	Want(t, "types", strings.Join(types, " "), "started session chunk chunk tool_use tool_result chunk chunk chunk done")
	Want(t, "text", TextOf(live), "aa\n\nbbb")
	Want(t, "result", *c.Done(id).Result, "bbb")
	Want(t, "a late subscriber's", c.Events(id), live)

	response, err := c.Open("/v1/task/output/stream?task_id="+id, "")
	sandbox.Must(t, err)
	defer response.Body.Close()
	Want(t, "content type", response.Header.Get("Content-Type"), "text/event-stream")
}
