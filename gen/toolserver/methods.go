package toolserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/h2c/h2c/gen/wire"
)

// invokeMCP is invoke for an MCP message. malformed is why its arguments could not be gathered, if they could not.
func (s *Server) invokeMCP(ctx context.Context, m *message, req *Request, malformed error, work func(context.Context) (Result, error)) (Result, error) {
	req.Transport, req.Method, req.Meta = OverStdio, m.method, m.meta
	e := exchangeOf(ctx)
	if e != nil {
		req.Transport, req.Header = e.transport, e.request.Header
	}
	res, err := s.invoke(ctx, req, cmp.Or(s.authorize(ctx, req.Operation.Scope), malformed), work)
	if err != nil {
		noteRefusal(ctx, err)
	}
	return res, err
}

// callMCP runs an operation's handler. If that needs answers which only another round can bring, the result is pending.
func (s *Server) callMCP(ctx context.Context, m *message, op *Operation, args []byte, malformed error) (Result, error) {
	req := &Request{Operation: op, Arguments: args}
	sign := func(payload string) string { return s.sign(CallerOf(ctx), op, args, payload) }
	return s.invokeMCP(ctx, m, req, malformed, func(ctx context.Context) (Result, error) {
		c, args := &call{message: m, server: s, op: op}, req.Arguments
		if err := cmp.Or(c.checkNeeds(), c.round.begin(m, sign)); err != nil {
			return Result{}, err
		}
		res, err := run(context.WithValue(ctx, callKey{}, c), s, op, &c.clock, func(ctx context.Context) (Result, error) {
			return op.Handler(ctx, op, args)
		})
		if errors.Is(err, errAnswerPending) {
			return Result{questions: c.round.questions(sign)}, nil
		}
		return res, err
	})
}

// unknown is how the SDK refuses a tool or a prompt that it does not have.
func unknown(op *Operation) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown %s %q", op.Kind, op.Name)}
}

func (s *Server) toolHandler(op *Operation) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if s.hides(ctx, op) {
			return nil, unknown(op)
		}
		args := req.Params.Arguments
		if len(args) == 0 || string(args) == "null" {
			args = []byte("{}")
		}
		res, err := s.callMCP(ctx, newMessage("tools/call", req, req.Params.InputResponses, req.Params.RequestState), op, args, nil)
		switch {
		case asProtocolError(err) != nil:
			return nil, err
		case err != nil:
			return &mcp.CallToolResult{IsError: true, Content: Text(errorText(err))}, nil
		case res.Pending():
			return &mcp.CallToolResult{InputRequests: res.questions.requests, RequestState: res.questions.state}, nil
		case res.Structured == nil:
			return &mcp.CallToolResult{Content: res.Content}, nil
		case len(res.Content) == 0:
			res.Content = Text(string(res.Structured))
		}
		return &mcp.CallToolResult{Content: res.Content, StructuredContent: res.Structured}, nil
	}
}

func errorText(err error) string {
	if code := CodeOf(err); code != "" && string(code) != err.Error() {
		return string(code) + ": " + err.Error()
	}
	return err.Error()
}

// protocolError is how everything but a tool fails.
func protocolError(err error) *jsonrpc.Error {
	if protocol := asProtocolError(err); protocol != nil {
		return protocol
	}
	e := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: errorText(err)}
	if code := CodeOf(err); code == ErrInvalidRequest || code == ErrNotFound {
		e.Code = jsonrpc.CodeInvalidParams
	}
	return e
}

func (s *Server) callWithTexts(ctx context.Context, m *message, op *Operation, texts map[string][]string) (Result, error) {
	members, err := fromText(op.Params, texts)
	if err != nil {
		return s.callMCP(ctx, m, op, nil, err)
	}
	return s.callMCP(ctx, m, op, wire.JoinMembers(members), nil)
}

func (s *Server) promptHandler(op *Operation) mcp.PromptHandler {
	return func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		if s.hides(ctx, op) {
			return nil, unknown(op)
		}
		texts := map[string][]string{}
		for name, text := range req.Params.Arguments {
			// Clients send "" for a field that was left blank.
			if p := findParam(op.Params, name); text != "" || !p.JSON && p.Choices == nil {
				texts[name] = []string{text}
			}
		}
		res, err := s.callWithTexts(ctx, newMessage("prompts/get", req, req.Params.InputResponses, req.Params.RequestState), op, texts)
		switch {
		case err != nil:
			return nil, protocolError(err)
		case res.Pending():
			return &mcp.GetPromptResult{InputRequests: res.questions.requests, RequestState: res.questions.state}, nil
		}
		return &mcp.GetPromptResult{Messages: append(Messages{}, res.Messages...)}, nil
	}
}

func (s *Server) resourceHandler(op *Operation) mcp.ResourceHandler {
	template := sync.OnceValue(func() *uritemplate.Template { return uritemplate.MustNew(op.URITemplate) })
	return func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		uri, texts := req.Params.URI, map[string][]string{}
		if s.hides(ctx, op) {
			return nil, mcp.ResourceNotFoundError(uri)
		}
		for name, value := range template().Match(uri) {
			texts[name] = value.V
		}
		res, err := s.callWithTexts(ctx, newMessage("resources/read", req, req.Params.InputResponses, req.Params.RequestState), op, texts)
		switch {
		case err != nil:
			failure := *protocolError(err)
			if failure.Data == nil {
				failure.Data, _ = json.Marshal(map[string]string{"uri": uri})
			}
			return nil, &failure
		case res.Pending():
			return &mcp.ReadResourceResult{InputRequests: res.questions.requests, RequestState: res.questions.state}, nil
		}
		return &mcp.ReadResourceResult{
			Cacheable: callersOwn(),
			Contents:  []*mcp.ResourceContents{res.Contents.at(uri)},
		}, nil
	}
}

func (s *Server) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	for op := range s.def.operations {
		if !op.Subscribe || op.URI != req.Params.URI && uritemplate.MustNew(op.URITemplate).Match(req.Params.URI) == nil || s.hides(ctx, op) {
			continue
		}
		if err := s.report(ctx, op.Name, s.authorize(ctx, op.Scope)); err != nil {
			noteRefusal(ctx, err)
			return protocolError(err)
		}
		return nil
	}
	return protocolError(ErrNotFound.Errorf("no resource at %.200q takes subscriptions", req.Params.URI))
}

// ResourceUpdated tells the clients that subscribed to a resource to read it again.
func (s *Server) ResourceUpdated(ctx context.Context, uri string) {
	s.mu.Lock()
	built := slices.Clone(s.built)
	s.mu.Unlock()
	for _, sdk := range built {
		_ = sdk.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri}) // always nil
	}
}
