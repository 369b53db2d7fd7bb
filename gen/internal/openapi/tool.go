package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/apiclient"
	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// A request is what an operation sends.
type request struct {
	path      string
	tokens    []apiclient.Token
	headers   *doc.Node // the fixed ones
	arguments []*argument
	notes     []string

	body         string // its media type
	optionalBody bool
	otherFields  *doc.Node // the schema of a body's undeclared fields, if it takes any
}

// tool converts an operation, or says why it cannot be one.
func (c *converter) tool(op *operation) (*doc.Node, error) {
	if op.unreadable != nil {
		return nil, op.unreadable
	}
	if op.method == "TRACE" {
		return nil, errors.New("TRACE only repeats the request, with its token")
	}
	r, err := c.request(op)
	if err != nil {
		return nil, err
	}
	accept, err := c.accept(op)
	if err != nil {
		return nil, err
	}
	for _, note := range r.notes {
		c.notef("%s: %s", op, note)
	}
	api := doc.Map().Set("method", doc.Str(op.method)).Set("path", doc.Str(r.path)).Set("url", doc.Text(c.address(op))).
		Set("tokens", tokenNodes(r.tokens)).Set("accept", doc.Text(accept)).Set("headers", r.headers.OrNil()).
		Set("body", doc.Text(r.body)).Set("optionalBody", doc.Flag(r.optionalBody)).Set("arguments", r.bindings().OrNil())
	return doc.Map().Set("name", doc.Str(op.name)).Set("description", doc.Str(describe(op))).Set("deprecated", doc.Flag(op.Deprecated)).
		Set("annotations", annotations(op.method)).Set("api", api).Set("inputSchema", r.inputSchema()), nil
}

func (c *converter) request(op *operation) (r *request, err error) {
	r = &request{headers: doc.Map()}
	r.path, err = requestPath(op.path)
	if err != nil {
		return nil, err
	}
	r.tokens, err = c.security.tokensOf(op)
	if err != nil {
		return nil, err
	}
	if err := c.addParameters(r, op); err != nil {
		return nil, err
	}
	if err := c.addBody(r, op); err != nil {
		return nil, fmt.Errorf("its body: %w", err)
	}
	nameArguments(r.arguments)
	c.fit(r)
	return r, nil
}

var notInPath = regexp.MustCompile(`\{[^{}/?]+\}|%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/?-]`)

// requestPath escapes a document's path. Some add a #fragment to tell operations apart, or a fixed query.
func requestPath(path string) (string, error) {
	path, _, _ = strings.Cut(path, "#")
	if _, query, _ := strings.Cut(path, "?"); strings.ContainsAny(query, "{}") {
		return "", errors.New("its path has a variable after a ?, which OpenAPI does not allow")
	}
	return "/" + notInPath.ReplaceAllStringFunc(strings.TrimPrefix(path, "/"), func(match string) string {
		if len(match) > 1 && (match[0] == '{' || match[0] == '%') {
			return match
		}
		return url.PathEscape(match)
	}), nil
}

func describe(op *operation) string {
	summary := strings.TrimSpace(cmp.Or(op.Summary, op.item.Get("summary").Str()))
	details := strings.TrimSpace(cmp.Or(op.Description, op.item.Get("description").Str()))
	if !strings.HasPrefix(details, strings.TrimSuffix(summary, ".")) {
		details = strings.TrimSpace(summary + "\n\n" + details)
	}
	return tidy(cmp.Or(details, op.method+" "+op.path))
}

var lineEnd = regexp.MustCompile(`[ \t\r]+\n`)

// tidy drops the spaces that nobody sees, with which YAML would need the text in quotes on one line.
func tidy(text string) string { return lineEnd.ReplaceAllString(strings.TrimSpace(text), "\n") }

// annotations says what HTTP promises of a method. A POST or a PATCH keeps MCP's default, that it may destroy something.
func annotations(method string) *doc.Node {
	switch method {
	case "GET", "HEAD", "OPTIONS":
		return doc.Map().Set("readOnlyHint", doc.True())
	case "PUT", "DELETE":
		return doc.Map().Set("destructiveHint", doc.True()).Set("idempotentHint", doc.True())
	}
	return doc.Map().Set("readOnlyHint", doc.False())
}

// address returns the first of the operation's servers that has an absolute URL, or the same over https if that is listed too.
func (c *converter) address(op *operation) string {
	var addresses []string
	for _, server := range cmp.Or(op.node.Get("servers").OrNil(), op.item.Get("servers").OrNil(), c.root.Get("servers")).Elements() {
		address := strings.TrimSpace(server.Get("url").Str())
		for _, m := range server.Get("variables").Entries() {
			if value := m.Value.Get("default"); value != nil {
				address = strings.ReplaceAll(address, "{"+m.Key+"}", value.Text)
			}
		}
		if strings.HasPrefix(address, "//") {
			address = "https:" + address
		}
		if spec.IsAPIURL(address) && !strings.Contains(address, "{") {
			addresses = append(addresses, strings.TrimRight(address, "/"))
		}
	}
	first := cmp.Or(addresses...)
	if secure := strings.Replace(first, "http:", "https:", 1); slices.Contains(addresses, secure) {
		return secure
	}
	return first
}

// accept returns the media types to ask for, or "" for plain JSON.
func (c *converter) accept(op *operation) (string, error) {
	var offered []string
	streams := false
	for _, m := range op.node.Get("responses").Entries() {
		if !strings.HasPrefix(m.Key, "2") {
			continue
		}
		response, _ := c.follow(m.Value) // the answer is passed on whatever it is
		for _, media := range response.Get("content").Entries() {
			switch name := mediaType(media.Key); {
			case name == "application/json", name == "*/*":
				return "", nil
			case name == "text/event-stream":
				streams = true
			case name != "" && !slices.Contains(offered, media.Key):
				offered = append(offered, media.Key)
			}
		}
	}
	if offered == nil && streams {
		return "", errors.New("it answers with a stream of events, and a tool has one result")
	}
	if i := slices.IndexFunc(offered, func(name string) bool { return apiclient.FormatOf(name) == apiclient.JSONBody }); i >= 0 {
		return offered[i], nil
	}
	return strings.Join(offered, ", "), nil
}

func (r *request) inputSchema() *doc.Node {
	if r.arguments == nil && r.otherFields == nil {
		return nil
	}
	properties, required := doc.Map(), doc.List()
	for _, a := range r.arguments {
		properties.Add(a.key, a.schema)
		if a.required {
			required.Items = append(required.Items, doc.Str(a.key))
		}
	}
	return doc.Map().Set("type", doc.Str("object")).Set("properties", properties).Set("required", required.OrNil()).Set("additionalProperties", r.otherFields)
}

// bindings says how arguments are sent, where that is not the spec's default.
func (r *request) bindings() *doc.Node {
	all := doc.Map()
	for _, a := range r.arguments {
		binding := doc.Map()
		if a.In != spec.DefaultAPIPlace(a.Name, r.path, r.body != "") {
			binding.Set("in", doc.Str(string(a.In)))
		}
		if a.Name != a.key && a.In != apiclient.Body {
			binding.Set("name", doc.Str(a.Name))
		}
		if a.Style != spec.APIStyles[a.In][0] {
			binding.Set("style", doc.Str(string(a.Style)))
		}
		if a.Explode != (a.Style == apiclient.Form) && a.Style != apiclient.DeepObject {
			binding.Set("explode", cmp.Or(doc.Flag(a.Explode), doc.False()))
		}
		if binding.Set("contentType", doc.Text(a.ContentType)).OrNil() != nil {
			all.Add(a.key, binding)
		}
	}
	return all
}
