// Package toolserver serves generated operations over MCP (stdio, Streamable HTTP, HTTP+SSE) and REST.
//
// Programs get a [Server] from their generated package's NewServer. Handlers use
// [Text] and its kin for results, a [Code] for errors, and [Progress], [Log],
// [Sample] and [Roots] to talk to the client.
package toolserver

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MaxMessage is the most bytes that an HTTP body or an MCP message may have.
const MaxMessage = 16 << 20

// Options adapt a server to its program. The zero value is ready to use.
type Options struct {
	// Authorize is called before each operation that has a scope, and refuses it by
	// returning an error. Over HTTP, ctx has the values of the request that carried the call.
	// If it is nil, such operations are refused.
	Authorize func(ctx context.Context, scope string) error

	// SkipOriginChecks is for programs whose own middleware checks Host and Origin.
	// Otherwise a foreign Origin is refused, and so is a foreign Host on loopback.
	SkipOriginChecks bool

	// Logger receives panics and internal errors. The default is slog.Default.
	Logger *slog.Logger
}

// A Definition is a spec in the form that generated code hands over.
type Definition struct {
	Name, Title, Version, Instructions string

	Tools, Resources, Prompts []Operation

	Statuses map[Code]int
	OpenAPI  []byte
}

// An Operation is a tool, a resource or a prompt.
type Operation struct {
	Name       string
	Descriptor string // its JSON in MCP's listing; empty if it is not on MCP
	Handler    Handler
	Scope      string
	Timeout    time.Duration // 0 for none
	Needs      []Capability
	Logs       bool

	// These enforce the keywords that have no generated check. They may be nil.
	CheckInput, CheckOutput func(data []byte) error

	Route *Route // of a tool on REST

	Params           []Param // of a resource or prompt
	Completers       map[string]Completer
	URI, URITemplate string
	MIMEType         string
	Subscribe        bool
}

// A Server serves one spec's operations, on any number of transports at once.
type Server struct {
	def  Definition
	opts Options

	stateKey func() string // signs the state that clients carry between rounds
	requests sync.Map      // from a ticket to the context of an HTTP request

	overStdio, overHTTP func() *mcp.Server
	mu                  sync.Mutex
	built               []*mcp.Server
}

// New returns a server. Generated code calls it.
func New(def Definition, opts Options) *Server {
	if opts.Logger == nil {
		opts.Logger = slog.Default()
	}
	s := &Server{def: def, opts: opts, stateKey: sync.OnceValue(rand.Text)}
	s.overStdio = sync.OnceValue(func() *mcp.Server { return s.newSDK(s.discoverStatelessly) })
	s.overHTTP = sync.OnceValue(func() *mcp.Server { return s.newSDK(s.attachRequest) })
	return s
}
