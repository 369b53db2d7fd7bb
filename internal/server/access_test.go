package server_test

import (
	"errors"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/access"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestEverythingButHealthNeedsAKeyAndNothingServesAForeignSite(t *testing.T) {
	t.Parallel()
	c := start(newUser(t), "hosts", "h2c.example.com")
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
	u := newUser(t)
	owner := start(u)
	agent, phone, viewer := owner.withKey("agent", "read", "submit"), owner.withKey("phone", "read", "approve"), owner.withKey("viewer", "read")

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

	own, err := owner.keys.InboxSecret()
	sandbox.Must(t, err)
	Want(t, "who has the inbox's own key", owner.Done(owner.As(own).Create("x", "permission_mode", "bypass")).SubmittedBy, "owner")
}

func TestRevokingOrRotatingAKeyCountsAtOnce(t *testing.T) {
	t.Parallel()
	owner := start(newUser(t))
	agent := owner.withKey("agent", "read", "submit")
	code := Decode[api.SignInCodeResult](t, owner.OK("/v1/session/code", Body("key", "agent"))).Code
	browser := owner.As(Decode[api.SignInResult](t, owner.As(code).OK("/v1/session", "{}")).Token)
	owner.As(code).Refused("/v1/session", "{}", 401, "unauthorized")
	browser.Refused("/v1/session/code", Body("key", "owner"), 403, "forbidden")

	id := browser.Create("@@hang")
	_ = browser.Follow(id, 0, func(e Event) bool { // returns only because the key goes
		if e.Chunk != nil {
			sandbox.Must(t, owner.keys.Revoke("agent"))
		}
		return true
	})
	agent.Refused("/v1/tasks", "", 401, "unauthorized")
	browser.Refused("/v1/tasks", "", 401, "unauthorized")

	rotated, err := owner.keys.Rotate(access.Owner)
	sandbox.Must(t, err)
	owner.Refused("/v1/tasks", "", 401, "unauthorized")
	Want(t, "status", owner.As(rotated).Peek(id).Status, api.StatusRunning)
}

func TestATasksEnvironmentHasNoKeyAndNoWindow(t *testing.T) {
	keys := access.NewKeys(home.Dir(t.TempDir()))
	owner, ownerErr := keys.OwnerSecret()
	named, namedErr := keys.Add("agent", access.Scopes())
	others, othersErr := keys.At("other").InboxSecret()
	sandbox.Must(t, errors.Join(ownerErr, namedErr, othersErr))
	for name, value := range map[string]string{
		"H2C_KEY": owner, "MY_HEADER": "Bearer " + owner, "AGENTS_KEY": "key=" + named + ";", "ANOTHER_INBOX": others,
		"CLAUDE_CODE_MESSAGING_TOKEN": "the-windows-token", "HARMLESS": "kept",
	} {
		t.Setenv(name, value)
	}
	env := strings.Join(server.WorkerEnv(config.Default(), keys), "\n")
	WantText(t, env, "HARMLESS=kept")
	WantNoText(t, env, owner, named, others, "the-windows-token")
}
