package toolserver_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/tooltest"
)

// A badge signs each request with whatever name it holds at the time.
type badge struct{ name atomic.Value }

func (b *badge) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-Caller", b.name.Load().(string))
	return http.DefaultTransport.RoundTrip(r)
}

// dial opens a session at a version of MCP with the Handler at url. It ends with the test.
func dial(t *testing.T, url, version string, via http.RoundTripper, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	hc := &http.Client{Transport: via}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: hc}
	if version == "2024-11-05" {
		transport = &mcp.SSEClientTransport{Endpoint: url + "/sse", HTTPClient: hc}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, options)
	session, err := client.Connect(context.WithoutCancel(t.Context()), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("negotiated %s", got)
	}
	return session
}

func eachVersion(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range mcp.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

// eachHTTPTransport runs test with a session on every pairing of an HTTP transport and a protocol version.
func eachHTTPTransport(t *testing.T, options *mcp.ClientOptions, test func(*testing.T, *mcp.ClientSession, *badge)) {
	eachVersion(t, func(t *testing.T, version string) {
		server, b := newServer(toolserver.Options{Authorize: anyoneKnown}), new(badge)
		b.name.Store("first")
		test(t, dial(t, listen(t, server.Handler()).URL, version, b, options), b)
	})
}

func answering(answer func()) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		answer()
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"sure": true}}, nil
	}}
}

// outcome returns a tool's text, or the protocol's error.
func outcome(t *testing.T, session *mcp.ClientSession, tool, args string) string {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		return err.Error()
	}
	return toolserver.Content(result.Content).String()
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %.500q", part, got)
		}
	}
}

func wantText(t *testing.T, session *mcp.ClientSession, tool, want string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
	if err != nil {
		t.Fatal(err)
	}
	if got := toolserver.Content(result.Content).String(); got != want {
		t.Errorf("%s answered %.200q, want %.200q", tool, got, want)
	}
}

func TestEachCallSeesItsOwnRequest(t *testing.T) {
	eachHTTPTransport(t, nil, func(t *testing.T, session *mcp.ClientSession, b *badge) {
		wantText(t, session, "whoami", "first")
		b.name.Store("second")
		wantText(t, session, "whoami", "second")
		wantIn(t, listed(t, session), "whoami", "secret")
		b.name.Store("")
		wantText(t, session, "whoami", "forbidden: strangers may not read")
		if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "notes://secret"}); err == nil {
			t.Error("a stranger read a resource with a scope")
		}
	})
}

func TestQuestionsOnEveryTransport(t *testing.T) {
	var asked atomic.Int32
	eachHTTPTransport(t, answering(func() { asked.Add(1) }), func(t *testing.T, session *mcp.ClientSession, _ *badge) {
		wantText(t, session, "confirm", "deleted")
		if n := asked.Swap(0); n != 2 {
			t.Errorf("asked %d times, want 2", n)
		}
	})
	eachHTTPTransport(t, nil, func(t *testing.T, session *mcp.ClientSession, _ *badge) {
		wantText(t, session, "confirm", "nobody to ask")
	})
}

func TestStateIsTiedToItsCall(t *testing.T) {
	session := tooltest.Connect(t, newServer(toolserver.Options{}), &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}},
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	answer := func(what, key, state string) (*mcp.CallToolResult, error) {
		return session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "confirm", Arguments: map[string]string{"what": what}, RequestState: state,
			InputResponses: mcp.InputResponseMap{key: &mcp.ElicitResult{Action: "accept", Content: map[string]any{"sure": true}}},
		})
	}
	half, err := answer("a", "sure", "")
	if err != nil || half.InputRequests["sure#2"] == nil {
		t.Fatalf("got %+v, %v; want the second question", half, err)
	}
	if _, err := answer("b", "sure#2", half.RequestState); err == nil {
		t.Error("the state was accepted with other arguments")
	}
	if _, err := answer("a", "sure#2", "A"+half.RequestState[1:]); err == nil {
		t.Error("a changed state was accepted")
	}
	if done, err := answer("a", "sure#2", half.RequestState); err != nil || toolserver.Content(done.Content).String() != "deleted" {
		t.Errorf("got %+v, %v", done, err)
	}
}

// inTurn sends each request to the next of some servers, as a load balancer does.
func inTurn(t *testing.T, options ...toolserver.Options) (url string) {
	var replicas []http.Handler
	for _, each := range options {
		replicas = append(replicas, newServer(each).Handler())
	}
	var turn atomic.Int64
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replicas[int(turn.Add(1))%len(replicas)].ServeHTTP(w, r)
	})).URL
}

