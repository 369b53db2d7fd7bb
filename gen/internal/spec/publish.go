package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/h2c/h2c/gen/internal/doc"
)

// A Publisher turns schemas into the form that clients see.
// The named types that they use are gathered in Definitions.
type Publisher struct {
	Prefix      string // how a reference to one of Definitions starts
	Suffix      string // ends each name in Definitions
	Closed      bool   // whether closedInputs applies
	Definitions jsonschema.Definitions

	top    *Schema // the schema at #, if the result stands alone
	inline bool    // named types stand in place of the references to them
	names  map[*Schema]string
}

// Standalone returns s with everything that it refers to, under $defs.
// An input has named types in place instead, since several clients follow no $ref.
func Standalone(s *Schema, closed bool) []byte {
	p := &Publisher{Prefix: "#/$defs/", Closed: closed, Definitions: jsonschema.Definitions{}, top: s, inline: s.input}
	for p.top.Alias() != nil && p.top.Alias().named {
		p.top = p.top.Alias()
	}
	if p.top.IsFalse() {
		return p.top.JSON()
	}
	for _, own := range p.top.Subs("$defs") {
		p.Definitions[own.Key] = nil // keeps the name
	}
	out := p.Publish(p.top)
	if p.top != s {
		p.annotate(out, s)
	}
	out.Version = p.top.root.Get("$schema").Str()
	if !p.top.Has("type") && (s.input || s == s.root && s.IsOnly("object")) {
		out.Type = "object" // MCP wants it said
	}
	maps.Copy(p.Definitions, out.Definitions)
	out.Definitions = p.Definitions
	return Encode(out)
}

// Encode returns a published schema's JSON.
func Encode(s *jsonschema.Schema) []byte {
	data, _ := s.MarshalJSON() // everything in it came from JSON
	return data
}

// emptySchema marshals as {}. The zero Schema marshals as true, which some clients refuse.
func emptySchema() *jsonschema.Schema { return &jsonschema.Schema{Extras: map[string]any{}} }

// Publish returns s, with references to Definitions.
func (p *Publisher) Publish(s *Schema) *jsonschema.Schema {
	if s.IsFalse() {
		return jsonschema.FalseSchema
	}
	if s.IsTrue() {
		return jsonschema.TrueSchema
	}
	if target := s.Alias(); target != nil && p.standsInPlace(s, target) {
		out := p.inPlace(target)
		p.annotate(out, s)
		return out
	}
	out := emptySchema()
	for _, m := range s.Members {
		p.set(out, s, m)
	}
	if p.inline && s.Ref != nil && s.Ref.root.named {
		p.spellOut(out, s)
	}
	if p.Closed && s.Closable() {
		out.AdditionalProperties = jsonschema.FalseSchema
	}
	return out
}

// standsInPlace reports whether the target of an alias is published where the alias is.
func (p *Publisher) standsInPlace(alias, target *Schema) bool {
	if alias.Ref == nil { // an allOf of one
		return p.inline && target.Ref != nil && target.Ref.inlinable && target.Alias() != nil
	}
	// A model reads a named enum best where it is used, and a leaf cannot blow up the size.
	return target.named && target.IsLeaf() || p.inline && target.inlinable && target.Kind == doc.Object
}

// inPlace publishes s without its definitions, which no reference would lead to there.
func (p *Publisher) inPlace(s *Schema) *jsonschema.Schema {
	if !s.Has(definitionKeywords...) {
		return p.Publish(s)
	}
	bare := *s
	bare.Node = s.Without(definitionKeywords...)
	return p.Publish(&bare)
}

// spellOut helps clients with a $ref that no named type has replaced. It says what type the
// value is, and where the $ref has constraints beside it, puts its target among them if it can.
func (p *Publisher) spellOut(out *jsonschema.Schema, s *Schema) {
	if s.Ref.inlinable {
		parts, _ := out.Extras["allOf"].([]*jsonschema.Schema)
		out.Extras["allOf"] = append(parts, p.inPlace(s.Ref))
	}
	ignoresSiblings := strings.Contains(p.top.root.Get("$schema").Str(), "draft-0")
	if types := s.Ref.Types(); !s.Has("type") && len(types) == 1 && (out.Ref == "" || !ignoresSiblings) {
		out.Type = types[0]
	}
}

// IsLeaf reports whether s has no other schema in it, and may be published any number of times.
func (s *Schema) IsLeaf() bool {
	return s.Kind == doc.Object && len(s.subs) == 0 && s.Ref == nil && !s.Has("$anchor", "$dynamicAnchor")
}

