package toolserver_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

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

// eachHTTPTransport runs test with a session on every pairing of an HTTP transport and a protocol version.
func eachHTTPTransport(t *testing.T, options *mcp.ClientOptions, test func(*testing.T, *mcp.ClientSession, *badge)) {
	for _, version := range mcp.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) {
			server, b := newServer(toolserver.Options{Authorize: anyoneKnown}), new(badge)
			b.name.Store("first")
			hc := &http.Client{Transport: b}
			var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: listen(t, server.StreamableHandler()).URL, HTTPClient: hc}
			if version == "2024-11-05" {
				transport = &mcp.SSEClientTransport{Endpoint: listen(t, server.SSEHandler()).URL, HTTPClient: hc}
			}
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, options)
			session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if got := session.InitializeResult().ProtocolVersion; got != version {
				t.Fatalf("negotiated %s", got)
			}
			test(t, session, b)
		})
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
		b.name.Store("")
		wantText(t, session, "whoami", "forbidden: strangers may not read")
		if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "notes://secret"}); err == nil {
			t.Error("a stranger read a resource with a scope")
		}
	})
}

func TestQuestionsOnEveryTransport(t *testing.T) {
	var asked atomic.Int32
	agreeing := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		asked.Add(1)
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"sure": true}}, nil
	}}
	eachHTTPTransport(t, agreeing, func(t *testing.T, session *mcp.ClientSession, _ *badge) {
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

func TestMCPOverHTTPKeepsTheLimits(t *testing.T) {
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