func TestReplicasShareAFormIfTheyShareAKey(t *testing.T) {
	keyed := func(key string) toolserver.Options { return toolserver.Options{StateKey: []byte(key)} }
	for url, want := range map[string]string{
		inTurn(t, keyed("one key"), keyed("one key\r\n")): "deleted",
		inTurn(t, keyed("one key"), keyed("another")):     "StateKey",
		inTurn(t, keyed(""), keyed("\n")):                 "StateKey",
	} {
		wantIn(t, outcome(t, dial(t, url, "2026-07-28", nil, answering(func() {})), "confirm", "{}"), want)
	}
}

func TestStatelessReplicasServeOlderClients(t *testing.T) {
	url := inTurn(t, toolserver.Options{Stateless: true}, toolserver.Options{Stateless: true})
	for _, version := range []string{"2025-03-26", "2025-06-18", "2025-11-25"} {
		session := dial(t, url, version, nil, answering(func() {}))
		wantIn(t, outcome(t, session, "put_note", `{"id":"a"}`), `"limit":10`)
		wantText(t, session, "confirm", "nobody to ask")
		wantIn(t, outcome(t, session, "summarize", "{}"), "without sessions", "2026-07-28")
	}
	wantIn(t, exchange(t, url, "GET /sse", ""), "404")
}

func TestHTTPPlusSSEWorksUnderAPrefix(t *testing.T) {
	url := listen(t, http.StripPrefix("/a/b", newServer(toolserver.Options{}).Handler())).URL
	wantIn(t, outcome(t, dial(t, url+"/a/b", "2024-11-05", nil, nil), "put_note", `{"id":"a"}`), `"limit":10`)
}

func TestACancelledCallOnHTTPPlusSSEIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network, stop, served := startServe(t, newServer(toolserver.Options{}).Handler())
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		call := &mcp.CallToolParams{Name: "misbehave", Arguments: map[string]string{"how": "wait"}}
		if _, err := dial(t, "http://a", "2024-11-05", network.transport(), nil).CallTool(ctx, call); err == nil {
			t.Fatal("it was answered")
		}
		stop()
		if err := <-served; err != nil { // it would wait for that answer
			t.Error(err)
		}
		time.Sleep(time.Minute)
	})
}

func TestQuietStreamsSurviveAProxy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newServer(toolserver.Options{}).Handler()
		send := func(method, path, body, session string) *httptest.ResponseRecorder {
			ctx, cancel := context.WithTimeout(t.Context(), 31*time.Second)
			defer cancel()
			w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body))
			r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}, "Mcp-Session-Id": {session}}
			handler.ServeHTTP(w, r)
			return w
		}
		session := send(http.MethodPost, "/mcp", initialize, "").Header().Get("Mcp-Session-Id")
		defer send(http.MethodDelete, "/mcp", "", session)
		for _, path := range []string{"/mcp", "/sse"} {
			w := send(http.MethodGet, path, "", session)
			if beats := strings.Count(w.Body.String(), ": heartbeat\n\n"); beats != 2 || w.Header().Get("X-Accel-Buffering") != "no" {
				t.Errorf("%s: %v, %q", path, w.Header(), w.Body)
			}
		}
	})
}

func TestOnlyWhatComesBeforeAReplyIsFlushed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newServer(toolserver.Options{Stateless: true}).Handler()
		for meta, flushed := range map[string]bool{`{}`: false, `{"progressToken":1}`: true} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(callLine("misbehave", `{"how":"slow"},"_meta":`+meta)))
			r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}}
			handler.ServeHTTP(w, r)
			if w.Flushed != flushed || !strings.Contains(w.Body.String(), `"structuredContent"`) {
				t.Errorf("with %s, flushed is %v: %s", meta, w.Flushed, w.Body)
			}
		}
	})
}

func TestMCPOverHTTPKeepsTheLimits(t *testing.T) {
	t.Parallel()
	server := newServer(toolserver.Options{})
	for _, handler := range []http.Handler{server.StreamableHandler(), server.SSEHandler()} {
		url := listen(t, handler).URL
		for _, c := range []struct{ header, body, want string }{
			{"", strings.Repeat(" ", toolserver.MaxMessage+1), `413 {"error":"too_large"`},
			{"", strings.Repeat("[", 101), `400 {"jsonrpc":"2.0","id":null,"error":{"code":-32700`},
			{"Origin: http://example.test", ping, `403`},
			{"Host: example.test", ping, `403`},
		} {
			if got := exchange(t, url, "POST /", c.body, c.header); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %.200s, want %s", got, c.want)
			}
		}
	}
	large := callLine("misbehave", `{"how":"fail"`+strings.Repeat(" ", 5<<20)+"}") // the SDK's own limit is 4 MB
	headers := []string{"Content-Type: application/json", "Accept: */*"}
	if got := exchange(t, listen(t, server.StreamableHandler()).URL, "POST /", large, headers...); !strings.HasPrefix(got, "200") {
		t.Errorf("got %.200s", got)
	}
}
