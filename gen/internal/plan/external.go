package plan

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/spec"
)

// goTypeOf returns the type that the spec names for a whole schema, or nil.
func (b *builder) goTypeOf(s *spec.Schema) *spec.GoType {
	isText := s.IsOnly("string") || slices.Equal(s.JSONTypes(), []string{"string", "null"})
	if s.GoType == nil && isText && s.Has("$ref", "allOf", "anyOf", "oneOf") && s.Target().Values() == nil && stringValues(s) == nil {
		return b.formatTypes[s.Get("format").Str()] // its format is beside its parts, where text does not see it
	}
	return s.GoType
}

// external returns a type that the spec names. Null is left to a pointer.
func (b *builder) external(s *spec.Schema, named *spec.GoType, h hint) *Type {
	t := &Type{Kind: External, Go: named, Format: s.Annotation("format").Str()}
	whole := nullableIf(s.Allows("null") && len(s.JSONTypes()) > 1 && len(s.Constraints("")) > 0, t)
	b.built[view{s, ""}] = whole // before its parts, which may lead back to it
	name := b.names.Take(h.name + "JSON")
	t.Elem = b.plain(s, hint{name: name, reserved: true, owner: h.owner, doc: name + " is the form in which the codec checks a value of the spec's own Go type."})
	// What is checked is the bare value, whatever pointer or Go type the schema would otherwise have.
	for t.Elem.Kind == Nullable && whole != t || t.Elem.Kind == External && t.Elem.Elem != nil {
		t.Loose, t.Elem = t.Loose || t.Elem.Loose, t.Elem.Elem
	}
	return whole
}
