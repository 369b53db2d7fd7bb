package toolserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/h2c/h2c/gen/internal/fixture"
	"github.com/h2c/h2c/gen/internal/fixture/generated"
	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/wire"
)

// identify is a program's middleware: it puts the caller named in a header into the context.
func identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := r.Header.Get("X-Caller"); name != "" {
			r = r.WithContext(context.WithValue(r.Context(), fixture.Caller{}, name))
		}
		next.ServeHTTP(w, r)
	})
}

func anyoneKnown(ctx context.Context, scope string) error {
	if ctx.Value(fixture.Caller{}) == nil {
		return fmt.Errorf("strangers may not %s", scope)
	}
	return nil
}

func listen(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(identify(handler))
	t.Cleanup(server.Close)
	return server
}

// exchange sends a request such as "GET /notes/a", and returns the status and the body on one line.
func exchange(t *testing.T, url, request, body string, headers ...string) string {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, url+path, io.MultiReader(strings.NewReader(body)))
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		if name, value, ok := strings.Cut(header, ": "); name == "Host" {
			req.Host = value
		} else if ok {
			req.Header.Set(name, value)
		}
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%d %s", res.StatusCode, answer)
}

func TestREST(t *testing.T) {
	t.Parallel()
	url := listen(t, newServer(toolserver.Options{Authorize: anyoneKnown}).RESTHandler()).URL
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"tags":["é"]}`)
	const invalid = `400 {"error":"invalid_request","message":"`
	for _, c := range []struct{ request, header, body, want string }{
		{"GET /notes/a", "", "", `200 {"id":"a","limit":50}`},
		{"HEAD /notes/a", "", "", `200 `},
		{"GET /notes/a%2Fb/?limit=2&tags=1&tags=x+y&pinned=false&data={%22a%22:1}", "", "", `200 {"id":"a/b","limit":2,"tags":["1","x y"],"pinned":false,"data":{"a":1}}`},
		{"GET /notes/a?id=b&trace=1", "X-Trace: 2", "", `200 {"id":"a","limit":50,"trace":2}`},
		{"GET /notes/a?limit=1,%22pinned%22:true", "", "", invalid + `limit must be an integer, not a string"}`},
		{"GET /notes/a?limit=1&limit=2", "", "", invalid + `\"limit\" is given twice"}`},
		{"GET /notes/a?limt=1", "", "", invalid + `limt is not a known field`},
		{"GET /notes/a?due=%ff", "", "", invalid + `\"due\" is not UTF-8"}`},
		{"GET /notes/a?due=%z", "", "", invalid + `the query is malformed`},
		{"GET /notes/missing", "", "", `404 {"error":"not_found","message":"reading: no note \"missing\""}`},

		{"PUT /notes/a", "", "", `200 {"id":"a","limit":10}`},
		{"PUT /notes/a", "Content-Type: text/plain", `{"id":"b","due":null}`, `200 {"id":"a","limit":10,"due":null}`},
		{"PUT /notes/a", "", "\ufeff{\r\n\"data\": {\r\n\"a\": 1}}\r\n", `200 {"id":"a","limit":10,"data":{"a":1}}`},
		{"PUT /notes/a", "", utf16, `200 {"id":"a","limit":10,"tags":["é"]}`},
		{"PUT /notes/a", "", "{\"due\":\"\xe9\"}", invalid + `invalid JSON at byte 8: not UTF-8"}`},
		{"PUT /notes/a", "", `due=now`, invalid + `invalid JSON at byte 0`},
		{"PUT /notes/a", "", `[]`, invalid + `the value must be an object, not an array"}`},
		{"POST /misbehave", "", strings.Repeat("[", wire.MaxDepth+1), invalid + `invalid JSON at byte 100: nested more than 100 deep"}`},
		{"POST /misbehave", "", strings.Repeat(" ", toolserver.MaxMessage+1), `413 {"error":"too_large","message":"the message is larger than 16 MB"}`},

		{"POST /misbehave", "", `{"how":"busy"}`, `429 {"error":"busy","message":"come back later"}`},
		{"POST /misbehave", "", `{"how":"fail"}`, `500 {"error":"internal","message":"the disk is on fire"}`},
		{"POST /misbehave", "", `{"how":"panic"}`, `500 {"error":"internal","message":"misbehave panicked; the server's log has the details"}`},
		{"POST /whoami", "X-Caller: ada", "", `200 {"content":[{"type":"text","text":"ada"}]}`},
		{"POST /whoami", "", "{", `403 {"error":"forbidden","message":"strangers may not read"}`},
		{"POST /notes/a", "", "", `405 {"error":"method_not_allowed","message":"use GET, PUT on this route"}`},
		{"GET /notes", "", "", `404 {"error":"not_found"`},
		{"GET /openapi.json", "", "", "200 {\n  \"openapi\": \"3.1.0\""},

		{"GET /notes/a", "Host: example.test", "", `403 {"error":"forbidden"`},
		{"GET /notes/a", "Host: localhost:1", "", `200`},
		{"GET /notes/a", "Origin: http://example.test", "", `403 {"error":"forbidden"`},
		{"GET /notes/a", "Origin: null", "", `403 {"error":"forbidden"`},
		{"GET /notes/a", "Origin: " + url, "", `200`},

		{"GET /events?after=0", "Last-Event-ID: 1", "", "200 id: 2\ndata: {\"type\":\"text\",\"text\":\"line\\n2\"}\n\ndata: {\"type\":\"end\"}\n\n"},
		{"GET /events?after=2&then=panic", "", "", "200 event: error\ndata: {\"error\":\"internal\""},
		{"GET /events?then=refuse", "", "", `429 {"error":"busy"`},
	} {
		if got := exchange(t, url, c.request, c.body, c.header); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s %.40q\n got %.300s\nwant %s", c.request, c.header, c.body, got, c.want)
		}
	}
}

