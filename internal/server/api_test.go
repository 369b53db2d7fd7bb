package server_test

import (
	"os"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := start(u)
	for request, words := range map[string]string{
		`{}`:                                      "prompt",
		`{"prompt":" \n"}`:                        "blank",
		`{"prompt":7}`:                            "prompt",
		`{"prompt":"x"`:                           "JSON",
		`{"prompt":"x","claude":"/bin/sh"}`:       "claude",
		`{"prompt":"x","skip_permissions":"no"}`:  "skip_permissions",
		`{"prompt":"x","permission_mode":"yolo"}`: "approve_all",
		`{"prompt":"x","model":"--settings={}"}`:  "model",
		`{"prompt":"x","webhook":"http://x/a"}`:   "webhook",
		`{"prompt":"x","project":"elsewhere"}`:    u.Project,
		`{"prompt":"x","isolation":"worktree"}`:   "git",
		`{"prompt":"x","skip_permissions":true,"permission_mode":"read_only"}`:   "contradicts",
		`{"prompt":` + strings.Repeat("[", 101) + strings.Repeat("]", 101) + `}`: "100",
	} {
		c.Refused("/v1/task/create", request, 400, "invalid_request", words)
	}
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

func TestInboxServesTheOpenAPIDocumentThatResponsesAreCheckedAgainst(t *testing.T) {
	t.Parallel()
	committed, err := os.ReadFile(OpenAPIFile)
	sandbox.Must(t, err)
	served := start(newUser(t)).OK("/openapi.json", "")
	Want(t, "the document", Decode[Object](t, served), Decode[Object](t, string(committed)))

	schema, err := OpenAPI().Schema("paths", "/health", "get", "responses", "200", "content", "application/json", "schema")
	sandbox.Must(t, err)
	if schema.Validate(Object{"status": "fine"}) == nil {
		t.Error("the check accepts a wrong answer")
	}
}
