package toolserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/wire"
)

// A session outlives the HTTP request that opened it, and the SDK gives every handler that
// first request's context. So the SDK sees no request's values. Each request is filed under
// a random ticket instead, which travels with its messages and is redeemed in attachRequest.
const (
	ticketHeader = "Toolserver-Ticket"
	ticketMeta   = "toolserver/ticket"

	ticketLife  = time.Minute // on HTTP+SSE, where a POST ends before its message is handled
	sessionIdle = time.Hour
)

// StreamableHandler serves MCP's Streamable HTTP transport: with sessions up to 2025-11-25, and without after that.
func (s *Server) StreamableHandler() http.Handler {
	options := mcp.StreamableHTTPOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: MaxMessage, SessionTimeout: sessionIdle}
	stateful := mcp.NewStreamableHTTPHandler(s.sdkFor, &options)
	options.Stateless, options.PropagateRequestCancellation = true, true
	stateless := mcp.NewStreamableHTTPHandler(s.sdkFor, &options)
	return s.checkOrigin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, ok := s.readMessage(w, r); !ok {
			return
		}
		ticket := s.file(r)
		defer s.requests.Delete(ticket)
		r, done := withoutValues(r)
		defer done()
		r.Header.Set(ticketHeader, ticket)
		if r.Header.Get("Mcp-Protocol-Version") >= firstStatelessVersion {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	}))
}

// SSEHandler serves the HTTP+SSE transport of MCP 2024-11-05. Route both GET and POST to it.
func (s *Server) SSEHandler() http.Handler {
	sse := mcp.NewSSEHandler(s.sdkFor, &mcp.SSEOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: -1})
	return s.checkOrigin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message, ok := s.readMessage(w, r)
		if !ok {
			return
		}
		if message != nil {
			ticket := s.file(r)
			time.AfterFunc(ticketLife, func() { s.requests.Delete(ticket) })
			r.Body = io.NopCloser(bytes.NewReader(withTicket(message, ticket)))
		}
		r, done := withoutValues(r)
		defer done()
		sse.ServeHTTP(w, r)
	}))
}

func (s *Server) sdkFor(*http.Request) *mcp.Server { return s.overHTTP() }

// readMessage holds a POST's body to the limits and puts it back. If it returns false, it has answered.
func (s *Server) readMessage(w http.ResponseWriter, r *http.Request) (message []byte, ok bool) {
	if r.Method != http.MethodPost {
		return nil, true
	}
	message, err := readBody(w, r)
	if err != nil {
		s.fail(w, r, err)
		return nil, false
	}
	if err := wire.Check(message); err != nil {
		writeJSON(w, http.StatusBadRequest, parseErrorReply(message, err))
		return nil, false
	}
	r.Body = io.NopCloser(bytes.NewReader(message))
	return message, true
}

func (s *Server) file(r *http.Request) (ticket string) {
	ticket = rand.Text()
	s.requests.Store(ticket, r.Context())
	return ticket
}

// withoutValues returns a copy of r whose context ends with r's but holds nothing.
func withoutValues(r *http.Request) (_ *http.Request, done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(r.Context(), cancel)
	return r.Clone(ctx), func() { stop(); cancel() }
}

// withTicket puts a ticket in a request's _meta, since HTTP+SSE passes on no headers.
// Anything malformed is left for the SDK to refuse.
func withTicket(message []byte, ticket string) []byte {
	var envelope, params, meta map[string]json.RawMessage
	if json.Unmarshal(message, &envelope) != nil || json.Unmarshal(envelope["params"], &params) != nil || params == nil {
		return message
	}
	if json.Unmarshal(params["_meta"], &meta) != nil || meta == nil {
		meta = map[string]json.RawMessage{}
	}
	meta[ticketMeta] = wire.AppendString(nil, ticket)
	params["_meta"] = joinMap(meta)
	envelope["params"] = joinMap(params)
	return joinMap(envelope)
}

func joinMap(object map[string]json.RawMessage) []byte {
	var members []wire.Member
	for key, value := range object {
		members = append(members, wire.Member{Key: key, Value: value})
	}
	return joinObject(members)
}

// attachRequest gives a call the values of the HTTP request that carried it.
func (s *Server) attachRequest(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		ticket := ticketOf(req)
		if request, ok := s.requests.Load(ticket); ok {
			return next(requestValues{ctx, request.(context.Context)}, method, req)
		}
		if reachesHandler(method) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the HTTP request ended before its call began"}
		}
		return next(ctx, method, req)
	}
}

func reachesHandler(method string) bool {
	switch method {
	case "tools/call", "prompts/get", "resources/read", "resources/subscribe", "subscriptions/listen", "completion/complete":
		return true
	}
	return false
}

func ticketOf(req mcp.Request) string {
	if extra := req.GetExtra(); extra != nil {
		return extra.Header.Get(ticketHeader)
	}
	params := req.GetParams()
	if params == nil || reflect.ValueOf(params).IsNil() {
		return ""
	}
	ticket, _ := params.GetMeta()[ticketMeta].(string)
	return ticket
}

// requestValues is a call's context, with the values of an HTTP request behind its own.
type requestValues struct {
	context.Context
	request context.Context
}

func (c requestValues) Value(key any) any {
	if value := c.Context.Value(key); value != nil {
		return value
	}
	return c.request.Value(key)
}
