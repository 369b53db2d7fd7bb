package emit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

const (
	openAPIFile  = "openapi.json"
	schemaPrefix = "#/components/schemas/"

	errorSchema = `{"type":"object","properties":{` +
		`"error":{"type":"string","description":"The code."},` +
		`"message":{"type":"string","description":"What went wrong, and what to do."}},"required":["error","message"]}`
	contentSchema = `{"type":"object","properties":{` +
		`"content":{"type":"array","description":"MCP content blocks.","items":{"type":"object"}}},"required":["content"]}`
	securitySchemes = `{"bearer":{"type":"http","scheme":"bearer"},"basic":{"type":"http","scheme":"basic"}}`
)

// A failure is one error code that a route can answer with.
type failure struct {
	code, description string
	status            int
}

// failures returns the spec's error codes and the runtime's own, by status.
func (e *Emitter) failures() []failure {
	all := []failure{
		{"invalid_request", "The arguments break their schema.", 400},
		{"unauthorized", "The caller is unknown.", 401},
		{"forbidden", "The caller may not do this.", 403},
		{"not_found", "There is no such route.", 404},
		{"method_not_allowed", "The route takes another method.", 405},
		{"too_large", "The body is larger than 16 MB.", 413},
		{"internal", "The server failed.", 500},
		{"unavailable", "The server cannot answer just now.", 503},
		{"timeout", "The operation took longer than its timeout.", 504},
	}
	all = slices.DeleteFunc(all, func(f failure) bool { return e.Spec.ErrorsByCode[f.code] != nil })
	for _, code := range e.Errors {
		all = append(all, failure{code.Code, code.Description, code.Status})
	}
	slices.SortStableFunc(all, func(a, b failure) int { return cmp.Compare(a.status, b.status) })
	return all
}

// An api builds an OpenAPI document. closedInputs can make a type differ between the two directions.
type api struct {
	inputs, outputs *spec.Publisher
}

func (e *Emitter) openAPI() []byte {
	schemas := jsonschema.Definitions{}
	a := api{outputs: &spec.Publisher{Prefix: schemaPrefix, Definitions: schemas}}
	a.inputs = a.outputs
	if e.Spec.Server.ClosedInputs {
		a.inputs = &spec.Publisher{Prefix: schemaPrefix, Definitions: schemas, Closed: true, Suffix: "Input"}
	}
	paths, byPath := doc.Map(), map[string]*doc.Node{}
	for _, t := range e.Spec.Routes() {
		if byPath[t.HTTP.Path] == nil {
			byPath[t.HTTP.Path] = doc.Map()
			paths.Add(t.HTTP.Path, byPath[t.HTTP.Path])
		}
		byPath[t.HTTP.Path].Add(strings.ToLower(t.HTTP.Method), a.operation(t))
	}
	named := doc.Map()
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		named.Add(name, schemaNode(schemas[name]))
	}
	components := doc.Map().Set("schemas", named).Set("responses", doc.Map().Set("Error", e.errorResponse()))
	if slices.ContainsFunc(e.Spec.Routes(), func(t *spec.Tool) bool { return t.Scope != "" }) {
		components.Set("securitySchemes", doc.Raw([]byte(securitySchemes)))
	}
	server := e.Spec.Server
	info := doc.Map().Set("title", doc.Str(cmp.Or(server.Title, server.Name))).Set("version", doc.Str(server.Version)).
		Set("description", doc.Text(server.Instructions))
	root := doc.Map().Set("openapi", doc.Str("3.1.0")).Set(spec.GeneratedKey, doc.True())
	return spec.Indent(root.Set("info", info).Set("paths", paths).Set("components", components).JSON())
}

func schemaNode(s *jsonschema.Schema) *doc.Node { return doc.Raw(spec.Encode(s)) }

func jsonContent(schema *doc.Node) *doc.Node {
	return doc.Map().Set("application/json", doc.Map().Set("schema", schema))
}

func (e *Emitter) errorResponse() *doc.Node {
	var description strings.Builder
	description.WriteString("A failure.\n")
	for _, f := range e.failures() {
		fmt.Fprintf(&description, "\n- %d %s: %s", f.status, code(f.code), prose(f.description))
	}
	return doc.Map().Set("description", doc.Str(description.String())).Set("content", jsonContent(doc.Raw([]byte(errorSchema))))
}

