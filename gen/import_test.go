package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/internal/golden"
)

func importCase(t *testing.T, name string) string {
	path, err := filepath.Abs("../testdata/import/" + name)
	must(t, err)
	return path
}

func TestImportCases(t *testing.T) {
	for _, name := range []string{"shop.yaml", "modern.json", "listed.json"} {
		t.Run(name, func(t *testing.T) {
			source := importCase(t, name)
			t.Chdir(t.TempDir())
			said := gen(t, succeeded, "import", source)
			golden.Check(t, strings.TrimSuffix(source, filepath.Ext(source))+".golden", said+"\n"+golden.Read(t, "tools.yaml"))
		})
	}
}

const handWritten = `package handlers

import (
	"context"

	"example.com/shop/generated"
	"github.com/h2c/h2c/gen/toolserver"
)

func (h *Handlers) GetItemsByID(ctx context.Context, args generated.GetItemsByIDArgs) (toolserver.Content, error) {
	args.ID = "mine-" + args.ID
	return h.API.GetItemsByID(ctx, args)
}
`

func TestAnImportedAPIIsAServerWithNoGoWritten(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, "/gone") {
			w.WriteHeader(http.StatusGone)
		}
		fmt.Fprint(w, r.Method, " ", r.RequestURI)
		for _, name := range []string{"Authorization", "X-App", "X-Trace", "Cookie", "Content-Type"} {
			if value := r.Header.Get(name); value != "" {
				fmt.Fprintf(w, " %s: %s", name, value)
			}
		}
		fmt.Fprintf(w, " %s", body)
	}))
	defer api.Close()
	source := importCase(t, "shop.yaml")
	module := compile(t, "shop", func(t *testing.T) {
		gen(t, succeeded, "import", source)
		gen(t, succeeded, "init")
		write(t, "handlers/mine.go", handWritten)
		if said := gen(t, succeeded); said != "" {
			t.Errorf("with a method replaced, gen says:\n%s", said)
		}
	})
	module.wantPassingTests("generated")
	call := module.connect("API_URL="+api.URL+"/base/", "API_TOKEN=s3/cret", "API_APP=an-app")
	const key = "api_key=[token]"
	for _, c := range [][3]string{
		{"items_list_2", `{}`, "GET /base/items?" + key},
		{
			"items_list_2", `{"tag": ["a b", "c&d"], "ids": [1, 2], "sizes": ["s", "m"], "filter": {"k": "v"}, "page_size": "5", "near": {"lat": 1.5}, "X-Trace": "t", "theme": "1"}`,
			"GET /base/items?tag=a%20b&tag=c%26d&ids=1,2&sizes=s%7Cm&filter%5Bk%5D=v&page%5Bsize%5D=5&near=%7B%22lat%22%3A1.5%7D&" + key + " X-Trace: t Cookie: theme=1",
		},
		{"items_list_2", `{"api_key": "mine"}`, "invalid_request"},
		{
			"createItem", `{"name": "n", "category": {"name": "c", "children": [{"name": "d", "twin": {"name": "e", "since": "2030-01-31"}}]}, "serial": 9007199254740993}`,
			`application/json {"name":"n","category":{"name":"c","children":[{"name":"d","twin":{"name":"e","since":"2030-01-31"}}]},"serial":9007199254740993}`,
		},
		{"createItem", `{"name": "n", "category": null}`, `{"name":"n","category":null}`},
		{
			"updateItem", `{"id": "a/b?c", "query_id": false, "body_id": 0, "note": null, "tags": []}`,
			"PATCH /base/items/a%2Fb%3Fc?id=false&" + key + ` Content-Type: application/merge-patch+json {"id":0,"note":null,"tags":[]}`,
		},
		{"updateItem", `{"id": ".."}`, "invalid_request: {id} is part of the path"},
		{"updateItem", `{"id": "gone"}`, "api_error: the API answered 410 Gone\nPATCH /base/items/gone"},
		{"get_items_by_id", `{"id": "1"}`, "GET /base/items/mine-1 "},
		{"items_list", `{"id": "1"}`, "DELETE /base/items/1 Authorization: Basic [token] X-App: [token]"},
		{"putPhoto", `{"id": "1", "body": "aGk="}`, "PUT /base/items/1/photo%20%C3%BC?" + key + " Content-Type: image/png hi"},
		{"order", `{"item": ["a", "b"], "meta": {"k": ["v"]}, "note": "x=y"}`, "item=a&item=b&meta%5Bk%5D%5B0%5D=v&note=x%3Dy"},
		{"contact", `{"email": "e", "phone": "p"}`, `json {"email":"e","phone":"p"}`},
		{"adopt", `{"body": {"kind": "dog", "tricks": ["sit"]}}`, `json {"kind":"dog","tricks":["sit"]}`},
	} {
		wantText(t, call(c[0], json.RawMessage(c[1])), c[2])
	}
}

