package server_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/tooltest"
	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestEnablingShowsNoKeyThatAnOldInboxWouldRefuse(t *testing.T) {
	p, err := project.Find(sandbox.Enter(t).Project)
	sandbox.Must(t, err)
	sandbox.Must(t, p.Prepare())
	socket, err := control.Listen(p)
	sandbox.Must(t, err)
	defer socket.Close()
	go func() {
		conn, err := socket.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = bufio.NewReader(conn).ReadString('\n')
		fmt.Fprintln(conn, `{}`) // version 1 sends no number
	}()

	result, _, err := (&handlers.Handlers{Shell: true}).H2CEnable(t.Context(), generated.H2CEnableArgs{})
	if result.Key != "" || err == nil || !strings.Contains(err.Error(), "disable and enable") {
		t.Errorf("got the key %q, with %v", result.Key, err)
	}
}

func TestTheOriginalsKeyIsKeptAndCalledShort(t *testing.T) {
	u := enterUser(t)
	u.Write("~/.h2c/key", "h2c_AbcdEfgh\r\n")
	start(u).As("h2c_AbcdEfgh").OK("/v1/tasks", "")
	_, text, err := (&handlers.Handlers{Shell: true}).H2CEnable(t.Context(), generated.H2CEnableArgs{})
	sandbox.Must(t, err)
	WantText(t, text.String(), "h2c key rotate")
}

func TestATasksWorkIsPagedAndThenReadAndReviewedWithoutAnInbox(t *testing.T) {
	u := enterUser(t).Repository()
	c := start(u)
	id := c.Done(c.Create("Add a greeting.\n"+u.Writes("hello.txt", strings.Repeat("buenos días\n", 600)), "permission_mode", "accept_edits")).ID
	Want(t, "patch", pages(NewAgent(c.Caller, "2025-11-25"), "task_diff", "patch", Object{"task_id": id}), c.Patch(id))
	sandbox.Must(t, c.stop())

	window := tooltest.Connect(t, generated.NewServer(new(handlers.Handlers), toolserver.Options{}), nil)
	read := func(uri string) string {
		result, err := window.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil {
			return err.Error()
		}
		return result.Contents[0].Text
	}
	Want(t, "done", Decode[generated.Status](t, read("h2c://status")).Tasks.Done, 1)
	Want(t, "status", Decode[api.Task](t, read("h2c://tasks/"+id)).Status, api.StatusDone)
	WantText(t, read("h2c://tasks/task_0"), "not_found")

	review, err := window.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "review_task", Arguments: map[string]string{"task_id": id}})
	sandbox.Must(t, err)
	WantText(t, Encode(review), "Add a greeting.", "+buenos días")
	suggested, err := window.Complete(t.Context(), &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "review_task"}, Argument: mcp.CompleteParamsArgument{Name: "task_id", Value: "task"},
	})
	sandbox.Must(t, err)
	Want(t, "suggestions", suggested.Completion.Values, []string{id})
}
