package server_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestTheTaskAPIOverEveryVersionOfMCP(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := start(u)
	submitter := c.withKey("agent", "read", "submit")
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		owner, limited := NewAgent(c.Caller, version), NewAgent(submitter, version)
		listed, err := owner.ListTools(t.Context(), nil)
		sandbox.Must(t, err)
		isStream := func(tool *mcp.Tool) bool { return strings.Contains(tool.Name, "stream") }
		Want(t, "a stream is a tool", slices.ContainsFunc(listed.Tools, isStream), false)
		Want(t, "who is offered task_permission", []bool{owner.Lists("task_permission"), limited.Lists("task_permission")}, []bool{true, false})

		id := limited.Create(u.Writes(version, "x") + "@@http 400")
		task := Object{"task_id": id}
		WantText(t, limited.OK("task_output", task), `"waiting"`, "waits for a person")
		WantText(t, owner.OK("task_output", task), "task_permission")
		refusal, isError := limited.Call("task_permission", Object{"task_id": id, "behavior": "allow"})
		Want(t, "refused", isError, true)
		WantText(t, refusal, "forbidden", "approve")

		WantText(t, owner.OK("task_permission", Object{"task_id": id, "behavior": "allow"}), "task_output")
		WantText(t, limited.OK("task_output", task), `"api_error"`, `"submitted_by":"agent"`, "sessionId")
		Want(t, "written", u.Exists(version), true)
	}
}

// inSession returns the caller with the headers of an MCP session.
func inSession(c *Caller, id string) *Caller {
	return c.As(c.Key, "Mcp-Session-Id", id, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
}

func TestASessionBelongsToTheKeyThatOpenedIt(t *testing.T) {
	t.Parallel()
	owner := start(newUser(t))
	other := owner.withKey("other", "read", "submit")
	id, ping := NewAgent(owner.Caller, "2025-11-25").ID(), `{"jsonrpc":"2.0","id":"p","method":"ping"}`

	inSession(other, id).Refused("/mcp", ping, 403, "forbidden", "another caller")
	inSession(other, id).Refused("/mcp", "", 403, "forbidden", "another caller")
	WantText(t, inSession(owner.Caller, id).OK("/mcp", ping), `"result":{}`)
}

// pages follows next_offset to the end.
func pages(a Agent, tool, field string, arguments Object) (whole string) {
	for {
		page := Decode[Object](a.T, a.OK(tool, arguments))
		whole += page[field].(string)
		if page["next_offset"] == nil {
			return whole
		}
		Want(a.T, "characters in a page", len([]rune(page[field].(string))), 6000)
		arguments["offset"] = page["next_offset"]
	}
}

func TestLongTextIsPagedForAModelAndWholeForAProgram(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := start(u)
	a := NewAgent(c.Caller, "2025-11-25")
	content, answer := strings.Repeat("línea\n", 2100), strings.Repeat("文字🙂", 5000)
	id := a.Create(u.Writes("long.txt", content) + "@@say 1 0 " + answer)

	output := Decode[api.TaskOutputResult](t, a.OK("task_output", Object{"task_id": id}))
	request := output.Task.Pending[0]
	Want(t, "the input is inline", request.Input != nil, false)
	WantText(t, output.Next, "task_text", request.RequestID)
	Want(t, "input", Decode[Object](t, pages(a, "task_text", "text", Object{"task_id": id, "part": "input", "request_id": request.RequestID}))["content"] == content, true)
	c.Answer(request, "allow")

	output = Decode[api.TaskOutputResult](t, a.OK("task_output", Object{"task_id": id}))
	offset, _ := strconv.Atoi(regexp.MustCompile(`offset (\d+)`).FindStringSubmatch(output.Next)[1])
	Want(t, "result", *output.Task.Result+pages(a, "task_text", "text", Object{"task_id": id, "part": "result", "offset": offset}) == answer, true)
	Want(t, "over REST", *c.Done(id).Result == answer, true)
	c.Refused("/v1/task/text?part=result&offset=1&task_id="+id, "", 400, "invalid_request", "middle of a character")
}

func TestAnAgentPaysForFewCharacters(t *testing.T) {
	u := enterUser(t)
	c := start(u)
	owner, limited := NewAgent(c.Caller, "2025-11-25"), NewAgent(c.withKey("agent", "read", "submit"), "2025-11-25")
	listed, err := owner.ListTools(t.Context(), nil)
	sandbox.Must(t, err)
	var texts []string
	spaced := strings.NewReplacer(`":`, `": `, `,"`, `, "`) // as most clients print it
	for _, tool := range listed.Tools {
		texts = append(texts, tool.Name, tool.Description, spaced.Replace(Encode(tool.InputSchema)))
	}
	all := strings.Join(texts, "")
	t.Log(len(all), "characters")
	Want(t, "under 10,000 characters", len(all) < 10_000, true)
	WantNoText(t, all, "node", "hub", "label")
	owner.OK("node_list", Object{})

	gate, open := u.Gate()
	created := limited.OK("task_create", Object{"prompt": u.Writes("one", "") + Bash(gate), "project": "project"})
	id := Decode[api.TaskCreateResult](t, created).TaskID
	poll := Object{"task_id": id}
	c.Answer(c.Asked(id), "allow")
	request := c.Asked(id)
	WantText(t, limited.OK("task_output", poll), "waits for a person")
	waited := make(chan string)
	go func() {
		text, _ := limited.Call("task_output", poll)
		waited <- text
	}()
	WantText(t, owner.OK("task_output", poll), request.RequestID)
	c.Answer(request, "allow")
	running := owner.OK("task_output", Object{"task_id": id, "wait": 0})
	WantText(t, running, `"activity":"Bash until`)
	WantNoText(t, running, `"approved"`)
	open()
	WantText(t, <-waited, `"status":"done"`)
}
