package plan

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// methodNames are taken in every generated struct.
var methodNames = []string{"MarshalJSON", "UnmarshalJSON"}

// wideners are the keywords that can give meaning to members that properties does not declare.
var wideners = []string{
	"patternProperties", "unevaluatedProperties", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies", "$dynamicRef",
}

func (b *builder) object(v view, h hint) (*Type, []string) {
	s := v.schema
	properties := s.AllProperties()
	widened := slices.ContainsFunc(s.Parts(), func(part *spec.Schema) bool {
		return part.Has(wideners...) || part != s && part.Has("additionalProperties")
	})
	additional := s.Sub("additionalProperties")
	if s.Has("patternProperties") { // then additionalProperties applies to only some of the other members
		additional = nil
	}
	handled := []string{"properties"}
	if additional != nil {
		handled = append(handled, "additionalProperties")
	}
	if !slices.ContainsFunc(s.Required(), func(name string) bool { return s.Property(name) == nil }) {
		handled = append(handled, "required")
	} else {
		widened = true
	}
	refuses := additional != nil && additional.IsFalse()
	if len(properties) == 0 && !refuses && !s.IsArguments() {
		return b.dictionary(v, additional, h), handled
	}
	t := b.begin(v, Struct, h)
	t.parts = s.Parts()
	for _, p := range properties {
		f := &Field{Key: p.Key, Doc: p.Description(), Deprecated: p.Deprecated(), Presence: Pointer, schema: p.Schema}
		if s.Requires(p.Key) {
			f.Presence = Required
		}
		f.Type, f.Constant = constant(p.Schema)
		if f.Constant == nil || f.Presence != Required {
			f.Constant = nil
			f.Type = b.propertyType(t, p.Schema, h.child(t.Name, camel(p.Key)))
		}
		t.Fields = append(t.Fields, f)
	}
	names := unique.Reserve(methodNames...)
	for _, f := range inNamingOrder(t.Fields, func(f *Field) string { return f.Key }) {
		if f.Constant == nil {
			f.Name = names.Take(exported(f.Key))
		}
	}
	switch {
	case refuses:
		t.Closing = Closed
	case additional != nil:
		t.Extra = &Field{Name: names.Take("Extra"), Type: b.typeOf(additional, h.child(t.Name, "Extra"))}
	case widened:
		t.Extra = &Field{Name: names.Take("Extra"), Type: &Type{Kind: Raw}}
	case b.closedInputs && s.Closable():
		t.Closing = ClosedOnInput
	}
	return t, handled
}

// propertyType keeps the declared types of a shared argument that its owner refines, so that code can be shared too.
func (b *builder) propertyType(owner *Type, s *spec.Schema, h hint) *Type {
	shared := s.Refines
	if shared == nil || shared.Ref == nil && !shared.Has("enum", "properties", "items", "anyOf", "oneOf") {
		return b.typeOf(s, h)
	}
	changed := func(keyword string) bool { return s.Get(keyword) != shared.Get(keyword) }
	owner.Loose = owner.Loose || slices.ContainsFunc(append(s.Constraints(""), "format"), changed)
	return b.typeOf(shared, h)
}

// dictionary builds an object that declares no properties.
func (b *builder) dictionary(v view, values *spec.Schema, h hint) *Type {
	if values == nil || len(values.Constraints("")) == 0 {
		return &Type{Kind: RawObject}
	}
	t := b.begin(v, Map, h)
	t.Elem = b.typeOf(values, h.child(h.name, "Value"))
	return t
}

// constant returns the type and value of a schema that is a scalar const and no more. Otherwise the value is nil.
func constant(s *spec.Schema) (*Type, any) {
	s = s.Target()
	value := s.Get("const")
	if value == nil || len(besideType(s)) > 1 || len(s.JSONTypes()) == 0 {
		return nil, nil
	}
	if value.Is(doc.String) {
		return &Type{Kind: String}, value.Text
	}
	for _, kind := range []Kind{Bool, Int, Float} {
		if goValue := valueAs(kind, value); goValue != nil {
			return &Type{Kind: kind}, goValue
		}
	}
	return nil, nil
}

// settleFields decides how each field of t stands for absence. Every type must be complete.
func settleFields(t *Type) {
	for _, f := range t.Fields {
		fallback := f.schema.Default()
		if fallback != nil && (fallback.Is(doc.Object) || len(fallback.Items) > 0) && f.Type.contains(t) {
			fallback = nil // reading it could need the same default again, without end
		}
		switch {
		case f.Constant != nil:
			f.Presence = Constant
		case f.Presence == Required:
		case fallback != nil:
			f.Presence, f.Default = Defaulted, string(fallback.JSON())
		case f.Type.Kind == Nullable:
			f.Presence = Tristate
		case f.Type.zeroMeansAbsent():
			f.Presence = Omittable
		}
	}
}

// boxCycles turns a field into a pointer wherever a struct would contain itself by value.
func boxCycles(t *Type, inside map[*Type]bool) {
	inside[t] = true
	for _, f := range t.Fields {
		if f.Type.Kind != Struct || f.Presence != Required && f.Presence != Defaulted {
			continue
		}
		if open, seen := inside[f.Type]; open {
			f.Presence = Boxed
		} else if !seen {
			boxCycles(f.Type, inside)
		}
	}
	inside[t] = false
}