func (a api) operation(t *spec.Tool) *doc.Node {
	op := doc.Map().Set("operationId", doc.Str(t.Name)).Set("summary", doc.Text(t.Title)).Set("description", doc.Text(t.Description))
	op.Set("deprecated", doc.Flag(t.Deprecated != ""))
	security := doc.List()
	if t.Scope != "" {
		for _, scheme := range []string{"bearer", "basic"} {
			security.Items = append(security.Items, doc.Map().Set(scheme, doc.List(doc.Str(t.Scope))))
		}
	}
	op.Set("security", security).Set("parameters", a.parameters(t))
	if t.HTTP.Method != "GET" {
		op.Set("requestBody", a.body(t))
	}
	failed := doc.Map().Set("$ref", doc.Str("#/components/responses/Error"))
	return op.Set("responses", doc.Map().Set("200", a.success(t)).Set("4XX", failed).Set("5XX", failed))
}

// withRESTDefault gives an argument's published schema the default that its route has, if any.
func withRESTDefault(schema *jsonschema.Schema, t *spec.Tool, p spec.Sub) *jsonschema.Schema {
	if fallback, ok := t.HTTP.Defaults[p.Key]; ok && p.Kind == doc.Object {
		schema.Default = fallback.Node
	}
	return schema
}

// mustSend reports whether a REST caller has to give an argument.
func mustSend(t *spec.Tool, argument string) bool {
	_, hasDefault := t.HTTP.Defaults[argument]
	return t.Input.Requires(argument) && !hasDefault || place(t, argument) == inPath
}

func (a api) parameters(t *spec.Tool) *doc.Node {
	var list []*doc.Node
	for _, p := range t.Input.Arguments() {
		in := place(t, p.Key)
		if in == inBody {
			continue
		}
		parameter := func(name, in string) *doc.Node {
			n := doc.Map().Set("name", doc.Str(name)).Set("in", doc.Str(in)).Set("description", doc.Text(p.Description()))
			n.Set("deprecated", doc.Flag(p.Deprecated() != ""))
			schema := schemaNode(withRESTDefault(a.inputs.Publish(p.Schema), t, p))
			if p.IsOnly("object") {
				return n.Set("content", jsonContent(schema))
			}
			return n.Set("schema", schema)
		}
		first := parameter(cmp.Or(t.HTTP.Headers[p.Key], p.Key), in)
		list = append(list, first)
		if in == inHeader && t.HTTP.Method == "GET" {
			list = append(list, parameter(p.Key, inQuery))
		} else if mustSend(t, p.Key) {
			first.Set("required", doc.True())
		}
	}
	return doc.List(list...).OrNil()
}

func (a api) body(t *spec.Tool) *doc.Node {
	schema := a.inputs.Publish(t.Input.Target())
	for _, p := range t.Input.Properties() {
		if place(t, p.Key) == inBody {
			withRESTDefault(schema.Properties.Value(p.Key), t, p)
		} else {
			schema.Properties.Delete(p.Key)
		}
	}
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return place(t, name) != inBody || !mustSend(t, name) })
	content := jsonContent(schemaNode(schema))
	if len(t.Examples) > 0 {
		elsewhere := slices.Concat(t.HTTP.PathArguments, slices.Collect(maps.Keys(t.HTTP.Headers)))
		content.Get("application/json").Set("example", t.Examples[0].Without(elsewhere...))
	}
	return doc.Map().Set("content", content).Set("required", doc.Flag(len(schema.Required) > 0))
}

func (a api) success(t *spec.Tool) *doc.Node {
	description, content := "The result.", jsonContent(doc.Raw([]byte(contentSchema)))
	if t.Streams() {
		description = "Server-sent events. The data of each is JSON, as contentSchema describes."
		events := &jsonschema.Schema{Type: "string", ContentMediaType: "application/json", ContentSchema: a.outputs.Publish(t.Output)}
		content = doc.Map().Set("text/event-stream", doc.Map().Set("schema", schemaNode(events)))
	} else if t.Output != nil {
		content = jsonContent(schemaNode(a.outputs.Publish(t.Output)))
	}
	return doc.Map().Set("description", doc.Str(description)).Set("content", content)
}
