package spec

import (
	"time"

	"github.com/invopop/jsonschema"

	"github.com/h2c/h2c/gen/internal/doc"
)

// These structs are the spec format. The tagged fields are what a file may hold,
// and the editor schema is reflected from them. Load works out the others.

// A Spec is a checked spec file.
type Spec struct {
	doc.Source
	Server            Server                `json:"server" jsonschema_description:"What the server says about itself."`
	Include           []string              `json:"include" jsonschema_description:"Spec files, relative to this one, whose types, errors and operations join it."`
	ErrorsByCode      map[string]*ErrorCode `json:"errors" jsonschema_description:"The codes of the errors that handlers return."`
	TypesByName       map[string]SchemaText `json:"types" jsonschema_description:"Named schemas, used as {$ref: '#/types/Name'}."`
	Tools             []*Tool               `json:"tools" jsonschema_description:"The operations."`
	Resources         []*Resource           `json:"resources" jsonschema_description:"Resources and resource templates."`
	ResourceTemplates []*Resource           `json:"resourceTemplates" jsonschema_description:"More of the same, under MCP's name for templates."`
	Prompts           []*Prompt             `json:"prompts" jsonschema_description:"Prompts."`

	Errors []*ErrorCode `json:"-"` // in the order written, like Types
	Types  []*Schema    `json:"-"`

	FormatTypes map[string]*GoType `json:"-"` // server.goTypes
	GoTypes     []*GoType          `json:"-"` // those and every x-go-type

	normal func() []byte
}

// OwnKeys implements [doc.Shared]. It includes the server's settings, which are easily put one level too high.
func (*Spec) OwnKeys() []string {
	return []string{"server", "include", "errors", "types", "tools", "resources", "resourceTemplates", "prompts", "closedInputs", "forgiving", "goTypes", "scope"}
}

// Server is the server's identity and its settings.
type Server struct {
	Name         string            `json:"name" jsonschema_description:"The server's name. The default is server."`
	Title        string            `json:"title" jsonschema_description:"Its name for people."`
	Version      string            `json:"version" jsonschema_description:"Its version. The default is 0.0.0."`
	Instructions string            `json:"instructions" jsonschema_description:"Tells a model how to use the server."`
	ClosedInputs bool              `json:"closedInputs" jsonschema_description:"Whether input objects refuse unknown fields."`
	Forgiving    bool              `json:"forgiving" jsonschema_description:"Whether to mend arguments that would be refused: null for an optional field, and JSON in a string."`
	GoTypes      map[string]string `json:"goTypes" jsonschema_description:"From a format to the Go type of its strings, such as {date-time: time.Time}."`
	Lenient      bool              `json:"lenient" jsonschema_description:"Whether mistakes in schemas are only warnings, as in a saved tools/list."`
	API          *API              `json:"api" jsonschema_description:"The REST API that tools with api call."`
	Lint         *Lint             `json:"lint" jsonschema_description:"The settings of gen lint."`
}

// An ErrorCode is one kind of failure.
type ErrorCode struct {
	doc.Source
	Status      int    `json:"status" jsonschema:"required,minimum=400,maximum=599" jsonschema_description:"Its HTTP status."`
	Description string `json:"description" jsonschema_description:"When it happens."`

	Code string `json:"-"`
}

// An Operation is what tools, resources and prompts have in common: each has a handler.
type Operation struct {
	doc.Source
	Name           string                `json:"name" jsonschema:"required" jsonschema_description:"Identifies it, and names its Go method."`
	Title          string                `json:"title" jsonschema_description:"Its name for people."`
	Description    string                `json:"description" jsonschema_description:"What it does and when to use it."`
	DeprecatedText DeprecationText       `json:"deprecated" jsonschema_description:"True, or what to use instead."`
	Icons          []AnyText             `json:"icons" jsonschema_description:"Published as they are."`
	Meta           AnyText               `json:"_meta" jsonschema_description:"Published as it is."`
	InputText      SchemaText            `json:"inputSchema" jsonschema_description:"The JSON Schema of its arguments."`
	Scope          string                `json:"scope" jsonschema_description:"What a caller must be allowed. Without it the operation is public."`
	TimeoutText    string                `json:"timeout" jsonschema_description:"Such as 90s or 5m, or none. The default is 30s."`
	Needs          []string              `json:"needs" jsonschema:"enum=elicitation,enum=sampling,enum=roots" jsonschema_description:"Client capabilities without which a call is refused."`
	FormsByName    map[string]SchemaText `json:"forms" jsonschema_description:"Forms that the handler can ask the user to fill in."`
	Logs           bool                  `json:"logs" jsonschema_description:"Whether the handler sends log messages to the client."`

	Kind        string        `json:"-"` // tool, resource or prompt
	Deprecated  string        `json:"-"` // a sentence, if it is
	Input       *Schema       `json:"-"`
	Timeout     time.Duration `json:"-"` // 0 for none
	Forms       []*Schema     `json:"-"`
	InputSchema func() []byte `json:"-"` // as published

	captured bool
}

// OwnKeys implements [doc.Shared]. They are the keys that the generator adds to MCP's.
func (*Operation) OwnKeys() []string {
	return []string{"scope", "deprecated", "timeout", "needs", "forms", "logs", "ownContent", "examples", "http", "api", "lint", "complete", "subscribe"}
}

