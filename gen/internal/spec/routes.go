package spec

import (
	"net/http"
	"path"
	"slices"
	"strings"
)

// openAPIPath is where a server with routes serves their description.
const openAPIPath = "/openapi.json"

// Routes returns the tools that are on REST.
func (s *Spec) Routes() (tools []*Tool) {
	for _, t := range s.Tools {
		if t.HTTP != nil {
			tools = append(tools, t)
		}
	}
	return tools
}

func (l *loader) checkRoutes() {
	routes, paths := register{}, map[string]bool{}
	var tree PathTree
	for _, t := range l.spec.Routes() {
		r := t.HTTP
		if r.Stream && t.Output == nil {
			l.Errorf(r.At("stream"), "a stream needs an outputSchema, for its events")
		}
		if r.Stream && t.TimeoutText != "" {
			l.Errorf(t.At("timeout"), "a stream has no timeout")
		}
		if len(t.Needs) > 0 {
			l.Errorf(t.At("needs"), "a REST caller has no %s, so a tool with http cannot need it", t.Needs[0])
		}
		l.checkBindings(t)
		if r.Node.Get("path") == nil || !l.checkPath(t) {
			continue
		}
		l.requireNew(routes, "route", r.Method+" "+r.Path, r.At("path"))
		if !paths[r.Path] && tree.rivals(segments(r.Path), false, false) {
			l.Errorf(r.At("path"), "path %q matches the same requests as another route's; use the same argument names, or tell them apart", r.Path)
		}
		tree.Add(r.Path)
		paths[r.Path] = true
	}
}

func (l *loader) checkPath(t *Tool) bool {
	r := t.HTTP
	if len(r.Path) > 1 {
		r.Path = strings.TrimSuffix(r.Path, "/")
	}
	ok := strings.HasPrefix(r.Path, "/") && path.Clean(r.Path) == r.Path
	for segment := range strings.SplitSeq(r.Path, "/") {
		if name, opens := strings.CutPrefix(segment, "{"); opens && strings.HasSuffix(name, "}") {
			name = strings.TrimSuffix(name, "}")
			ok = ok && !slices.Contains(r.PathArguments, name)
			r.PathArguments = append(r.PathArguments, name)
			if l.argument(&t.Operation, name, r.At("path")) != nil && !t.Input.Requires(name) {
				l.Errorf(r.At("path"), "%q is in the path, so it must be required", name)
			}
		} else if strings.ContainsFunc(segment, func(r rune) bool { return keepNameRune(r) < 0 && !strings.ContainsRune(":~@", r) }) {
			ok = false
		}
	}
	if !ok {
		l.Errorf(r.At("path"), "path must be like /v1/notes/{id}: ASCII words or distinct {arguments}, each after a slash")
	}
	if r.Path == openAPIPath {
		l.Errorf(r.At("path"), "%s is where the OpenAPI document is served", openAPIPath)
	}
	if r.Path == "/mcp" || r.Path == "/sse" {
		l.Warnf(r.At("path"), "Server.Handler serves MCP at %s, so this route is reached only through Server.RESTHandler", r.Path)
	}
	return ok
}

func (l *loader) checkBindings(t *Tool) {
	for _, m := range t.HTTP.Node.Get("defaults").Entries() {
		if s := l.argument(&t.Operation, m.Key, m.Pos); s != nil {
			l.samples = append(l.samples, sample{what: "the default", value: m.Value, schema: s, own: true})
		}
	}
	headers := register{}
	for _, m := range t.HTTP.Node.Get("headers").Entries() {
		l.argument(&t.Operation, m.Key, m.Pos)
		l.requireNew(headers, "header", http.CanonicalHeaderKey(m.Value.Str()), m.Value.Pos)
		if !isHeaderName(m.Value.Str()) {
			l.Errorf(m.Value.Pos, "%s is not a header's name", m.Value.JSON())
		}
	}
}