func TestOriginChecksCanBeLeftToTheProgram(t *testing.T) {
	url := listen(t, newServer(toolserver.Options{SkipOriginChecks: true}).RESTHandler()).URL
	if got := exchange(t, url, "GET /notes/a", "", "Host: example.test", "Origin: http://other.test"); !strings.HasPrefix(got, "200") {
		t.Error(got)
	}
}

func TestRESTTimeoutAndPanicLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged bytes.Buffer
		handler := newServer(toolserver.Options{Logger: slog.New(slog.NewTextHandler(&logged, nil))}).RESTHandler()
		for how, want := range map[string]int{"wait": http.StatusGatewayTimeout, "slow": http.StatusOK, "panic": http.StatusInternalServerError} {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/misbehave", strings.NewReader(`{"how":"`+how+`"}`)))
			if w.Code != want {
				t.Errorf("%s: got %d, want %d", how, w.Code, want)
			}
		}
		if text := logged.String(); !strings.Contains(text, "a secret") || !strings.Contains(text, "fixture.go") {
			t.Errorf("the log lacks the panic's value or stack: %s", text)
		}
	})
}

// A flushLog marks each flush in the body.
type flushLog struct{ *httptest.ResponseRecorder }

func (f flushLog) Flush() { f.Body.WriteString("|") }

func TestStreamFlushesAndBeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 31*time.Second)
		defer cancel()
		w := flushLog{httptest.NewRecorder()}
		newServer(toolserver.Options{}).RESTHandler().ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/events?then=wait", nil))
		time.Sleep(time.Minute)
		want := "|id: 1\ndata: {\"type\":\"text\",\"text\":\"line\\n1\"}\n\nid: 2\ndata: {\"type\":\"text\",\"text\":\"line\\n2\"}\n\n|: heartbeat\n\n|: heartbeat\n\n|"
		if got := w.Body.String(); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if h := w.Header(); h.Get("Content-Type") != "text/event-stream" || h.Get("X-Accel-Buffering") != "no" {
			t.Errorf("headers: %v", h)
		}
	})
}

