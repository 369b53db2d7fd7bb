package toolserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	byPath := map[string]map[string]http.HandlerFunc{}
	if s.def.OpenAPI != nil {
		byPath["/openapi.json"] = map[string]http.HandlerFunc{
			http.MethodGet: func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, s.def.OpenAPI) },
		}
	}
	for i, op := range s.def.Tools {
		if op.Route == nil {
			continue
		}
		if byPath[op.Route.Path] == nil {
			byPath[op.Route.Path] = map[string]http.HandlerFunc{}
		}
		byPath[op.Route.Path][op.Route.Method] = func(w http.ResponseWriter, r *http.Request) {
			if err := s.serveRoute(w, r, &s.def.Tools[i]); err != nil {
				s.fail(w, r, err)
			}
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, ErrNotFound.Errorf("there is no route %.200q; /openapi.json lists them", r.URL.Path))
	})
	for path, methods := range byPath {
		pattern := strings.TrimSuffix(muxPattern(path), "/")
		mux.Handle(pattern+"/{$}", s.byMethod(methods))
		if pattern != "" {
			mux.Handle(pattern, s.byMethod(methods))
		}
	}
	return s.checkOrigin(mux)
}

// muxPattern names each wildcard by its place, since an argument's name need not be an identifier.
func muxPattern(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if _, ok := pathArgument(segment); ok {
			segments[i] = "{" + wildcard(i) + "}"
		}
	}
	return strings.Join(segments, "/")
}

func wildcard(place int) string { return "p" + strconv.Itoa(place) }

func (s *Server) byMethod(methods map[string]http.HandlerFunc) http.HandlerFunc {
	allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
	return func(w http.ResponseWriter, r *http.Request) {
		if serve := methods[servedAs(r.Method)]; serve != nil {
			serve(w, r)
			return
		}
		w.Header().Set("Allow", allowed)
		s.fail(w, r, ErrMethodNotAllowed.Errorf("use %s on this route", allowed))
	}
}

func servedAs(method string) string {
	if method == http.MethodHead {
		return http.MethodGet
	}
	return method
}

func (s *Server) serveRoute(w http.ResponseWriter, r *http.Request, op *Operation) (err error) {
	defer s.recoverAs(&err, op.Name)
	if err := s.authorize(r.Context(), op); err != nil {
		return err
	}
	args, err := bindRequest(w, r, op.Route)
	if err != nil {
		return err
	}
	res, err := run(r.Context(), s, op, new(clock), func(ctx context.Context) (reply, error) { return op.Handler(ctx, op, args) })
	switch {
	case err != nil:
		return err
	case res.events != nil:
		s.serveEvents(w, r, op, res.events)
		return nil
	case res.structured == nil:
		if res.structured, err = json.Marshal(map[string]Content{"content": append(Content{}, res.content...)}); err != nil {
			return err
		}
	}
	writeJSON(w, http.StatusOK, res.structured)
	return nil
}

// bindRequest gathers the arguments. The path and headers win over the query or body, and defaults fill the gaps.
func bindRequest(w http.ResponseWriter, r *http.Request, route *Route) ([]byte, error) {
	texts, err := requestTexts(r, route)
	if err != nil {
		return nil, err
	}
	members, err := fromText(route.Params, texts)
	if err != nil {
		return nil, err
	}
	if route.Method != http.MethodGet {
		body, err := readBody(w, r)
		if err != nil || len(members) == 0 && len(route.Params) == 0 {
			return body, err
		}
		given, err := wire.Members(body)
		if err != nil {
			return nil, ErrInvalidRequest.Errorf("%w", err)
		}
		members = append(members, slices.DeleteFunc(given, func(m wire.Member) bool { return texts.Has(m.Key) })...)
	}
	for _, p := range route.Params {
		if p.Default != "" && !hasMember(members, p.Name) {
			members = append(members, wire.Member{Key: p.Name, Value: []byte(p.Default)})
		}
	}
	return joinObject(members), nil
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

// readBody returns the body as UTF-8. An empty one counts as {}.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxMessage {
		return nil, errTooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxMessage))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, errTooLarge()
	}
	if err == nil {
		body, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), body)
	}
	if err != nil {
		return nil, ErrInvalidRequest.Errorf("reading the body: %w", err)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return []byte("{}"), nil
	}
	return body, nil
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	code := s.classify(r, err)
	WriteError(w, cmp.Or(s.def.Statuses[code], code.Status()), code, err.Error())
}

// classify returns err's code, and logs err if it is the server's own fault.
func (s *Server) classify(r *http.Request, err error) Code {
	code := cmp.Or(CodeOf(err), ErrInternal)
	if code == ErrInternal && r.Context().Err() == nil {
		s.opts.Logger.Error("request failed", "path", r.URL.Path, "error", err)
	}
	return code
}

func writeJSON(w http.ResponseWriter, status int, data []byte) {
	h := w.Header()
	h["Content-Type"] = []string{"application/json"}
	h["X-Content-Type-Options"] = []string{"nosniff"}
	h["Content-Length"] = []string{strconv.Itoa(len(data))}
	w.WriteHeader(status)
	_, _ = w.Write(data) // fails only if the client has gone
}
