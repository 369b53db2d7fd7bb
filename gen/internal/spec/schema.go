package spec

import (
	"math/big"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
)

// A Schema is a checked JSON Schema. Node holds its keywords, each with a value of the right shape.
type Schema struct {
	*doc.Node
	Name string  // of a named type, a definition or a form
	Ref  *Schema // what $ref points to

	GoType  *GoType // what x-go-type names; may be nil
	Refines *Schema // of a shared argument that an input declares again: the shared one

	root    *Schema // the named type or operation's schema that it is part of
	pointer string  // the way there from root
	written string  // the same way as a $ref in the spec spells it
	base    *Schema // what # means in it: the nearest schema with an $id, or root
	tuple   bool    // its prefixItems were written as a list under items
	named   bool    // it is one of the spec's types
	subs    []Sub

	properties map[string]*Schema
	required   map[string]bool

	input      bool // it is all of an operation's arguments
	partial    bool // somewhere it describes only a part of a value
	open       bool // closedInputs leaves it open
	merged     bool // the loader made it from several, so pointers into it may lead nowhere
	inlinable  bool
	badDefault bool
	jsonTypes  []string
}

// A Sub is a schema directly inside another.
type Sub struct {
	Keyword string
	Key     string // its name, under a keyword such as properties
	*Schema
}

// Inner returns the schemas directly inside s.
func (s *Schema) Inner() []Sub { return s.subs }

// Subs returns the schemas under a keyword.
func (s *Schema) Subs(keyword string) (subs []Sub) {
	for _, sub := range s.subs {
		if sub.Keyword == keyword {
			subs = append(subs, sub)
		}
	}
	return subs
}

// Sub returns the first schema under a keyword, or nil.
func (s *Schema) Sub(keyword string) *Schema {
	for _, sub := range s.subs {
		if sub.Keyword == keyword {
			return sub.Schema
		}
	}
	return nil
}

// Properties returns the declared properties of the object that s is or refers to.
func (s *Schema) Properties() []Sub { return s.Target().Subs("properties") }

// Property returns one of [Schema.Properties], or nil.
func (s *Schema) Property(name string) *Schema { return s.Target().properties[name] }

// Requires reports whether the object must have a member.
func (s *Schema) Requires(name string) bool {
	s = s.Target()
	if !s.Has("allOf", "$ref") {
		return s.required[name]
	}
	return slices.ContainsFunc(s.Parts(), func(part *Schema) bool { return part.required[name] })
}

// Required returns the names that the object must have.
func (s *Schema) Required() []string { return texts(s.Target().Get("required")) }

// Has reports whether s has any of the keywords.
func (s *Schema) Has(keywords ...string) bool {
	return slices.ContainsFunc(s.Members, func(m doc.Member) bool { return slices.Contains(keywords, m.Key) })
}

// Root returns the named type or the operation's schema that s is part of.
func (s *Schema) Root() *Schema { return s.root }

// IsNamed reports whether s is one of the spec's types.
func (s *Schema) IsNamed() bool { return s.named }

// IsFalse reports whether s is the schema that nothing fits.
func (s *Schema) IsFalse() bool { return s.Kind == doc.Bool && !s.IsTrue() }

// Types returns the value of the type keyword.
func (s *Schema) Types() []string { return texts(s.Get("type")) }

func texts(n *doc.Node) (list []string) {
	if n.Is(doc.String) {
		return []string{n.Text}
	}
	for _, item := range n.Elements() {
		list = append(list, item.Text)
	}
	return list
}

// Constraints returns the keywords that can refuse a value of a JSON type, or of any type if that is "".
func (s *Schema) Constraints(jsonType string) (found []string) {
	for _, m := range s.Members {
		if Constrains(m.Key, jsonType) {
			found = append(found, m.Key)
		}
	}
	return found
}

// Alias returns the schema that s merely stands for, through $ref or an allOf of one. Otherwise it is nil.
func (s *Schema) Alias() *Schema {
	other := s.Ref
	if other == nil && len(s.Get("allOf").Elements()) == 1 {
		other = s.Sub("allOf")
	}
	if other == nil {
		return nil
	}
	if constraints := s.Constraints(""); len(constraints) == 1 || len(constraints) == 2 && s.Has("type") && slices.Equal(s.Types(), other.Types()) {
		return other
	}
	return nil
}

