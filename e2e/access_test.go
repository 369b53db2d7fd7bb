package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestEverythingButHealthNeedsAKeyAndNothingServesAForeignSite(t *testing.T) {
	t.Parallel()
	c := NewStandInUser(t).Enable("--hosts", "h2c.example.com")
	Want(t, "health", c.As("").OK("/health", ""), `{"status":"ok"}`)
	for _, path := range []string{"/v1/tasks", "/v1/task/output/stream?task_id=x", "/openapi.json", "/mcp", "/sse", "/nowhere", "/health/x"} {
		c.As("").Refused(path, "", 401, "unauthorized", "~/.h2c/key")
	}
	c.As("").Refused("/v1/task/create", Body("prompt", "x"), 401, "unauthorized")
	c.As(c.Key+"x").Refused("/v1/tasks", "", 401, "unauthorized")
	c.As("").Refused("/v1/tasks?key="+c.Key, "", 401, "unauthorized")
	c.As("", "Authorization", "bearer "+c.Key).OK("/v1/tasks", "")
	c.Refused("/nowhere", "", 404, "not_found")
	Want(t, "tasks", len(c.List("").Tasks), 0)

	for _, path := range []string{"/health", "/v1/tasks", "/mcp", "/"} {
		c.As(c.Key, "Host", "evil.example").Refused(path, "", 403, "forbidden")
		c.As(c.Key, "Origin", "https://evil.example").Refused(path, "", 403, "forbidden")
	}
	c.As(c.Key, "Host", "h2c.example.com").OK("/v1/tasks", "")
}

func TestScopesLetAnAgentSubmitWhileAPersonApproves(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	owner := u.Enable()
	add := func(args ...string) *Caller {
		return owner.As(strings.TrimSpace(u.H2C(append([]string{"key", "add"}, args...)...)))
	}
	agent, phone, viewer := add("agent"), add("phone", "--scopes", "read,approve"), add("viewer", "--scopes", "read")
	WantNoText(t, u.Read("~/.h2c/keys.json")+u.H2C("key", "list", "--json"), agent.Key)
	WantText(t, u.H2C("key", "list"), "owner", "agent", "read,approve")
	u.Refused("revok", "key", "revok", "agent")
	u.Refused("Usage: h2c key revoke NAME", "key", "revoke")
	u.Refused("taken", "key", "add", "agent")
	u.Refused("scopes", "key", "add", "other", "--scopes", "root")

	for _, fields := range [][]any{{"permission_mode", "bypass"}, {"permission_mode", "accept_edits"}, {"skip_permissions", true}} {
		agent.Refused("/v1/task/create", Body("prompt", "x", fields...), 403, "forbidden", "approve")
	}
	viewer.Refused("/v1/task/create", Body("prompt", "x"), 403, "forbidden", "submit")

	id := agent.Create(u.Writes("new.txt", "x"))
	request := viewer.Asked(id)
	agent.Refused("/v1/task/permission", AnswerTo(request, "allow"), 403, "forbidden")
	viewer.Refused("/v1/task/cancel", Body("task_id", id), 403, "forbidden")
	phone.Answer(request, "allow")
	task := agent.Done(id)
	Want(t, "who", []string{task.SubmittedBy, task.Approved[0].Caller}, []string{"agent", "phone"})
}

func TestRevokingOrRotatingAKeyCountsAtOnce(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	owner := u.Enable()
	agent := owner.As(strings.TrimSpace(u.H2C("key", "add", "agent")))
	code := Decode[api.SignInCodeResult](t, owner.OK("/v1/session/code", Body("key", "agent"))).Code
	browser := owner.As(Decode[api.SignInResult](t, owner.As(code).OK("/v1/session", "{}")).Token)
	owner.As(code).Refused("/v1/session", "{}", 401, "unauthorized")
	browser.Refused("/v1/session/code", Body("key", "owner"), 403, "forbidden")

	id := browser.Create("@@hang")
	_ = browser.Follow(id, 0, func(e Event) bool { // returns only because the key goes
		if e.Chunk != nil {
			u.H2C("key", "revoke", "agent")
		}
		return true
	})
	agent.Refused("/v1/tasks", "", 401, "unauthorized")
	browser.Refused("/v1/tasks", "", 401, "unauthorized")

	rotated := owner.As(strings.TrimSpace(u.H2C("key", "rotate")))
	owner.Refused("/v1/tasks", "", 401, "unauthorized")
	Want(t, "status", rotated.Peek(id).Status, api.StatusRunning)
}

