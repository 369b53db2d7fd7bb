package listing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/internal/doc"
)

// handshakeVersion is the last version of MCP that starts with initialize. It is tried
// first, since some servers exit on any other first message, and nearly all take it.
const handshakeVersion = "2025-11-25"

const maxPages = 10_000

// A Server is a command that serves MCP on stdio, or else a URL.
type Server struct {
	Command []string
	URL     string
	Header  http.Header   // sent to the URL's origin only
	Timeout time.Duration // for all of the conversation
}

// Fetch asks a server for every page of its tools, resources and prompts. A command has ended by the time that it returns.
func Fetch(ctx context.Context, s Server) (Listing, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("the server did not answer within %v; --timeout gives it longer", s.Timeout))
	defer cancel()
	if s.Command != nil {
		return fetchCommand(ctx, s.Command)
	}
	return fetchURL(ctx, s.URL, s.Header)
}

// errRefusedHandshake marks a failure after which another version or transport may work.
var errRefusedHandshake = errors.New("the handshake failed")

// converse lists all that is behind a transport. version is "" for the latest.
func converse(ctx context.Context, r *recorder, version string) (Listing, error) {
	// Some servers list a tool only to clients that could answer its questions.
	able := &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}, Sampling: &mcp.SamplingCapabilities{}, RootsV2: &mcp.RootCapabilities{}} //nolint:staticcheck // still in every version
	client := mcp.NewClient(&mcp.Implementation{Name: "gen", Version: "1"}, &mcp.ClientOptions{Capabilities: able})
	session, err := client.Connect(ctx, r, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		return Listing{}, cmp.Or(context.Cause(ctx), fmt.Errorf("%w: %w", errRefusedHandshake, err))
	}
	defer session.Close()
	r.listing.Store(true)
	hello, lists := session.InitializeResult(), doc.Map()
	for _, list := range listsOf(session) {
		items, err := r.collect(ctx, list)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound && items == nil {
			continue
		}
		if err != nil {
			return Listing{}, cmp.Or(context.Cause(ctx), fmt.Errorf("listing the server's %s: %w", list.key, err))
		}
		lists.Set(list.key, doc.List(items...))
	}
	info := cmp.Or(hello.ServerInfo, new(mcp.Implementation))
	server := doc.Map().Set("name", doc.Text(info.Name)).Set("title", doc.Text(info.Title)).Set("version", doc.Text(info.Version))
	return newListing(server.Set("instructions", doc.Text(hello.Instructions)), lists)
}

// A list is a method that answers with pages of items under a key.
type list struct {
	key string
	ask func(ctx context.Context, cursor string) error
}

func listsOf(session *mcp.ClientSession) (lists []list) {
	offers := cmp.Or(session.InitializeResult().Capabilities, new(mcp.ServerCapabilities))
	if offers.Tools != nil || offers.Resources == nil && offers.Prompts == nil { // a server that declares nothing has forgotten to
		lists = append(lists, list{"tools", func(ctx context.Context, cursor string) error {
			return errorOf(session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor}))
		}})
	}
	if offers.Resources != nil {
		lists = append(lists, list{"resources", func(ctx context.Context, cursor string) error {
			return errorOf(session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor}))
		}}, list{"resourceTemplates", func(ctx context.Context, cursor string) error {
			return errorOf(session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor}))
		}})
	}
	if offers.Prompts != nil {
		lists = append(lists, list{"prompts", func(ctx context.Context, cursor string) error {
			return errorOf(session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor}))
		}})
	}
	return lists
}

func errorOf[T any](_ T, err error) error { return err }

// A recorder takes the pages of lists out of a connection as they were sent.
// The SDK's types would lose unknown keys, the order of properties and long numbers.
type recorder struct {
	mcp.Transport
	mcp.Connection

	listing atomic.Bool
	last    atomic.Value // the latest result
	size    int          // of all pages
}

func (r *recorder) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	r.Connection, err = r.Transport.Connect(ctx)
	return r, err
}

func (r *recorder) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := r.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok && response.Error == nil {
		r.last.Store(response.Result)
		if r.listing.Load() {
			response.Result = []byte("{}")
		}
	}
	return message, err
}

func (r *recorder) lastResult() []byte {
	result, _ := r.last.Load().(json.RawMessage)
	return result
}

// collect returns the items of every page.
func (r *recorder) collect(ctx context.Context, l list) (items []*doc.Node, err error) {
	asked := map[string]bool{}
	for cursor := ""; !asked[cursor] && len(asked) < maxPages; {
		asked[cursor] = true
		if err := l.ask(ctx, cursor); err != nil {
			return items, err
		}
		page, err := r.parse(r.lastResult())
		if err != nil {
			return items, err
		}
		if list := page.Get(l.key); !list.Is(doc.Array) && !list.Is(doc.Null) {
			return items, fmt.Errorf("the answer has no list of them: %.200s", page.JSON())
		}
		items, cursor = append(items, page.Get(l.key).Items...), page.Get("nextCursor").Str()
		if cursor == "" {
			return items, nil
		}
	}
	return items, fmt.Errorf("the pages repeat, or there are more than %d", maxPages)
}

func (r *recorder) parse(result []byte) (*doc.Node, error) {
	r.size += len(result)
	if r.size > doc.MaxSize {
		return nil, fmt.Errorf("the server lists more than %d MB", doc.MaxSize>>20)
	}
	report := &doc.Report{File: "the answer"}
	page := doc.Parse(result, report)
	return page, report.Err()
}
