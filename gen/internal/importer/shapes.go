package importer

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// usage are the keywords that describe one use of a shape. They stay where it is used.
var usage = []string{"title", "description", "default", "deprecated"}

// A digest stands for a schema's content.
type digest [sha256.Size]byte

// A namer moves what a spec repeats to its types.
type namer struct {
	types    *doc.Node
	taken    unique.Names
	digests  map[*doc.Node]digest
	uses     map[digest]int
	typeOf   map[digest]string
	anchored map[*doc.Node]bool // schemas that stay where they are

	side   string            // of the root that is being named
	sideOf map[string]string // of the root that each type came from
}

// withNamedShapes returns a copy of a spec in which each repeated definition, object and enum is written once.
// wholes is whether that holds for a tool's whole input or output too.
func withNamedShapes(s *doc.Node, wholes bool) *doc.Node {
	s = s.Clone()
	n := &namer{
		types: cmp.Or(s.Get("types"), doc.Map()), taken: unique.Names{}, digests: map[*doc.Node]digest{},
		uses: map[digest]int{}, typeOf: map[digest]string{}, anchored: map[*doc.Node]bool{}, sideOf: map[string]string{},
	}
	for _, m := range n.types.Members {
		n.taken.Take(m.Key)
	}
	for _, r := range rootsOf(s) {
		orderSchema(r.schema) // so that the order of keywords makes no difference
	}
	movable := func() []root {
		return slices.DeleteFunc(rootsOf(s.Set("types", n.types)), func(r root) bool { return !isMovable(r.schema) })
	}
	n.shareDefinitions(movable())
	roots := movable()
	for _, r := range roots {
		n.measure(r.schema)
		if d := n.digests[r.schema]; r.side == "" && n.typeOf[d] == "" && len(r.schema.Only(usage...).Members) == 0 {
			n.typeOf[d] = r.name
		}
		n.anchored[r.schema] = n.anchored[r.schema] || r.side != "" && !wholes
		n.count(r.schema)
	}
	for _, r := range roots {
		n.side = r.side
		if r.side == "" || !n.name(r.schema, r.name+r.side, "") {
			n.nameParts(r.schema, r.name, "")
		}
	}
	if n.types.OrNil() == nil {
		return s.Without("types")
	}
	return s
}

// isMovable reports whether parts can leave a schema. Nothing in it may point to a place other than a whole definition.
func isMovable(schema *doc.Node) bool {
	if ref := schema.Get("$ref"); ref != nil && !strings.HasPrefix(ref.Str(), spec.TypesPrefix) && !definitionRef.MatchString(ref.Str()) {
		return false
	}
	if len(schema.Only("$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef").Members) > 0 {
		return false
	}
	for sub := range spec.Subschemas(schema) {
		if !isMovable(sub.Node) {
			return false
		}
	}
	return true
}

// measure digests a schema and its parts, without the keywords of its use.
func (n *namer) measure(schema *doc.Node) {
	// Tuples are spelled by their dialect, which a named type does not share.
	n.anchored[schema] = definitionRef.MatchString(schema.Get("$ref").Str()) || schema.Get("items").Is(doc.Array) ||
		len(schema.Only("$defs", "definitions", "prefixItems").Members) > 0
	for sub := range spec.Subschemas(schema) {
		n.measure(sub.Node)
		n.anchored[schema] = n.anchored[schema] || n.anchored[sub.Node]
	}
	n.digests[schema] = sha256.Sum256(schema.Without(usage...).JSON())
}

// count counts each shape's uses as they will be: the parts of a repeated one count once.
func (n *namer) count(schema *doc.Node) {
	if n.deservesName(schema) {
		n.uses[n.digests[schema]]++
		if n.uses[n.digests[schema]] > 1 {
			return
		}
	}
	for _, sub := range valueParts(schema) {
		n.count(sub.Node)
	}
}

// valueParts returns the schemas inside one that each describe a whole value.
func valueParts(schema *doc.Node) []spec.Written {
	return slices.DeleteFunc(slices.Collect(spec.Subschemas(schema)), func(sub spec.Written) bool {
		return !slices.Contains([]string{"properties", "items", "additionalProperties", "anyOf", "oneOf", "$defs", "definitions"}, sub.Keyword)
	})
}

// deservesName tells a shape from what reads better in place, such as a string with limits.
func (n *namer) deservesName(schema *doc.Node) bool {
	const fewestProperties, fewestValues = 2, 3
	return !n.anchored[schema] && (len(schema.Get("properties").Entries()) >= fewestProperties || len(schema.Get("enum").Elements()) >= fewestValues)
}

// name replaces a repeated shape with a reference, and reports whether it is one. owner is put before a name that is taken.
func (n *namer) name(schema *doc.Node, name, owner string) bool {
	d := n.digests[schema]
	if !n.deservesName(schema) || n.uses[d] < 2 {
		return false
	}
	if n.typeOf[d] == "" {
		shape := schema.Without(usage...)
		n.typeOf[d] = n.define(name, owner, shape)
		n.nameParts(shape, strings.TrimSuffix(n.typeOf[d], n.side), owner)
	}
	*schema = *schema.Only(usage...).Set("$ref", doc.Str(spec.TypesPrefix+n.typeOf[d]))
	return true
}

func (n *namer) nameParts(schema *doc.Node, name, owner string) {
	for _, sub := range valueParts(schema) {
		part, owner := name, owner
		switch {
		case sub.Key != "":
			part, owner = spec.TypeName(sub.Key), name
		case sub.Keyword == "items":
			part = singular(name)
		}
		if !n.name(sub.Node, part, owner) {
			n.nameParts(sub.Node, part, owner)
		}
	}
}

func singular(name string) string {
	if stem, ok := strings.CutSuffix(name, "ies"); ok {
		return stem + "y"
	}
	if stem, ok := strings.CutSuffix(name, "s"); ok && !strings.HasSuffix(stem, "s") && !strings.HasSuffix(stem, "u") && !strings.HasSuffix(stem, "se") {
		return stem
	}
	return name + "Item"
}

// define adds a type under a free name, which it returns.
func (n *namer) define(name, owner string, schema *doc.Node) string {
	if n.taken.Has(name) && n.sideOf[name] != n.side && n.sideOf[name] != "" {
		name += n.side
	} else if n.taken.Has(name) {
		name = owner + name
	}
	name = n.taken.Take(name)
	n.sideOf[name] = n.side
	n.types.Add(name, schema)
	return name
}