func TestImportChoosesOperations(t *testing.T) {
	source := importCase(t, "shop.yaml")
	t.Chdir(t.TempDir())
	wantText(t, gen(t, succeeded, "import", source, "--tag", "orders", "--operation", "items.list,get_items_by_id"), "3 tools")
	if text := golden.Read(t, "tools.yaml"); !strings.Contains(text, "name: items_list_2") || strings.Contains(text, "Category") {
		t.Errorf("a name depends on the selection, or an unused type is there:\n%s", text)
	}
	wantText(t, gen(t, failed, "import", source, "--force", "--tag", "item"), `no operation has the tag "item"; did you mean "items"?`)
	wantText(t, gen(t, failed, "import", source, "--force", "--tag", "x"), "the document has items, orders")
	wantText(t, gen(t, failed, "import", source, "--force", "--operation", "remote"), "is a URL, which is never fetched", "no operation to import")
}

func TestImportWarnsOfItsCost(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "api.yaml", largeDocument(manyTools+1))
	wantText(t, gen(t, succeeded, "import", "api.yaml"), "41 tools", "warning: a model that is given these tools spends about", "--tag: t0 (14), t1 (14), t2 (13)")
}

// largeDocument has so many operations, each of whose bodies leads to all of the others' several times over.
func largeDocument(operations int) string {
	var paths, schemas strings.Builder
	for i := range operations {
		fmt.Fprintf(&paths, "  /p%d: {post: {tags: [t%d], requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/S%[1]d'}}}}}}\n", i, i%3)
		fmt.Fprintf(&schemas, "    S%d: {properties: {a: {$ref: '#/components/schemas/S%d'}, b: {$ref: '#/components/schemas/S%[2]d'}}}\n", i, (i+1)%operations)
	}
	return "openapi: 3.0.0\npaths:\n" + paths.String() + "components:\n  schemas:\n" + schemas.String()
}

func TestImportWritesNothingWhenItFails(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		`{"swagger": "2.0", "paths": {}}`:        "Swagger 2.0",
		"openapi: 4.0.0":                         `OpenAPI "4.0.0"`,
		"openapi: 3.1\npaths: []":                "paths must be a mapping",
		"{\"openapi\": \"3.0.0\",\n\"paths\": {": "source:2: invalid JSON",
		"openapi: 3.0.0\n\tpaths: {}":            "source:2:1: invalid YAML",
		"openapi: 3.0.0\nx: " + strings.Repeat("[", 200) + strings.Repeat("]", 200): "nested more than 100 deep",
		"":                                 "the file is empty",
		"<html>Not found</html>":           "neither an OpenAPI document nor",
		"server: {name: a}\ntools: []":     "a spec already",
		`{"error": {"message": "denied"}}`: "denied",
	} {
		write(t, "source", content)
		wantText(t, gen(t, failed, "import", "source"), want)
	}
	for _, args := range []string{"", "a b", "a -- b", "--", "--tag t -- a", "a --header x:y", "http://a --header secret"} {
		wantText(t, gen(t, misused, append([]string{"import"}, strings.Fields(args)...)...), "Usage:")
	}
	if files := snapshot(t); len(files) != 1 {
		t.Errorf("left behind: %v", files)
	}
}

func TestImportOverwritesOnlyWhenTold(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "list.json", `[{"name": "a"}]`)
	write(t, "tools.yaml", "mine")
	wantText(t, gen(t, failed, "import", "list.json"), "tools.yaml exists already")
	wantText(t, gen(t, failed, "import", "list.json", "--spec", "list.json", "--force"), "is what you are importing")
	gen(t, failed, "import", "absent.json", "--force")
	wantText(t, golden.Read(t, "tools.yaml"), "mine")
	gen(t, succeeded, "import", "list.json", "--force")
	write(t, "reply.txt", "event: message\r\ndata: {\"result\":{\"tools\":[{\"name\":\"a\"}]}}\r\n\r\n")
	gen(t, succeeded, "import", "reply.txt", "--spec", "curl.yaml")
	for _, imported := range []string{"tools.yaml", "curl.yaml"} {
		wantText(t, gen(t, succeeded, "diff", "list.json", imported), "no changes")
	}
}