func TestEnablingShowsAKeyForThatInboxOnly(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	u.Write("~/other/file", "")
	c, other := u.Enable(), u.Enable("-C", u.Path("~/other"))
	owner := u.Read("~/.h2c/key")
	tool := newWindow(u).tool("h2c_enable", Object{})
	for _, shown := range []string{u.H2C("enable"), tool.text(), string(tool.StructuredContent)} {
		WantText(t, shown, c.Key)
		WantNoText(t, shown, owner)
	}
	other.As(c.Key).Refused("/v1/tasks", "", 401, "unauthorized")
	other.As(owner).OK("/v1/tasks", "")
	Want(t, "who", c.Done(c.Create("x", "permission_mode", "bypass")).SubmittedBy, "owner")

	u.H2C("disable")
	u.Enable().As(c.Key).OK("/v1/tasks", "")
	c = u.Enable()
	code := Decode[api.SignInCodeResult](t, c.OK("/v1/session/code", Body("key", "owner"))).Code
	browser := c.As(Decode[api.SignInResult](t, c.As(code).OK("/v1/session", "{}")).Token)
	other.As(browser.Key).Refused("/v1/tasks", "", 401, "unauthorized")

	u.Refused("no inbox", "key", "rotate", "--inbox", "-C", u.Home)
	rotated := c.As(strings.TrimSpace(u.H2C("key", "rotate", "--inbox")))
	Want(t, "the key that enabling shows now", u.Enable().Key, rotated.Key)
	for _, good := range []*Caller{rotated, other, c.As(owner)} {
		good.OK("/v1/tasks", "")
	}
	for _, ended := range []*Caller{c, browser} {
		ended.Refused("/v1/tasks", "", 401, "unauthorized")
	}
	u.H2C("key", "rotate")
	for _, ended := range []*Caller{rotated, other} {
		ended.Refused("/v1/tasks", "", 401, "unauthorized")
	}
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	for request, words := range map[string]string{
		`{}`:                                      "prompt",
		`{"prompt":" \n"}`:                        "blank",
		`{"prompt":7}`:                            "prompt",
		`{"prompt":"x"`:                           "JSON",
		`{"prompt":"x","claude":"/bin/sh"}`:       "claude",
		`{"prompt":"x","skip_permissions":"no"}`:  "skip_permissions",
		`{"prompt":"x","permission_mode":"yolo"}`: "approve_all",
		`{"prompt":"x","model":"--settings={}"}`:  "model",
		`{"prompt":"x","project":"elsewhere"}`:    u.Project,
		`{"prompt":"x","isolation":"worktree"}`:   "git",
		`{"prompt":"x","skip_permissions":true,"permission_mode":"read_only"}`:   "contradicts",
		`{"prompt":` + strings.Repeat("[", 101) + strings.Repeat("]", 101) + `}`: "100",
	} {
		c.Refused("/v1/task/create", request, 400, "invalid_request", words)
	}
	c.Refused("/v1/task/create", Body("prompt", strings.Repeat("x", 16<<20)), 413, "too_large", "16")
	c.Refused("/v1/task/create", Body("prompt", "x", "sessionId", "--help"), 404, "not_found")
	c.Refused("/v1/task/create", "", 405, "method_not_allowed")
	c.Refused("/v1/task/output", "", 400, "invalid_request", "task_id")
	c.Refused("/v1/task/output?task_id=x&wait=301", "", 400, "invalid_request", "300")
	for _, path := range []string{"/v1/task", "/v1/task/", "/v1/task/output", "/v1/task/output/stream", "/v1/task/diff"} {
		c.Refused(path+"?task_id=task_1", "", 404, "not_found", "task_1")
	}
	c.Refused("/v1/task/cancel", Body("task_id", "task_1"), 404, "not_found")
	c.Refused("/v1/task/permission", Body("task_id", "task_1", "behavior", "allow"), 404, "not_found")
	Want(t, "tasks", len(c.List("").Tasks), 0)

	c.Done(c.Create("x", "project", "project"))
	c.Done(Decode[api.TaskCreateResult](t, c.OK("/v1/task/create", "\uFEFF{\r\n\"prompt\": \"x\"\r\n}\r\n")).TaskID)
}

func TestTasksEnvironmentHasNoKeyAndNoWindow(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	named := strings.TrimSpace(u.H2C("key", "add", "agent"))
	own := strings.TrimSpace(u.H2C("key", "rotate"))
	u.Env["H2C_KEY"], u.Env["MY_HEADER"], u.Env["AGENTS_KEY"] = own, "Bearer "+own, "key="+named+";"
	u.Write("~/other/file", "")
	others := u.Enable("-C", u.Path("~/other")).Key
	u.Env["ANOTHER_INBOX"] = others
	u.Env["CLAUDE_CODE_MESSAGING_TOKEN"], u.Env["HARMLESS"] = "the-windows-token", "kept"
	c := u.Enable()
	result := *c.Done(c.Create(Bash("env"), "permission_mode", "bypass")).Result
	WantText(t, result, "HARMLESS=kept")
	WantNoText(t, result, own, named, others, "the-windows-token")
}
