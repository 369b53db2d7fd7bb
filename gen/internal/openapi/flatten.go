package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// These work on schemas as the document has them, whose references have been checked.

// besideRef are the keywords that count beside a $ref in 3.0. It allows none, but documents mean these.
var besideRef = []string{"$ref", "description", "default", "deprecated", "nullable", "readOnly"}

// own returns a schema's keywords that count.
func (s *schemas) own(n *doc.Node) *doc.Node {
	if n.Get("$ref") != nil && !s.siblingsApply {
		return n.Only(besideRef...)
	}
	return n
}

func (s *schemas) parts(n *doc.Node) []*doc.Node {
	parts := s.own(n).Get("allOf").Elements()
	if target := s.d.target(n); target != nil {
		return append([]*doc.Node{target}, parts...)
	}
	return parts
}

// alias returns the schema that n refers to, if it says nothing else about the value. Otherwise it is nil.
func (s *schemas) alias(n *doc.Node) *doc.Node {
	if countConstraints(s.own(n)) != 1 {
		return nil
	}
	if target := s.d.target(n); target != nil {
		return target
	}
	parts := slices.DeleteFunc(slices.Clone(n.Get("allOf").Elements()), func(part *doc.Node) bool { return countConstraints(s.own(part)) == 0 })
	if len(parts) != 1 {
		return nil
	}
	return s.alias(parts[0])
}

// unalias follows aliases to their end. It is nil if there is none.
func (s *schemas) unalias(n *doc.Node) *doc.Node {
	for range maxHops {
		target := s.alias(n)
		if target == nil {
			return n
		}
		n = target
	}
	return nil
}

// flatten returns one schema for n and all that it is put together from, through $ref and allOf.
// Where two parts give a keyword, the later has its way, which can only allow more.
func (s *schemas) flatten(n *doc.Node) *doc.Node {
	if flat := s.flat[n]; flat != nil {
		return flat
	}
	if !n.Is(doc.Object) {
		return doc.Map()
	}
	parts := s.parts(n)
	if parts == nil {
		return n
	}
	s.flat[n] = doc.Map() // what a part that leads back here adds
	flat := doc.Map()
	for _, part := range parts {
		inherited := s.flatten(part)
		if s.alias(n) == nil {
			inherited = inherited.Without("discriminator") // n is one of the kinds that it tells apart
		}
		s.merge(flat, inherited)
	}
	s.merge(flat, s.own(n).Without("$ref", "allOf"))
	s.flat[n] = flat
	return flat
}

func (s *schemas) merge(flat, part *doc.Node) {
	if s.variants(flat) != nil && s.variants(part) != nil { // one union is lost, with the properties that only it has
		*flat = *flat.Without("oneOf", "anyOf").Set("additionalProperties", doc.True())
	}
	for _, m := range part.Members {
		earlier := flat.Get(m.Key)
		switch {
		case !s.countSteps(1 + len(earlier.Entries()) + len(earlier.Elements()) + len(m.Value.Members) + len(m.Value.Items)):
		case earlier == nil:
			flat.Add(m.Key, m.Value)
		case m.Key == "required":
			names := slices.Concat(earlier.Items, m.Value.Items)
			flat.Set(m.Key, doc.List(unique.By(names, func(name *doc.Node) string { return name.Text })...))
		case m.Key == "items":
			flat.Set(m.Key, s.both(earlier, m.Value))
		case m.Key == "properties":
			flat.Set(m.Key, s.mergeProperties(earlier, m.Value))
		default:
			flat.Set(m.Key, m.Value)
		}
	}
}

func (s *schemas) mergeProperties(earlier, later *doc.Node) *doc.Node {
	merged, index := earlier.Without(), map[string]int{}
	for i, m := range merged.Members {
		index[m.Key] = i
	}
	for _, m := range later.Members {
		if i, repeated := index[m.Key]; repeated {
			merged.Members[i].Value = s.both(merged.Members[i].Value, m.Value)
		} else {
			merged.Add(m.Key, m.Value)
		}
	}
	return merged
}

// both returns an allOf of two schemas. The same parts always give the same node, so that recursion through it is noticed.
func (s *schemas) both(a, b *doc.Node) *doc.Node {
	var parts []*doc.Node
	var key strings.Builder
	for _, n := range []*doc.Node{a, b} {
		written := []*doc.Node{n}
		if n.Line == 0 && n.Get("allOf") != nil { // made here
			written = n.Get("allOf").Items
		}
		for _, part := range written {
			if !slices.Contains(parts, part) {
				parts = append(parts, part)
				fmt.Fprintf(&key, "%p", part)
			}
		}
	}
	if len(parts) == 1 || !s.countSteps(buildSteps*len(parts)) {
		return a
	}
	if s.joined[key.String()] == nil {
		s.joined[key.String()] = doc.Map().Set("allOf", doc.List(parts...))
	}
	return s.joined[key.String()]
}

// variants returns the alternatives of a flattened schema. Those that only
// say which of its properties go together are the API's to check, and give nil.
func (s *schemas) variants(flat *doc.Node) []*doc.Node {
	variants := cmp.Or(flat.Get("oneOf").OrNil(), flat.Get("anyOf")).Elements()
	describes := func(variant *doc.Node) bool {
		return slices.ContainsFunc(variant.Members, func(m doc.Member) bool {
			isObject := m.Key == "type" && m.Value.Str() == "object"
			return spec.Constrains(m.Key, "") && m.Key != "required" && m.Key != "not" && !isObject
		})
	}
	if flat.Get("properties") != nil && !slices.ContainsFunc(variants, describes) {
		return nil
	}
	return variants
}