// liveServer serves MCP to callers with a key, two items a page.
func liveServer(t *testing.T) (*mcp.Server, []string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "live", Version: "2"}, &mcp.ServerOptions{PageSize: 2, Instructions: "Be kind."})
	for _, name := range []string{"a", "b", "c"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object", "properties": {"n": {"type": "integer"}}}`)}, nil)
		server.AddPrompt(&mcp.Prompt{Name: name, Arguments: []*mcp.PromptArgument{{Name: "n", Required: true}}}, nil)
		server.AddResource(&mcp.Resource{Name: name, URI: "live://" + name}, nil)
		server.AddResourceTemplate(&mcp.ResourceTemplate{Name: name + "_by_id", URITemplate: "live://" + name + "/{id}"}, nil)
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return server, []string{front.URL, "--header", "Authorization: Bearer key"}
}

func TestImportAndGuardALiveServer(t *testing.T) {
	t.Chdir(t.TempDir())
	server, login := liveServer(t)
	wantText(t, gen(t, failed, "import", login[0]), "401 Unauthorized; give its login with --header")
	if _, err := os.Stat("tools.yaml"); err == nil {
		t.Error("a failed import wrote the spec")
	}
	wantText(t, gen(t, succeeded, append([]string{"import"}, login...)...), "3 tools, 6 resources and 3 prompts")
	guard := append([]string{"diff", "tools.yaml", "--fail-on", "look"}, login...)
	wantText(t, gen(t, succeeded, guard...), "no changes")

	// None of this shows in what a server lists.
	edit(t, "tools.yaml", "tools:\n  - name: a\n", "errors: {gone: {status: 410}}\ntools:\n  - {name: rest, http: {method: GET, path: /r, only: true}}\n"+
		"  - name: a\n    scope: read\n    timeout: 1m\n    http: {method: GET, path: /a}\n")
	edit(t, "tools.yaml", "arguments: [{name: n, required: true}]", "inputSchema: {type: object, properties: {n: {type: integer}}, required: [n]}\n    complete: [n]")
	wantText(t, gen(t, succeeded, guard...), "no changes")

	write(t, "nameless.json", `{"tools": []}`)
	gen(t, succeeded, append([]string{"diff", "nameless.json", "--fail-on", "look"}, login...)...)

	server.RemoveTools("c")
	server.AddTool(&mcp.Tool{Name: "a", InputSchema: json.RawMessage(`{"type": "object", "properties": {"n": {"type": "string"}}}`)}, nil)
	wantText(t, gen(t, failed, guard...), "tools.yaml:18:12: breaking: tools.a.input.n: the type was integer and is now string", "tools.c: the tool was removed")
	wantText(t, gen(t, noVerdict, "diff", "tools.yaml", login[0]), "401")
}

func BenchmarkImport(b *testing.B) {
	for _, operations := range []int{10, 1000} {
		b.Run(fmt.Sprint(operations), func(b *testing.B) {
			b.Chdir(b.TempDir())
			write(b, "api.yaml", largeDocument(operations))
			for b.Loop() {
				gen(b, succeeded, "import", "api.yaml", "--force")
			}
		})
	}
}

func TestImportBoundsAnInputThatLeadsEverywhere(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "api.yaml", largeDocument(1000))
	wantText(t, gen(t, succeeded, "import", "api.yaml", "--operation", "post_p0"), "post_p0 (POST /p0): its input is larger than 64 KB, so the deeper parts of a, b are not described")
	gen(t, succeeded, "lint", "--budget", "1000")
}

func TestImportEndsOnSchemasThatMultiply(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		schema string
		code   int
		want   string
	}{
		{"{allOf: [NEXT, NEXT], required: [a]}", succeeded, "1 tool"},
		{"{oneOf: [NEXT, NEXT]}", succeeded, "deeper parts of body are not described"},
		{"{oneOf: [NEXT, {type: integer}]}", succeeded, "deeper parts of body are not described"},
		{"{properties: {pNUMBER: {}}, oneOf: [NEXT, {allOf: [NEXT, {properties: {qNUMBER: {}}}]}]}", failed, "combine in too many ways"},
	} {
		const levels = 200
		lines := []string{"openapi: 3.0.0\npaths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/x/0'}}}}}}}\nx:"}
		for i := range levels {
			lines = append(lines, strings.NewReplacer("NUMBER", fmt.Sprint(i), "NEXT", fmt.Sprintf("{$ref: '#/x/%d'}", i+1)).Replace(c.schema))
		}
		write(t, "api.yaml", strings.Join(append(lines, "{type: object}"), "\n- "))
		wantText(t, gen(t, c.code, "import", "api.yaml", "--force"), c.want)
	}
}
