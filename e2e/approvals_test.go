package e2e

import (
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestWriteIsApprovedEditedAndDenied(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	c := u.Enable()

	id := c.Create(u.Writes("approved.txt", "yes\n"))
	request := c.Asked(id)
	Want(t, "tool", request.ToolName, "Write")
	Want(t, "input", Decode[Object](t, string(request.Input)), Object{"file_path": u.Path("approved.txt"), "content": "yes\n"})
	Want(t, "written before the answer", u.Exists("approved.txt"), false)
	Want(t, "reply", c.OK("/v1/task/permission", Body("task_id", id, "behavior", "allow")), `{"status":"responded","task_id":"`+id+`"}`)
	task := c.Done(id)
	Want(t, "the file", u.Read("approved.txt"), "yes\n")
	Want(t, "who approved", task.Approved[0].Caller+" "+task.Approved[0].Address, "owner 127.0.0.1")
	Want(t, "changes", task.Changes.Files, []api.FileChange{{Path: "approved.txt", Change: "added", Additions: 1}})

	id = c.Create(u.Writes("draft.txt", "draft\n"))
	c.Answer(c.Asked(id), "allow", "updatedInput", Object{"file_path": u.Path("edited.txt"), "content": "edited\n"})
	c.Done(id)
	Want(t, "the edited file", u.Read("edited.txt"), "edited\n")
	Want(t, "the draft exists", u.Exists("draft.txt"), false)

	id = c.Create(u.Writes("denied.txt", "no\n"))
	c.Answer(c.Asked(id), "deny", "message", "not that file")
	task = c.Done(id)
	Want(t, "the denied file exists", u.Exists("denied.txt"), false)
	WantText(t, *task.Result, "not that file")
	Want(t, "denied", summarise(task.Denied), []string{"Write by caller"})
	Want(t, "files changed", task.Changes.FilesChanged, 0)
	Want(t, "patch", c.Patch(id), "")
}

func summarise(decisions []api.Decision) (lines []string) {
	for _, decision := range decisions {
		lines = append(lines, decision.ToolName+" by "+string(decision.By))
	}
	return lines
}

func TestSeveralRequestsWaitAndAnAnswerMayBeRepeated(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("a.txt", "apple")
	u.Write("b.txt", "banana")
	c := u.Enable()
	id := c.Create("@@tool Read "+Body("file_path", u.Path("a.txt"))+" Read "+Body("file_path", u.Path("b.txt")), "permission_mode", "approve_all")

	var pending []api.PermissionRequest
	sandbox.Eventually(t, "both wait", func() bool {
		pending = c.Peek(id).Pending
		return len(pending) == 2
	})
	if pending[0].Summary != u.Path("a.txt") {
		pending[0], pending[1] = pending[1], pending[0]
	}
	c.Refused("/v1/task/permission", Body("task_id", id, "behavior", "allow"), 400, "invalid_request", pending[0].RequestID, pending[1].RequestID)

	c.Answer(pending[0], "allow")
	c.Answer(pending[0], "allow")
	c.Refused("/v1/task/permission", AnswerTo(pending[0], "deny"), 409, "no_pending_request")
	Want(t, "still pending", c.Peek(id).Pending, pending[1:])

	c.Answer(pending[1], "deny")
	task := c.Done(id)
	WantText(t, *task.Result, "apple")
	WantNoText(t, *task.Result, "banana")
	c.Answer(pending[1], "deny")
	c.Refused("/v1/task/permission", Body("task_id", id, "behavior", "allow"), 409, "no_pending_request")
}

func TestAnAnswerWithoutAnIDSettlesNoUnseenRequest(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	id := c.Create(Bash("touch one") + Bash("touch two") + Bash("touch three"))
	allow := Body("task_id", id, "behavior", "allow")
	awaitRequest := func() {
		sandbox.Eventually(t, "it waits", func() bool { return len(c.List("status=waiting").Tasks) == 1 }) // which shows no request
	}

	awaitRequest()
	c.OK("/v1/task/permission", allow)
	awaitRequest()
	c.Refused("/v1/task/permission", allow, 409, "no_pending_request", "request_id")
	Want(t, "the request", c.Asked(id).Summary, "touch two")
	c.OK("/v1/task/permission", allow)

	sandbox.Must(t, c.Follow(id, 0, func(e Event) bool { return e.PermissionRequest == nil || e.PermissionRequest.Summary != "touch three" }))
	c.OK("/v1/task/permission", allow)
	Want(t, "approved", len(c.Done(id).Approved), 3)
}