// Target follows aliases to the end.
func (s *Schema) Target() *Schema {
	for s.Alias() != nil {
		s = s.Alias()
	}
	return s
}

// Annotation returns the nearest value of a keyword along the aliases.
func (s *Schema) Annotation(keyword string) *doc.Node {
	for ; s != nil; s = s.Alias() {
		if value := s.Get(keyword); value != nil {
			return value
		}
	}
	return nil
}

// Description returns what s, or else what it stands for, says about itself.
func (s *Schema) Description() string { return s.Annotation("description").Str() }

// Deprecated returns [Deprecation] if s, or else what it stands for, is deprecated. Otherwise it is "".
func (s *Schema) Deprecated() string {
	if !s.Annotation("deprecated").IsTrue() {
		return ""
	}
	return Deprecation
}

// Default returns the default if it is valid, and otherwise nil.
func (s *Schema) Default() *doc.Node {
	for ; s != nil && !s.badDefault; s = s.Alias() {
		if value := s.Get("default"); value != nil {
			return value
		}
	}
	return nil
}

// Values returns the values that const or enum allows, or nil.
func (s *Schema) Values() []*doc.Node { return Listed(s.Node) }

// Closable reports whether closedInputs makes s refuse unknown fields.
// It must list every field itself, and not say what becomes of others.
func (s *Schema) Closable() bool {
	declares := len(s.Get("properties").Entries()) > 0 || s.input
	return declares && !s.open && s.Ref == nil && !s.Has(inPlace...) &&
		!s.Has("additionalProperties", "patternProperties", "unevaluatedProperties")
}

// JSONTypes returns the types that a value may have, as far as type, enum and alternatives tell.
// It includes integer wherever it includes number.
func (s *Schema) JSONTypes() []string {
	if s.jsonTypes != nil {
		return s.jsonTypes
	}
	types := slices.Clone(typeNames)
	narrow := func(allowed []string) {
		types = slices.DeleteFunc(types, func(t string) bool {
			return !slices.Contains(allowed, t) && (t != "integer" || !slices.Contains(allowed, "number"))
		})
	}
	if s.Has("type") || s.IsFalse() {
		narrow(s.Types())
	}
	if s.Has("const", "enum") {
		var allowed []string
		for _, value := range s.Values() {
			allowed = append(allowed, TypeOf(value))
		}
		narrow(allowed)
	}
	if s.Ref != nil {
		narrow(s.Ref.JSONTypes())
	}
	for _, part := range s.Subs("allOf") {
		narrow(part.JSONTypes())
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		var allowed []string
		for _, alternative := range s.Subs(keyword) {
			allowed = append(allowed, alternative.JSONTypes()...)
		}
		if s.Has(keyword) {
			narrow(allowed)
		}
	}
	s.jsonTypes = types
	return types
}

// Allows reports whether a value may be of a JSON type.
func (s *Schema) Allows(jsonType string) bool { return slices.Contains(s.JSONTypes(), jsonType) }

// IsOnly reports whether every value is of a JSON type.
func (s *Schema) IsOnly(jsonType string) bool { return slices.Equal(s.JSONTypes(), []string{jsonType}) }

// TypeOf returns the narrowest JSON Schema type of a value.
func TypeOf(value *doc.Node) string {
	if r := Rat(value); r != nil && r.IsInt() {
		return "integer"
	}
	return string(value.Kind)
}

// Rat returns the exact value of a number. It is nil for anything else, and for an absurd exponent.
func Rat(value *doc.Node) *big.Rat {
	if !value.Is(doc.Number) {
		return nil
	}
	if n, isWhole := wholeNumber(value); isWhole { // far faster
		return new(big.Rat).SetInt64(int64(n))
	}
	if _, exponent, _ := strings.Cut(strings.ToLower(value.Text), "e"); len(exponent) > len("+308") {
		return nil
	}
	r, _ := new(big.Rat).SetString(value.Text)
	return r
}

// IsArguments reports whether s describes all of an operation's arguments, which are always an object.
func (s *Schema) IsArguments() bool { return s.input }