// shape is flatten without a union that leads back to n, as when a Cat is a Pet, and a Pet is a Cat or a Dog.
func (s *schemas) shape(n *doc.Node) *doc.Node {
	if s.shapes[n] != nil {
		return s.shapes[n]
	}
	shape := s.flatten(n)
	if self := s.unalias(n); s.offers(shape, self) {
		shape = shape.Without("oneOf", "anyOf")
		if s.variants(self) != nil { // the union was its own, and the variants' properties are lost with it
			shape.Set("additionalProperties", doc.True())
		}
	}
	s.shapes[n] = s.combined(shape)
	return s.shapes[n]
}

// combined turns an anyOf of objects that share no property into one object, since
// they are meant to be given together. Any other flattened schema stays as it is.
func (s *schemas) combined(flat *doc.Node) *doc.Node {
	variants := s.variants(flat)
	if len(variants) < 2 || flat.Get("oneOf") != nil || flat.Get("discriminator") != nil {
		return flat
	}
	one, declared := flat.Without("anyOf"), map[string]bool{}
	for _, variant := range variants {
		part := s.flatten(variant)
		if !s.isRecord(part) {
			return flat
		}
		for _, m := range part.Get("properties").Members {
			if declared[m.Key] {
				return flat
			}
			declared[m.Key] = true
		}
		s.merge(one, part.Only("properties").Set("additionalProperties", s.otherMembers(part)))
	}
	return one
}

// isRecord reports whether a flattened schema is one object with named properties.
func (s *schemas) isRecord(flat *doc.Node) bool {
	return len(flat.Get("properties").Entries()) > 0 && s.variants(flat) == nil && slices.Contains(s.typesOf(flat), "object")
}

// offers reports whether a schema is among the variants of a flattened one, at any depth.
func (s *schemas) offers(flat, schema *doc.Node) bool {
	seen := map[*doc.Node]bool{}
	for queue := slices.Clone(s.variants(flat)); len(queue) > 0 && s.countSteps(1); queue = queue[1:] {
		variant := s.unalias(queue[0])
		if variant == schema {
			return true
		}
		if !seen[variant] {
			seen[variant] = true
			queue = append(queue, s.variants(s.flatten(variant))...)
		}
	}
	return false
}

// typesOf returns the JSON types that a flattened schema names or implies.
func (s *schemas) typesOf(flat *doc.Node) (types []string) {
	add := func(name string) {
		if spec.IsTypeName(name) && !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	if written := flat.Get("type"); written != nil {
		for _, name := range append([]*doc.Node{written}, written.Items...) {
			add(strings.ToLower(name.Text))
		}
	}
	switch {
	case types != nil:
	case flat.Get("properties") != nil || flat.Get("additionalProperties") != nil && s.variants(flat) == nil:
		add("object")
	case flat.Get("items") != nil:
		add("array")
	default:
		for _, value := range spec.Listed(flat) {
			add(spec.TypeOf(value))
		}
	}
	if slices.Contains(types, "number") {
		return slices.DeleteFunc(types, func(name string) bool { return name == "integer" })
	}
	return types
}

// mayBeComposite reports whether a value can be a list or an object.
func (s *schemas) mayBeComposite(n *doc.Node) bool {
	types := s.typesOf(s.flatten(n))
	return types == nil || slices.Contains(types, "array") || slices.Contains(types, "object")
}

// A property is a member that a request may have.
type property struct {
	name     string
	schema   *doc.Node
	required bool
}

// properties lists a flattened object's, without the read-only ones.
func (s *schemas) properties(flat *doc.Node) (list []property) {
	required := map[string]bool{}
	for _, name := range flat.Get("required").Elements() {
		required[name.Text] = true
	}
	for _, m := range flat.Get("properties").Entries() {
		forbidden := m.Value.Is(doc.Bool) && !m.Value.IsTrue()
		if !forbidden && !s.flatten(m.Value).Get("readOnly").IsTrue() {
			list = append(list, property{m.Key, m.Value, required[m.Key]})
		}
		delete(required, m.Key)
	}
	for _, name := range flat.Get("required").Elements() {
		if required[name.Text] && flat.Get("properties").OrNil() != nil && s.variants(flat) == nil {
			list = append(list, property{name.Text, cmp.Or(flat.Get("additionalProperties").OrNil(), doc.True()), true})
			delete(required, name.Text)
		}
	}
	return list
}

// widening are the keywords, besides additionalProperties, by which an object can have members that properties does not list.
var widening = []string{"discriminator", "patternProperties", "then", "else", "dependentSchemas"}

// otherMembers returns the schema of the members that a flattened object takes beyond its properties, or nil if it names none.
func (s *schemas) otherMembers(flat *doc.Node) *doc.Node {
	if len(flat.Only(widening...).Members) > 0 && s.variants(flat) == nil {
		return doc.True()
	}
	if others := cmp.Or(flat.Get("additionalProperties"), flat.Get("unevaluatedProperties")); others.IsTrue() || others.Is(doc.Object) {
		return others
	}
	return nil
}