// annotate lays the annotations beside a $ref over its target's.
func (p *Publisher) annotate(out *jsonschema.Schema, s *Schema) {
	for _, m := range s.Members {
		if k := keywords[m.Key]; k.constrains == annotation && k.shape != schemasByName {
			p.set(out, s, m)
		}
	}
}

func (p *Publisher) set(out *jsonschema.Schema, s *Schema, m doc.Member) {
	value := m.Value
	switch {
	case m.Key == "$schema", m.Key == "$id" && s != p.top:
		// Every reference is rewritten as a pointer from the top, which a new base would break.
	case m.Key == "$ref":
		if !p.inline || !s.Ref.inlinable {
			out.Ref = p.Reference(s.Ref)
		}
	case p.setSubs(out, s, m):
	case m.Key == "type" && value.Kind == doc.String:
		out.Type = value.Text
	case m.Key == "required" && len(value.Items) > 0:
		out.Required = texts(value)
	case m.Key == "default":
		out.Default = value
	case m.Key == "const":
		out.Const = value
	case m.Key == "enum":
		for _, item := range value.Items {
			out.Enum = append(out.Enum, item)
		}
	case !setScalar(out, m):
		out.Extras[m.Key] = value
	}
}

func setScalar(out *jsonschema.Schema, m doc.Member) bool {
	var field *string
	switch m.Key {
	case "title":
		field = &out.Title
	case "description":
		field = &out.Description
	case "pattern":
		field = &out.Pattern
	case "format":
		field = &out.Format
	case "minimum":
		field = (*string)(&out.Minimum)
	case "maximum":
		field = (*string)(&out.Maximum)
	}
	if field == nil {
		return false
	}
	delete(out.Extras, m.Key)
	*field = m.Value.Text
	return *field != "" // invopop leaves out an empty one
}

// setSubs publishes the schemas under a keyword, and reports whether it holds any.
func (p *Publisher) setSubs(out *jsonschema.Schema, s *Schema, m doc.Member) bool {
	subs := s.Subs(m.Key)
	if len(subs) == 0 {
		return false
	}
	list := make([]*jsonschema.Schema, len(subs))
	for i, sub := range subs {
		list[i] = p.Publish(sub.Schema)
	}
	switch {
	case m.Key == "properties":
		out.Properties = jsonschema.NewProperties()
		for i, sub := range subs {
			out.Properties.Set(sub.Key, list[i])
		}
	case m.Key == "$defs":
		out.Definitions = jsonschema.Definitions{}
		for i, sub := range subs {
			out.Definitions[sub.Key] = list[i]
		}
	case keywords[m.Key].shape == schemasByName:
		byName := map[string]any{}
		for _, entry := range m.Value.Members {
			byName[entry.Key] = entry.Value // dependencies may hold lists of names
		}
		for i, sub := range subs {
			byName[sub.Key] = list[i]
		}
		out.Extras[m.Key] = byName
	case m.Key == "anyOf":
		out.AnyOf = list
	case m.Key == "oneOf":
		out.OneOf = list
	case m.Value.Kind == doc.Array:
		out.Extras[m.Key] = list
	case m.Key == "items":
		out.Items = list[0]
	case m.Key == "additionalProperties":
		out.AdditionalProperties = list[0]
	default:
		out.Extras[m.Key] = list[0]
	}
	return true
}

// Reference returns the $ref that leads to s.
func (p *Publisher) Reference(s *Schema) string {
	if top := p.top; top != nil && s.root == top.root && strings.HasPrefix(s.pointer+"/", top.pointer+"/") {
		return "#" + escapeFragment(s.pointer[len(top.pointer):])
	}
	return p.Prefix + p.define(s.root) + escapeFragment(s.pointer)
}

func escapeFragment(pointer string) string { return (&url.URL{Fragment: pointer}).EscapedFragment() }

// define adds a root schema to Definitions, under a name that needs no escaping and that OpenAPI allows.
func (p *Publisher) define(root *Schema) string {
	if name, ok := p.names[root]; ok {
		return name
	}
	base := cmp.Or(strings.Map(keepNameRune, root.Name), "Schema") + p.Suffix
	name := base
	for n := 2; ; n++ {
		if _, taken := p.Definitions[name]; !taken {
			break
		}
		name = base + strconv.Itoa(n)
	}
	if p.names == nil {
		p.names = map[*Schema]string{}
	}
	p.names[root], p.Definitions[name] = name, nil
	p.Definitions[name] = p.Publish(root)
	return name
}

// Indent returns JSON as it is kept in files.
func Indent(data []byte) []byte {
	var out bytes.Buffer
	out.Grow(3 * len(data))               // about what schemas come to; json.Indent would allow for twice, and then grow in small steps
	_ = json.Indent(&out, data, "", "  ") // the generator wrote it
	return append(out.Bytes(), '\n')
}