// A Tool is an MCP tool, a REST route or both.
type Tool struct {
	Operation
	OutputText  SchemaText   `json:"outputSchema" jsonschema_description:"The JSON Schema of its result, or of each event of a stream."`
	Annotations *Annotations `json:"annotations" jsonschema_description:"Hints for clients."`
	Execution   AnyText      `json:"execution" jsonschema_description:"Published as it is."`
	OwnContent  bool         `json:"ownContent" jsonschema_description:"Whether the handler returns content beside its typed result."`
	Examples    []AnyText    `json:"examples" jsonschema_description:"Valid arguments, for the reference and the generated tests."`
	HTTP        *Route       `json:"http" jsonschema_description:"Serves it over REST too."`
	API         *APICall     `json:"api" jsonschema_description:"Passes its calls on to the server's REST API, with no handler to write."`
	Lint        *Lint        `json:"lint" jsonschema_description:"The settings of gen lint for this tool."`

	Output       *Schema       `json:"-"` // may be nil
	OutputSchema func() []byte `json:"-"` // as published
}

// OnMCP reports whether t is an MCP tool.
func (t *Tool) OnMCP() bool { return t.HTTP == nil || !t.HTTP.Only && !t.HTTP.Stream }

// ReadOnly reports whether t changes nothing: it says so, or else it is on a GET route.
func (t *Tool) ReadOnly() bool {
	if t.Node.Get("annotations").Get("readOnlyHint") != nil {
		return t.Annotations.ReadOnlyHint
	}
	return t.HTTP != nil && t.HTTP.Method == "GET"
}

// Streams reports whether t's result is a stream of events.
func (t *Tool) Streams() bool { return t.HTTP != nil && t.HTTP.Stream }

// Annotations are MCP's hints about a tool.
type Annotations struct {
	doc.Extensible
	Title           string `json:"title" jsonschema_description:"The tool's name for people."`
	ReadOnlyHint    bool   `json:"readOnlyHint" jsonschema_description:"It changes nothing."`
	DestructiveHint bool   `json:"destructiveHint" jsonschema_description:"It may destroy something."`
	IdempotentHint  bool   `json:"idempotentHint" jsonschema_description:"Repeating a call changes nothing more."`
	OpenWorldHint   bool   `json:"openWorldHint" jsonschema_description:"It reaches outside systems."`
}

// OwnKeys implements [doc.Shared].
func (*Annotations) OwnKeys() []string { return []string{"scope"} }

// A Route puts a tool on REST.
type Route struct {
	doc.Source
	Method   string             `json:"method" jsonschema:"required,enum=GET,enum=POST,enum=PUT,enum=PATCH,enum=DELETE" jsonschema_description:"GET binds the query; the others read a JSON body."`
	Path     string             `json:"path" jsonschema:"required" jsonschema_description:"Such as /v1/notes/{id}, where id is an argument."`
	Scope    string             `json:"scope" jsonschema_description:"The same as scope on the tool."`
	Stream   bool               `json:"stream" jsonschema_description:"Whether it answers with server-sent events. A stream is no MCP tool."`
	Only     bool               `json:"only" jsonschema_description:"Whether to leave it out of MCP."`
	Defaults map[string]AnyText `json:"defaults" jsonschema_description:"Defaults that replace the schema's on REST."`
	Headers  map[string]string  `json:"headers" jsonschema_description:"From an argument to the request header that sets it."`

	PathArguments []string `json:"-"`
}

// Lookup holds what resources and prompts have in common: arguments that arrive as text.
type Lookup struct {
	Operation
	Complete []string `json:"complete" jsonschema_description:"The arguments that a handler completes. Enums complete by themselves."`
}

// A Resource has a fixed URI or a template.
type Resource struct {
	Lookup
	URI         string  `json:"uri" jsonschema_description:"Its address. Give this or uriTemplate."`
	URITemplate string  `json:"uriTemplate" jsonschema_description:"An RFC 6570 template, whose variables are the arguments."`
	MIMEType    string  `json:"mimeType" jsonschema_description:"The type of its contents."`
	Size        int     `json:"size" jsonschema_description:"Its size in bytes."`
	Annotations AnyText `json:"annotations" jsonschema_description:"Published as they are."`
	Subscribe   bool    `json:"subscribe" jsonschema_description:"Whether clients can subscribe to its updates."`
}

// A Prompt is a message template.
type Prompt struct {
	Lookup
	Arguments []*Argument `json:"arguments" jsonschema_description:"Its arguments, all text. For typed ones give inputSchema instead."`
}

// An Argument is a prompt's argument in MCP's own form.
type Argument struct {
	doc.Source
	Name        string `json:"name" jsonschema:"required" jsonschema_description:"Identifies it."`
	Title       string `json:"title" jsonschema_description:"Its name for people."`
	Description string `json:"description" jsonschema_description:"What it means."`
	Required    bool   `json:"required" jsonschema_description:"Whether it must be given."`
}

// OwnKeys implements [doc.Shared].
func (*Argument) OwnKeys() []string { return []string{"complete"} }

// SchemaText is a JSON Schema as it was written.
type SchemaText struct{ doc.Any }

// JSONSchema points editors to the keywords.
func (SchemaText) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/$defs/" + keywordsDefinition}
}

// DeprecationText is true, false or a sentence.
type DeprecationText struct{ doc.Any }

// JSONSchema tells editors that.
func (DeprecationText) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Extras: map[string]any{"type": []string{"boolean", "string"}}}
}

// AnyText is any value as it was written.
type AnyText struct{ doc.Any }

// JSONSchema tells editors that anything goes.
func (AnyText) JSONSchema() *jsonschema.Schema { return emptySchema() }
