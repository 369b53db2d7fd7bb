package plan

import (
	"cmp"
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// A hint is what to call a type, should it need a name.
type hint struct {
	name       string
	reserved   bool   // the name is already claimed for it
	owner      string // starts the names of local definitions
	doc        string
	deprecated string
}

func (h hint) child(parent, word string) hint { return hint{name: parent + word, owner: h.owner} }

// A view is a schema as it applies to one JSON type, or to all if that is "".
type view struct {
	schema   *spec.Schema
	jsonType string
}

type builder struct {
	closedInputs bool
	formatTypes  map[string]*spec.GoType
	formatted    map[*spec.Schema]bool // the schemas whose format a codec checks
	names        unique.Names
	reserved     map[*spec.Schema]string // the names of the spec's types
	built        map[view]*Type
	all          []*Type
}

// typeOf returns the Go type of a schema.
func (b *builder) typeOf(s *spec.Schema, h hint) *Type {
	if t := b.recall(view{s, ""}); t != nil {
		return t
	}
	if s.IsNamed() {
		h = hint{name: b.reserved[s], reserved: true, owner: b.reserved[s], deprecated: s.Deprecated()}
	} else if s.Name != "" && !h.reserved {
		h = h.child(h.owner, camel(s.Name))
	}
	h.doc = cmp.Or(s.Get("description").Str(), h.doc)
	if named := b.goTypeOf(s); named != nil {
		return b.external(s, named, h)
	}
	t := b.plain(s, h)
	if earlier := b.built[view{s, ""}]; earlier != nil { // it contains itself
		return earlier
	}
	b.built[view{s, ""}] = t
	return t
}

// plain returns the type that a schema has without x-go-type.
func (b *builder) plain(s *spec.Schema, h hint) *Type {
	t := b.choose(s, h)
	if s.Format() != "" && !b.formatted[s] {
		t.Loose = true
	}
	return t
}

func (b *builder) recall(v view) *Type {
	t := b.built[v]
	if t != nil && t.building && t.Name == "" {
		b.declare(t) // a slice or map can contain itself only through a name
	}
	return t
}

// begin registers a type before its parts are built, since they may lead back to it.
func (b *builder) begin(v view, kind Kind, h hint) *Type {
	t := &Type{Kind: kind, hint: h, building: true}
	b.built[v], b.all = t, append(b.all, t)
	if kind == Struct || kind == Union || kind == Enum || h.reserved && (kind == List || kind == Map) {
		b.declare(t)
	}
	return t
}

func (b *builder) declare(t *Type) {
	t.Name, t.Doc, t.Deprecated = t.hint.name, t.hint.doc, t.hint.deprecated
	if !t.hint.reserved {
		t.Name = b.names.Take(t.Name)
	}
}

func (b *builder) choose(s *spec.Schema, h hint) *Type {
	constraints := s.Constraints("")
	switch {
	case needsRawInteger(s) && !s.IsArguments():
		return &Type{Kind: Raw, Loose: true}
	case s.Alias() != nil:
		return b.typeOf(s.Alias(), h)
	case len(constraints) == 0 && !s.IsArguments():
		return &Type{Kind: Raw, Loose: s.IsFalse()}
	case stringValues(s) == nil && !s.Has("properties") && alternativesKeyword(s) != "":
		return b.alternatives(s, h)
	case s.IsArguments():
		return b.viewOf(s, "object", h)
	}
	types := slices.Clone(s.JSONTypes())
	if slices.Contains(types, "number") {
		types = slices.DeleteFunc(types, func(t string) bool { return t == "integer" })
	}
	nullable := len(types) > 1 && slices.Contains(types, "null")
	if nullable {
		types = slices.DeleteFunc(types, func(t string) bool { return t == "null" })
	}
	switch {
	case len(types) == 1:
		return nullableIf(nullable, b.viewOf(s, types[0], h))
	case len(types) == 0 || !s.Has("type") || s.Has("enum", "const"):
		return &Type{Kind: Raw, Loose: true}
	}
	return nullableIf(nullable, b.typeUnion(s, types, h))
}

func nullableIf(nullable bool, t *Type) *Type {
	if !nullable || t.Kind == Nullable || t.Kind == Raw {
		return t
	}
	return &Type{Kind: Nullable, Elem: t}
}

// viewOf returns the Go type of a schema's values of one JSON type.
func (b *builder) viewOf(s *spec.Schema, jsonType string, h hint) *Type {
	v := view{s, jsonType}
	if t := b.recall(v); t != nil {
		return t
	}
	var t *Type
	var handled []string
	switch jsonType {
	case "object":
		t, handled = b.object(v, h)
	case "array":
		t, handled = b.list(v, h)
	case "string":
		t, handled = b.text(v, h)
	default:
		t, handled = b.scalar(v)
	}
	t.building = false
	t.Loose = t.Loose || slices.ContainsFunc(s.Constraints(jsonType), func(keyword string) bool {
		return keyword != "type" && !slices.Contains(handled, keyword)
	})
	return t
}

func (b *builder) list(v view, h hint) (*Type, []string) {
	s, t := v.schema, b.begin(v, List, h)
	handled := addCounts(t, s, "minItems", "maxItems")
	t.Elem = &Type{Kind: Raw}
	if items := s.Sub("items"); items != nil && !s.Has("prefixItems") && !s.Get("items").Is(doc.Array) {
		t.Elem = b.typeOf(items, h.child(h.name, "Item"))
		handled = append(handled, "items")
	}
	switch {
	case !s.Get("uniqueItems").IsTrue():
	case slices.Contains([]Kind{String, Enum, Int, Uint, Bool}, t.Elem.Kind):
		t.Checks = append(t.Checks, Check{Func: "Unique"})
	default:
		return t, handled
	}
	return t, append(handled, "uniqueItems")
}
