package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/h2c/h2c/gen/internal/golden"
)

// echoHandlers answers each call with the arguments that it got.
const echoHandlers = `package handlers

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/larger/generated"
	"github.com/h2c/h2c/gen/toolserver"
)

type Handlers struct{}

func echo(args any) (toolserver.Content, error) {
	data, err := json.Marshal(args)
	return toolserver.Text(string(data)), err
}

func (*Handlers) Search(_ context.Context, args generated.SearchArgs) (toolserver.Content, error) { return echo(args) }
func (*Handlers) Find(_ context.Context, args generated.FindArgs) (toolserver.Content, error)     { return echo(args) }
func (*Handlers) Either(_ context.Context, args generated.EitherArgs) (toolserver.Content, error) { return echo(args) }

func (*Handlers) Plan(_ context.Context, args generated.PlanArgs) (generated.Span, error) {
	if args.Work == nil {
		data, err := json.Marshal(args)
		return generated.Span{}, fmt.Errorf("got %s, %v", data, err)
	}
	return generated.Span{From: args.Work.From.AddDate(1, 0, 0), Length: 2 * args.Work.Length}, nil
}
`

func TestALargerServer(t *testing.T) {
	text := golden.Read(t, "../testdata/gen/cases/larger.yaml")
	module := compile(t, "larger", func(t *testing.T) {
		write(t, "tools.yaml", text)
		write(t, "handlers/handlers.go", echoHandlers)
		gen(t, succeeded, "init")
		wantText(t, golden.Read(t, "generated/openapi.json"), `"name": "cursor"`, `"name": "number"`, `"deprecated": true`)
	})

	call := module.connect()
	for _, c := range []struct{ tool, args, want string }{
		{"search", `{"project":"a","limit":"7","cursor":null,"ids":"[1]"}`, `{"limit":7,"by":"due","project":"a","then":"asc","ids":[1]}`},
		{"search", `{"project":"a","limit":"51"}`, "limit must be at most 50"},
		{"search", `{"project":"a","limt":1}`, "limt is not a known field"},
		{"search", `{"project":null}`, "project must be a string, not null"},
		{"find", `{"filter":"{\"any\":[{\"done\":\"true\"}]}"}`, `{"filter":{"any":[{"done":true}]},"limit":20}`},
		{"plan", `{"work":{"from":"2030-01-31T09:30:00+01:00"}}`, `{"from":"2031-01-31T09:30:00+01:00","length":"PT2H0M0S"}`},
		{"plan", `{"work":{"from":"next tuesday"}}`, "work.from must be a date and time with a zone"},
		{"plan", `{"work":{"from":"9999-01-01T00:00:00Z"}}`, "breaks its outputSchema: from must be a date and time"},
		{"plan", `{"day":null,"host":null,"at":{"X":1.0}}`, `{"day":null,"size":3,"at":{"X":1,"Y":7}}`},
		{"plan", `{"serial":18446744073709551615}`, `"serial":18446744073709551615`},
		{"plan", `{"serial":18446744073709551616}`, "serial must be from 0 to 18446744073709551615"},
		{"plan", `{"network":"10.0.0.0"}`, "network is not valid: "},
		{"plan", `{"size":256}`, "size is not valid: number 256 does not fit"},
		{"plan", `{"small":2147483648}`, "small must be at most 2147483647"},
		{"plan", `{"grace":"soon"}`, "grace is not valid: it must be an ISO 8601 duration"},
		{"plan", `{"owner":"ada"}`, "owner: must be an email address"},
	} {
		wantText(t, call(c.tool, json.RawMessage(c.args)), c.want)
	}

	request := listen(t, module.command("-http", "127.0.0.1:0"))
	for _, c := range []struct{ method, path, body, want string }{
		{"GET", "/projects/a/issues?limit=1&ids=2&ids=3", "", `{"limit":1,"by":"due","project":"a","then":"asc","ids":[2,3]}`},
		{"GET", "/projects/a/issues?limit=null&ids=[2,3]", "", `{"limit":5,"by":"due","project":"a","then":"asc","ids":[2,3]}`},
		{"GET", "/projects/a/issues?limt=1", "", "limt is not a known field"},
		{"GET", "/either?number=1", "", `{"number":1}`},
		{"POST", "/plan", `{"size":null,"small":"4"}`, `{"size":9,"small":4}`},
		{"POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`, `"name":"larger"`},
	} {
		wantText(t, strings.ReplaceAll(request(c.method, c.path, c.body), `\"`, `"`), c.want)
	}
}

// listen starts a program of gen init with -http, and returns a function that sends a request and returns the answer's body.
func listen(t *testing.T, server *exec.Cmd) func(method, path, body string) string {
	log, err := server.StderrPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		must(t, server.Process.Kill())
		_ = server.Wait() // it reports the kill
	})
	line, err := bufio.NewReader(log).ReadString('\n')
	must(t, err)
	base := regexp.MustCompile(`http://\S+`).FindString(line)
	return func(method, path, body string) string {
		req, err := http.NewRequest(method, base+path, strings.NewReader(body))
		must(t, err)
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		res, err := http.DefaultClient.Do(req)
		must(t, err)
		defer res.Body.Close()
		answer, err := io.ReadAll(res.Body)
		must(t, err)
		return string(answer)
	}
}

func TestASpecInSeveralFiles(t *testing.T) {
	enterModule(t)
	write(t, "api/tools.yaml", "include: [notes/tools.yaml]")
	wantText(t, gen(t, failed, "-spec", "api/tools.yaml"), `api/tools.yaml:1:11: cannot include "api/notes/tools.yaml"`)
	write(t, "api/notes/tools.yaml", "tools: [{name: note_get}]")
	wantText(t, gen(t, succeeded, "-spec", "api/tools.yaml"), "created handlers/note_get.go")
	edit(t, "api/notes/tools.yaml", "note_get", "note_get, scope: read")
	wantText(t, gen(t, failed, "check", "-spec", "api/tools.yaml"), "generated/server.go is out of date")
}

func TestGoTypesInPackagesWithAwkwardNames(t *testing.T) {
	compile(t, "awkward", func(t *testing.T) {
		for dir, name := range map[string]string{"c": "c", "args": "args", "wire": "wire", "go-ids/v2": "ids"} {
			write(t, dir+"/type.go", "package "+name+"\n\ntype T struct{}\n")
		}
		write(t, "tools.yaml", `tools:
  - name: a
    http: {method: POST, path: /a}
    inputSchema:
      properties:
        c: {type: object, x-go-type: example.com/awkward/c.T}
        wire: {type: object, x-go-type: example.com/awkward/wire.T}
        id: {type: object, x-go-type: example.com/awkward/go-ids/v2.T}
    outputSchema: {type: object, x-go-type: example.com/awkward/args.T}
`)
		gen(t, succeeded)
	})
}

func TestGoTypesThatCannotBeImported(t *testing.T) {
	enterModule(t)
	write(t, "tools.yaml", "tools: []\nserver: {goTypes: {uuid: guid.GUID, date: example.com/user/handlers.Day, email: strings.Builder}}")
	want := "tools.yaml:2:26: there is no package guid; give its whole import path, as in net/netip.Addr\n" +
		"tools.yaml:2:43: Day cannot be in the handlers' package, which imports the generated one; give it a package of its own\n"
	if got := gen(t, failed); got != want {
		t.Errorf("got %s", got)
	}
}