func TestClientRoundTrips(t *testing.T) {
	client := generated.NewClient(listen(t, newServer(toolserver.Options{}).RESTHandler()).URL+"/", nil)
	for _, id := range []string{"a", "..", "a/b?c#d%", "é ü"} {
		note := generated.Note{
			ID: id, Limit: 7, Tags: []string{"1", "", "x&y"}, Pinned: new(false), Trace: new(int64(-4)),
			Due: wire.Some("null"), Data: json.RawMessage(`{"n":1e400}`),
		}
		for name, call := range map[string]toolserver.Method[generated.Note, generated.Note]{"PUT": client.PutNote, "GET": client.GetNote} {
			if got, err := call(t.Context(), note); err != nil || !cmp.Equal(got, note) {
				t.Errorf("%s %q: %v\n%s", name, id, err, cmp.Diff(note, got))
			}
		}
	}
}

func TestClientErrorsKeepTheirCodes(t *testing.T) {
	ctx, client := t.Context(), generated.NewClient(listen(t, newServer(toolserver.Options{}).RESTHandler()).URL, nil)
	_, missing := client.GetNote(ctx, generated.Note{ID: "missing"})
	_, invalid := client.GetNote(ctx, generated.Note{})
	_, forbidden := client.Whoami(ctx, generated.WhoamiArgs{})
	_, refused := client.Follow(ctx, generated.FollowArgs{Then: generated.FollowArgsThenRefuse})
	_, unrouted := client.Confirm(ctx, generated.ConfirmArgs{})
	for err, want := range map[error]toolserver.Code{
		missing: generated.ErrNotFound, invalid: toolserver.ErrInvalidRequest, forbidden: toolserver.ErrForbidden,
		refused: generated.ErrBusy, unrouted: toolserver.ErrNotFound,
	} {
		if !errors.Is(err, want) || toolserver.CodeOf(err) != want {
			t.Errorf("got %v, want the code %s", err, want)
		}
	}
	wrapped := generated.ErrBusy.Errorf("retry: %w", missing)
	if toolserver.CodeOf(wrapped) != generated.ErrBusy || !errors.Is(wrapped, generated.ErrNotFound) {
		t.Errorf("%v should have the outer code and still match the inner", wrapped)
	}
}

func TestClientStreams(t *testing.T) {
	live := listen(t, newServer(toolserver.Options{}).RESTHandler()).URL
	canned := func(body string) string {
		return listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })).URL
	}
	const end = `data: {"type":"end"}`
	for _, c := range []struct {
		url  string
		args generated.FollowArgs
		want string
	}{
		{live, generated.FollowArgs{After: 1}, `2{"type":"text","text":"line\n2"} {"type":"end"} `},
		{live, generated.FollowArgs{After: 2, Then: generated.FollowArgsThenFail}, "busy: the log has gone"},
		{canned(": hi\r\n\r\ndata: {\"type\":\"new\"}\r\n\r\nid:3\r\n" + end + "\r\n\r\n"), generated.FollowArgs{}, `{"type":"new"} 3{"type":"end"} `},
		{canned(end + "\n\n" + end + "\n"), generated.FollowArgs{}, `{"type":"end"} : unexpected EOF`},
	} {
		stream, err := generated.NewClient(c.url, nil).Follow(t.Context(), c.args)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for event, err := range stream {
			if data, _ := json.Marshal(event.Data); err == nil {
				fmt.Fprintf(&got, "%s%s ", event.ID, data)
			} else {
				fmt.Fprintf(&got, "%s: %v", toolserver.CodeOf(err), err)
			}
		}
		if got.String() != c.want {
			t.Errorf("got  %s\nwant %s", &got, c.want)
		}
	}
}
