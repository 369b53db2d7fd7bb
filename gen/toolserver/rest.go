package toolserver

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/h2c/h2c/gen/wire"
)

// A Route is where a tool is on REST. A segment of Path such as {id} is an argument.
type Route struct {
	Method, Path string
	Params       []Param
}

func pathArgument(segment string) (name string, ok bool) {
	name, ok = strings.CutPrefix(segment, "{")
	return strings.TrimSuffix(name, "}"), ok
}

// RESTHandler serves the routes and GET /openapi.json. Every error it gives is JSON.
func (s *Server) RESTHandler() http.Handler {
	byPath := map[string][]*Operation{}
	for _, op := range s.def.routed() {
		byPath[op.Route.Path] = append(byPath[op.Route.Path], op)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.refusePath)
	for path, ops := range byPath {
		mount(mux, path, s.byMethod(ops))
	}
	if s.def.OpenAPI != nil && byPath[openAPIPath] == nil {
		mount(mux, openAPIPath, s.serveOpenAPI)
	}
	return s.admit(mux.ServeHTTP)
}

// mount serves a path with and without a final slash. It names each wildcard by its place, since an argument's name need not be an identifier.
func mount(mux *http.ServeMux, path string, serve http.HandlerFunc) {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if _, ok := pathArgument(segment); ok {
			segments[i] = "{" + wildcard(i) + "}"
		}
	}
	pattern := strings.TrimSuffix(strings.Join(segments, "/"), "/")
	mux.Handle(pattern+"/{$}", serve)
	if pattern != "" {
		mux.Handle(pattern, serve)
	}
}

func wildcard(place int) string { return "p" + strconv.Itoa(place) }

// byMethod serves the operations that share a path.
func (s *Server) byMethod(ops []*Operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, op := range ops {
			if s.hides(r.Context(), op) {
				continue
			}
			if op.Route.Method == servedAs(r.Method) {
				s.serveRoute(w, r, op)
				return
			}
			allowed = append(allowed, op.Route.Method)
		}
		if allowed == nil {
			s.refusePath(w, r)
			return
		}
		slices.Sort(allowed)
		s.refuseMethod(w, r, strings.Join(allowed, ", "))
	}
}

func (s *Server) refusePath(w http.ResponseWriter, r *http.Request) {
	hint := openAPIPath + " lists them"
	if s.def.OpenAPI == nil {
		hint = "this server speaks only MCP"
	}
	s.fail(w, r, ErrNotFound.Errorf("there is no route %.200q; %s", r.URL.Path, hint))
}

func (s *Server) refuseMethod(w http.ResponseWriter, r *http.Request, allowed string) {
	w.Header().Set("Allow", allowed)
	s.fail(w, r, ErrMethodNotAllowed.Errorf("use %s on this route", allowed))
}

func servedAs(method string) string {
	if method == http.MethodHead {
		return http.MethodGet
	}
	return method
}

func (s *Server) serveRoute(w http.ResponseWriter, r *http.Request, op *Operation) {
	req := &Request{Operation: op, Transport: OverREST, Method: r.Method, Header: r.Header}
	var body []byte
	release := func() {}
	refusal := s.authorize(r.Context(), op.Scope)
	if refusal == nil && op.Route.Method != http.MethodGet {
		body, release, refusal = s.readBody(w, r)
	}
	defer release()
	if refusal == nil {
		req.Arguments, refusal = bindRequest(r, op.Route, body)
	}

	var stream *eventWriter // once one has begun
	res, err := s.invoke(r.Context(), req, refusal, func(ctx context.Context) (Result, error) {
		args := req.Arguments
		handle := func(ctx context.Context) (Result, error) { return op.Handler(ctx, op, args) }
		if op.Timeout != 0 { // so it is no stream
			return run(ctx, s, op, new(clock), handle)
		}
		ctx, end := context.WithCancelCause(ctx)
		defer end(nil)
		res, err := run(ctx, s, op, nil, handle)
		if err != nil || res.events == nil {
			return res, err
		}
		if stream == nil {
			setStreamHeaders(w)
			stream = newEventWriter(w)
		}
		if r.Method == http.MethodHead {
			return Result{}, nil
		}
		return Result{}, s.serveEvents(ctx, end, stream, res.events)
	})

	if stream != nil {
		if err != nil {
			stream.fail(err)
		}
		stream.close()
		return
	}
	if err == nil && res.Structured == nil {
		res.Structured, err = json.Marshal(map[string]Content{"content": append(Content{}, res.Content...)})
		err = s.report(r.Context(), op.Name, err)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, res.Structured)
}

// bindRequest gathers the arguments. The path and headers win over the query or body, and defaults fill the gaps.
func bindRequest(r *http.Request, route *Route, body []byte) ([]byte, error) {
	texts, err := requestTexts(r, route)
	if err != nil {
		return nil, err
	}
	members, err := fromText(route.Params, texts)
	if err != nil {
		return nil, err
	}
	if route.Method != http.MethodGet {
		if len(members) == 0 && len(route.Params) == 0 {
			return body, nil
		}
		given, err := wire.Members(body)
		if err != nil {
			return nil, ErrInvalidRequest.Errorf("%w", err)
		}
		members = append(members, slices.DeleteFunc(given, func(m wire.Member) bool { return texts.Has(m.Key) })...)
	}
	return wire.JoinMembers(withDefaults(route.Params, members)), nil
}

func requestTexts(r *http.Request, route *Route) (texts url.Values, err error) {
	texts = url.Values{}
	if route.Method == http.MethodGet {
		if texts, err = url.ParseQuery(r.URL.RawQuery); err != nil {
			return nil, ErrInvalidRequest.Errorf("the query is malformed: %w", err)
		}
	}
	for _, p := range route.Params {
		if p.Header != "" && r.Header.Get(p.Header) != "" {
			texts[p.Name] = r.Header.Values(p.Header)
		}
	}
	for i, segment := range strings.Split(route.Path, "/") {
		if name, ok := pathArgument(segment); ok {
			texts.Set(name, r.PathValue(wildcard(i)))
		}
	}
	return texts, nil
}
