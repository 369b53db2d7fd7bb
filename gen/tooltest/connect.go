package tooltest

import (
	"context"
	"io"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/toolserver"
)

// AllowAll returns options that grant every scope.
func AllowAll() toolserver.Options {
	return toolserver.Options{Authorize: func(context.Context, string) error { return nil }}
}

// Connect returns the session of a real MCP client with server, over pipes. Both stop with the test.
// options may be nil.
func Connect(t testing.TB, server *toolserver.Server, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(context.Background(), serverIn, serverOut)
		serverOut.Close()
	}()
	client := mcp.NewClient(&mcp.Implementation{Name: "tooltest", Version: "1"}, options)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: io.NopCloser(clientIn), Writer: clientOut}, nil)
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	t.Cleanup(func() {
		clientOut.Close()
		if err := <-served; err != nil {
			t.Errorf("serving: %v", err)
		}
		session.Close()
	})
	return session
}
