package toolserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"
)

// callMCP runs an operation for an MCP client. If the handler needs answers
// that only another round can bring, the result is questions instead of a reply.
func (s *Server) callMCP(ctx context.Context, c *call, args []byte) (reply, *questions, error) {
	if err := s.authorize(ctx, c.op); err != nil {
		return reply{}, nil, err
	}
	if err := c.checkNeeds(); err != nil {
		return reply{}, nil, err
	}
	if err := c.round.begin(s, c.op, args); err != nil {
		return reply{}, nil, err
	}
	res, err := run(context.WithValue(ctx, callKey{}, c), s, c.op, &c.clock, func(ctx context.Context) (reply, error) {
		return c.op.Handler(ctx, c.op, args)
	})
	if errors.Is(err, errAnswerPending) {
		return reply{}, c.round.questions(s, c.op, args), nil
	}
	return res, nil, err
}

func (s *Server) toolHandler(op *Operation) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		args := req.Params.Arguments
		if len(args) == 0 || string(args) == "null" {
			args = []byte("{}")
		}
		res, ask, err := s.callMCP(ctx, newCall(op, req, req.Params.InputResponses, req.Params.RequestState), args)
		switch protocol, ok := err.(*jsonrpc.Error); { //nolint:errorlint // a wrapped one is the client's answer to a question
		case ok:
			return nil, protocol
		case err != nil:
			return &mcp.CallToolResult{IsError: true, Content: Text(errorText(err))}, nil
		case ask != nil:
			return &mcp.CallToolResult{InputRequests: ask.requests, RequestState: ask.state}, nil
		case res.structured == nil:
			return &mcp.CallToolResult{Content: res.content}, nil
		case len(res.content) == 0:
			res.content = Text(string(res.structured))
		}
		return &mcp.CallToolResult{Content: res.content, StructuredContent: json.RawMessage(res.structured)}, nil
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
	if protocol, ok := err.(*jsonrpc.Error); ok { //nolint:errorlint // as in toolHandler
		return protocol
	}
	e := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: errorText(err)}
	if code := CodeOf(err); code == ErrInvalidRequest || code == ErrNotFound {
		e.Code = jsonrpc.CodeInvalidParams
	}
	return e
}

func (s *Server) callWithTexts(ctx context.Context, c *call, texts map[string][]string) (reply, *questions, error) {
	members, err := fromText(c.op.Params, texts)
	if err != nil {
		return reply{}, nil, err
	}
	return s.callMCP(ctx, c, joinObject(members))
}

func (s *Server) promptHandler(op *Operation) mcp.PromptHandler {
	return func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		texts := map[string][]string{}
		for name, text := range req.Params.Arguments {
			// Clients send "" for a field that was left blank.
			if p := findParam(op.Params, name); text != "" || !p.JSON && p.Choices == nil {
				texts[name] = []string{text}
			}
		}
		res, ask, err := s.callWithTexts(ctx, newCall(op, req, req.Params.InputResponses, req.Params.RequestState), texts)
		switch {
		case err != nil:
			return nil, protocolError(err)
		case ask != nil:
			return &mcp.GetPromptResult{InputRequests: ask.requests, RequestState: ask.state}, nil
		}
		return &mcp.GetPromptResult{Messages: append(Messages{}, res.messages...)}, nil
	}
}

func (s *Server) resourceHandler(op *Operation) mcp.ResourceHandler {
	template := sync.OnceValue(func() *uritemplate.Template { return uritemplate.MustNew(op.URITemplate) })
	return func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		uri, texts := req.Params.URI, map[string][]string{}
		for name, value := range template().Match(uri) {
			texts[name] = value.V
		}
		res, ask, err := s.callWithTexts(ctx, newCall(op, req, req.Params.InputResponses, req.Params.RequestState), texts)
		switch {
		case err != nil:
			failure := *protocolError(err)
			if failure.Data == nil {
				failure.Data, _ = json.Marshal(map[string]string{"uri": uri})
			}
			return nil, &failure
		case ask != nil:
			return &mcp.ReadResourceResult{InputRequests: ask.requests, RequestState: ask.state}, nil
		}
		return &mcp.ReadResourceResult{
			Cacheable: mcp.Cacheable{CacheScope: "private"},
			Contents:  []*mcp.ResourceContents{res.contents.at(uri)},
		}, nil
	}
}

func (s *Server) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	for _, op := range s.def.Resources {
		if !op.Subscribe || op.URI != req.Params.URI && uritemplate.MustNew(op.URITemplate).Match(req.Params.URI) == nil {
			continue
		}
		if err := s.authorize(ctx, &op); err != nil {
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

// A Completion asks for the values that an argument might take.
type Completion struct {
	Value     string            // what has been typed so far
	Arguments map[string]string // the other arguments that are already known
}

// A Completer suggests values for one argument, best first.
type Completer = func(context.Context, Completion) ([]string, error)

// maxCompletions is MCP's limit.
const maxCompletions = 100

func (s *Server) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	values, err := s.suggest(ctx, req.Params)
	if err != nil {
		return nil, protocolError(err)
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values:  append([]string{}, values[:min(len(values), maxCompletions)]...),
		Total:   len(values),
		HasMore: len(values) > maxCompletions,
	}}, nil
}

func (s *Server) suggest(ctx context.Context, params *mcp.CompleteParams) ([]string, error) {
	ops, name := s.def.Prompts, params.Ref.Name
	if params.Ref.Type == "ref/resource" {
		ops, name = s.def.Resources, params.Ref.URI
	}
	i := slices.IndexFunc(ops, func(op Operation) bool { return cmp.Or(op.URITemplate, op.URI, op.Name) == name })
	if i < 0 {
		return nil, ErrNotFound.Errorf("there is no prompt or resource template %.200q", name)
	}
	op, request := &ops[i], Completion{Value: params.Argument.Value}
	if err := s.authorize(ctx, op); err != nil {
		return nil, err
	}
	if params.Context != nil {
		request.Arguments = params.Context.Arguments
	}
	if completer := op.Completers[params.Argument.Name]; completer != nil {
		return run(ctx, s, op, new(clock), func(ctx context.Context) ([]string, error) { return completer(ctx, request) })
	}
	return slices.DeleteFunc(slices.Clone(findParam(op.Params, params.Argument.Name).Choices), func(choice string) bool {
		return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(request.Value))
	}), nil
}
