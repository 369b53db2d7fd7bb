package spec

import (
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
)

// checkSchemas finds schemas that are well formed but contradict themselves.
func (l *loader) checkSchemas() {
	for _, s := range l.schemas {
		l.checkRequired(s)
		l.checkBounds(s)
		l.checkApplies(s)
		for _, value := range s.Values() {
			if t := TypeOf(value); s.Has("type") && !slices.Contains(s.Types(), t) && (t != "integer" || !slices.Contains(s.Types(), "number")) {
				l.Recoverablef(value.Pos, "%s is not of type %s%s", value.JSON(), strings.Join(s.Types(), " or "), quoteHint(value, s))
			}
		}
		if value := s.Get("default"); value.Is(doc.Null) && !s.Allows("null") {
			s.badDefault = true
			l.Warnf(value.Pos, "the default is null, which the schema does not allow, so it is not applied")
		} else if value != nil {
			l.samples = append(l.samples, sample{what: "the default", value: value, schema: s, isDefault: true})
		}
		for _, value := range s.Get("examples").Elements() {
			l.samples = append(l.samples, sample{what: "the example", value: value, schema: s})
		}
	}
}

func quoteHint(value *doc.Node, s *Schema) string {
	if value.Kind != doc.String && value.Plain != "" && slices.Contains(s.Types(), "string") {
		return "; put it in quotes"
	}
	return ""
}

func (l *loader) checkRequired(s *Schema) {
	// Another schema may declare the name, or the object may be a map.
	if s.partial || s.Ref != nil || s.Has(inPlace...) || s.Has("patternProperties") || !s.Has("properties") && !s.input {
		return
	}
	for _, name := range s.Get("required").Elements() {
		if s.Property(name.Text) == nil {
			l.Recoverablef(name.Pos, "required names %q, which is not a property%s", name.Text, l.propertyHint(s, name.Text))
			s.open = true
		}
	}
}

func (l *loader) checkBounds(s *Schema) {
	for _, pair := range [][2]string{{"minimum", "maximum"}, {"minLength", "maxLength"}, {"minItems", "maxItems"}, {"minProperties", "maxProperties"}} {
		low, high := s.Get(pair[0]), s.Get(pair[1])
		if low != nil && high != nil && Rat(low).Cmp(Rat(high)) > 0 {
			l.Recoverablef(high.Pos, "%s is less than %s, so no value fits", pair[1], pair[0])
		}
	}
}

// checkApplies finds a keyword for another type than the schema's, such as minLength on an integer.
func (l *loader) checkApplies(s *Schema) {
	types := s.Types()
	if len(types) == 0 {
		return
	}
	for _, m := range s.Members {
		applies := func(jsonType string) bool { return Constrains(m.Key, jsonType) }
		if on := keywords[m.Key].constrains; on != annotation && !slices.ContainsFunc(types, applies) {
			l.Warnf(m.Pos, "%s checks nothing here, since it is for type %s", m.Key, on)
		}
	}
}

// A register finds names that are given twice.
type register map[string]doc.Pos

// requireNew reports whether the name is new. If it is not, that is an error.
func (l *loader) requireNew(r register, what, name string, at doc.Pos) bool {
	if first, taken := r[name]; taken && name != "" {
		l.Errorf(at, "duplicate %s %q, first given %s", what, name, l.Where(first, at))
		return false
	}
	r[name] = at
	return true
}

// dropRepeatedTools keeps the first tool of each name, in a captured list. Elsewhere a repeat is an error.
func (l *loader) dropRepeatedTools() {
	names := register{}
	l.spec.Tools = slices.DeleteFunc(l.spec.Tools, func(t *Tool) bool {
		at := t.At("name")
		if first, taken := names[t.Name]; taken && first.File == at.File && l.CapturedAt(at) {
			l.Warnf(at, "duplicate tool %q, first given %s", t.Name, l.Where(first, at))
			return true
		}
		l.requireNew(names, "tool", t.Name, at)
		return false
	})
}

