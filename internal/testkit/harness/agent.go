package harness

import (
	"net/http"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

type withKey string

func (key withKey) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(request)
}

// An Agent uses an inbox through MCP.
type Agent struct {
	T *testing.T
	*mcp.ClientSession
}

// NewAgent opens a session on a version of MCP, which lasts as long as the test.
func NewAgent(c *Caller, version string) Agent {
	c.T.Helper()
	client := &http.Client{Transport: withKey(c.Key)}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: c.URL + "/mcp", HTTPClient: client}
	if version == "2024-11-05" {
		transport = &mcp.SSEClientTransport{Endpoint: c.URL + "/sse", HTTPClient: client}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(c.T.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	sandbox.Must(c.T, err)
	c.T.Cleanup(func() { session.Close() })
	Want(c.T, "version", session.InitializeResult().ProtocolVersion, version)
	return Agent{c.T, session}
}

// Call returns a result's text, which must tell all that its structured content does.
func (a Agent) Call(name string, arguments Object) (text string, isError bool) {
	a.T.Helper()
	result, err := a.CallTool(a.T.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	sandbox.Must(a.T, err)
	text = result.Content[0].(*mcp.TextContent).Text
	if !result.IsError {
		Want(a.T, "structured content", Decode[Object](a.T, Encode(result.StructuredContent)), Decode[Object](a.T, text))
	}
	return text, result.IsError
}

// OK is Call for a call that must succeed.
func (a Agent) OK(name string, arguments Object) string {
	a.T.Helper()
	text, isError := a.Call(name, arguments)
	if isError {
		a.T.Fatalf("%s: %s", name, text)
	}
	return text
}

// Lists reports whether the agent is offered a tool.
func (a Agent) Lists(name string) bool {
	a.T.Helper()
	listed, err := a.ListTools(a.T.Context(), nil)
	sandbox.Must(a.T, err)
	Want(a.T, "who may cache the list", listed.CacheScope, "private")
	return slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == name })
}

// Create returns the id of a new task.
func (a Agent) Create(prompt string) string {
	a.T.Helper()
	return Decode[api.TaskCreateResult](a.T, a.OK("task_create", Object{"prompt": prompt})).TaskID
}