func (l *loader) checkTools() {
	for _, t := range l.spec.Tools {
		l.checkOperation(&t.Operation)
		if t.OwnContent && (t.Output == nil || t.Streams()) {
			l.Errorf(t.At("ownContent"), "ownContent is for a tool with an outputSchema that is not a stream")
		}
		for _, example := range t.Examples {
			l.samples = append(l.samples, sample{what: "the example", value: example.Node, schema: t.Input, closed: l.spec.Server.ClosedInputs, own: true})
		}
		if t.OnMCP() {
			l.checkPortable(t)
			l.checkParamHeaders(t)
		}
	}
}

func (l *loader) checkOperation(op *Operation) {
	if in := op.Input.Target(); !op.Input.Allows("object") || in.Get("type").Is(doc.Array) {
		l.Errorf(op.Input.Pos, "inputSchema must have type: object")
	}
	for _, form := range op.Forms {
		if !form.IsOnly("object") {
			l.Errorf(form.Pos, "a form must have type: object")
		}
		for _, p := range form.Properties() {
			if items := p.Target().Sub("items"); !p.isScalar() && (items == nil || !items.IsOnly("string")) {
				l.Errorf(p.Pos, "MCP lets a form hold only strings, numbers, booleans and lists of choices")
			}
		}
	}
}

func (s *Schema) isScalar() bool { return !s.Allows("object") && !s.Allows("array") }

// checkPortable warns of what MCP allows but model APIs or older clients reject.
func (l *loader) checkPortable(t *Tool) {
	if t.Name != "" && !IsToolName(t.Name) { // an empty one is an error
		l.Warnf(t.At("name"), "model APIs reject a tool name that is not 1 to %d of A-Z, a-z, 0-9, _ and -", MaxName)
	}
	for _, m := range t.Input.Target().Members {
		if m.Key == "anyOf" || m.Key == "oneOf" || m.Key == "allOf" {
			l.Warnf(m.Pos, "model APIs reject %s at the top of an inputSchema", m.Key)
		}
	}
	for _, m := range t.Input.Target().Get("properties").Entries() {
		if !IsArgumentName(m.Key) {
			l.Warnf(m.Pos, "model APIs reject an argument name that is not 1 to %d of A-Z, a-z, 0-9, _, . and -", MaxName)
		}
	}
	if t.Output != nil && !t.Output.IsOnly("object") && !l.Failed() {
		l.Warnf(t.Output.Pos, "clients before MCP 2026-07-28 reject an outputSchema without type: object")
	}
}

// checkParamHeaders holds x-mcp-header to MCP's rules, since the SDK panics on a breach.
func (l *loader) checkParamHeaders(t *Tool) {
	headers := register{}
	var walk func(s *Schema)
	walk = func(s *Schema) {
		for _, p := range s.Subs("properties") {
			if header := p.Annotation("x-mcp-header"); header != nil {
				l.requireNew(headers, "x-mcp-header", strings.ToLower(header.Str()), header.Pos)
				if !isHeaderName(header.Str()) || !slices.Contains([]string{"string", "integer", "boolean"}, p.Annotation("type").Str()) {
					l.Errorf(header.Pos, "x-mcp-header must be a header's name, on a property of type string, integer or boolean")
				}
			}
			if p.Target().inlinable {
				walk(p.Target())
			} else {
				walk(p.Schema)
			}
		}
	}
	walk(t.Input.Target())
}

func isHeaderName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return keepNameRune(r) < 0 && !strings.ContainsRune("!#$%&'*+^`|~", r)
	})
}

// argument returns the schema of an argument that the spec names at some place, or reports that there is none.
func (l *loader) argument(op *Operation, name string, at doc.Pos) *Schema {
	if s := op.Input.Property(name); s != nil {
		return s
	}
	for _, p := range op.Input.Arguments() {
		if p.Key == name {
			return p.Schema
		}
	}
	l.Errorf(at, "%q is not an argument of %q%s", name, op.Name, l.propertyHint(op.Input, name))
	return nil
}

func (l *loader) propertyHint(s *Schema, name string) string {
	if l.HasMany() {
		return ""
	}
	var declared []string
	for _, p := range s.Properties() {
		declared = append(declared, p.Key)
	}
	return doc.Hint(name, declared)
}
