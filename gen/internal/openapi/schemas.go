package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

const (
	maxInline = 16 // how deep schemas nest before one gets a name

	// maxSteps bounds the work on a document, since allOf and oneOf can combine in exponentially many ways.
	maxSteps   = 5_000_000
	buildSteps = 20 // what one schema costs, where a property costs 1
)

// schemas turns a document's schemas into those of arguments.
type schemas struct {
	d             *document
	siblingsApply bool // to a $ref, as from 3.1 on

	// What flatten, shape, sharedBy and both have returned.
	flat   map[*doc.Node]*doc.Node
	shapes map[*doc.Node]*doc.Node
	shared map[*doc.Node]*doc.Node
	joined map[string]*doc.Node

	built map[*doc.Node]*doc.Node // nil while it is being built
	depth int
	steps int

	types  map[string]*doc.Node
	nameOf map[*doc.Node]string
	taken  unique.Names
}

func newSchemas(d *document) *schemas {
	return &schemas{
		d: d, siblingsApply: strings.HasPrefix(d.root.Get("openapi").Text, "3.1"),
		flat: map[*doc.Node]*doc.Node{}, shapes: map[*doc.Node]*doc.Node{}, shared: map[*doc.Node]*doc.Node{},
		joined: map[string]*doc.Node{}, built: map[*doc.Node]*doc.Node{},
		types: map[string]*doc.Node{}, nameOf: map[*doc.Node]string{}, taken: unique.Names{},
	}
}

func typed(jsonType string) *doc.Node { return doc.Map().Set("type", doc.Str(jsonType)) }

// countSteps counts work, and reports whether there is still room for it.
func (s *schemas) countSteps(steps int) bool {
	s.steps += steps
	return s.steps <= maxSteps
}

// schema converts a checked schema of the document. The result may be shared, so it must not be changed.
func (s *schemas) schema(n *doc.Node) *doc.Node {
	target := s.unalias(n)
	if !target.Is(doc.Object) || !s.countSteps(1) {
		return doc.Map()
	}
	if target != n {
		return s.annotate(s.reference(target), s.flatten(n), s.flatten(target))
	}
	built, begun := s.built[n]
	switch {
	case built != nil:
	case begun, s.depth >= maxInline: // it contains itself, or is too deep to read
		return s.reference(n)
	default:
		s.built[n] = nil
		s.depth++
		built = s.build(n)
		s.depth--
		s.built[n] = built
	}
	return built
}

// reference makes a named type of n.
func (s *schemas) reference(n *doc.Node) *doc.Node {
	if s.nameOf[n] == "" {
		name, depth := s.taken.Take(spec.TypeName(s.d.names[n])), s.depth
		s.nameOf[n], s.types[name], s.depth = name, doc.Map(), 0
		s.types[name], s.depth = s.build(n), depth
	}
	return doc.Map().Set("$ref", doc.Str(spec.TypesPrefix+s.nameOf[n]))
}

func (s *schemas) build(n *doc.Node) *doc.Node {
	s.countSteps(buildSteps)
	flat := s.shape(n)
	types, variants := s.typesOf(flat), s.variants(flat)
	var alternatives []*doc.Node
	for _, variant := range variants { // anyOf for oneOf too: many a document's variants overlap, against its author's meaning
		alternatives = append(alternatives, s.variant(flat, variant)...)
	}
	if variants == nil {
		for _, jsonType := range types {
			alternatives = append(alternatives, s.ofType(flat, jsonType))
		}
	}
	return s.annotate(anyOf(alternatives), flat, nil)
}

// variant returns the alternatives that one variant of a union gives, joined with what stands beside the union.
func (s *schemas) variant(union, variant *doc.Node) []*doc.Node {
	if shared, shape := s.sharedBy(union), s.shape(variant); s.adds(shared, shape) {
		variant = s.both(shared, shape)
	}
	schema := s.schema(variant)
	if len(schema.Members) == 1 && schema.Get("anyOf") != nil {
		return schema.Get("anyOf").Items
	}
	return []*doc.Node{schema}
}

// sharedBy returns the constraints that stand beside a union, always as the same node.
func (s *schemas) sharedBy(union *doc.Node) *doc.Node {
	if s.shared[union] == nil {
		shared := union.Without("oneOf", "anyOf")
		shared.Members = slices.DeleteFunc(shared.Members, func(m doc.Member) bool { return !spec.Constrains(m.Key, "") })
		s.shared[union] = shared
	}
	return s.shared[union]
}

// adds reports whether a variant needs what its union shares. One that does not keeps its name.
func (s *schemas) adds(shared, variant *doc.Node) bool {
	types := s.typesOf(variant)
	if types == nil && s.variants(variant) == nil {
		return shared.OrNil() != nil
	}
	lacks := func(m doc.Member) bool { return s.d.child(variant.Get("properties"), m.Key) != m.Value }
	return (types == nil || slices.Contains(types, "object")) && slices.ContainsFunc(shared.Get("properties").Entries(), lacks)
}

// anyOf joins alternatives. Several types are written this way too, since some clients refuse a list of them.
func anyOf(alternatives []*doc.Node) *doc.Node {
	switch {
	case len(alternatives) == 0, slices.ContainsFunc(alternatives, isAnything):
		return doc.Map()
	case len(alternatives) == 1:
		return alternatives[0]
	}
	return doc.Map().Set("anyOf", doc.List(alternatives...))
}

func isAnything(schema *doc.Node) bool { return countConstraints(schema) == 0 }

func countConstraints(schema *doc.Node) (n int) {
	for _, m := range schema.Entries() {
		if spec.Constrains(m.Key, "") {
			n++
		}
	}
	return n
}

func isNull(schema *doc.Node) bool { return schema.Get("type").Str() == "null" }

// annotate adds what a flattened schema says about itself, unless the type that it refers to says the same.
func (s *schemas) annotate(schema, flat, target *doc.Node) *doc.Node {
	if isNullable(flat) && !isNullable(target) && !isNull(schema) {
		alternatives := []*doc.Node{schema}
		if schema.Get("anyOf") != nil {
			alternatives = schema.Get("anyOf").Items
		}
		schema = anyOf(append(slices.DeleteFunc(slices.Clone(alternatives), isNull), typed("null")))
	}
	schema = schema.Without()
	if description := s.description(flat, ""); description != s.description(target, "") {
		schema.Set("description", doc.Text(description))
	}
	return schema.Set("deprecated", doc.Flag(flat.Get("deprecated").IsTrue() && !target.Get("deprecated").IsTrue()))
}

func isNullable(flat *doc.Node) bool {
	return flat.Get("nullable").IsTrue() || flat.Get("x-nullable").IsTrue()
}

// withoutNull returns a converted schema without its alternative of null.
func withoutNull(schema *doc.Node) *doc.Node {
	others := slices.DeleteFunc(slices.Clone(schema.Get("anyOf").Elements()), isNull)
	if len(others) == 0 {
		return schema
	}
	return overlaid(anyOf(others), schema.Without("anyOf"))
}

// maxExample is the longest example that a description repeats.
const maxExample = 60

// description returns a text, or else a flattened schema's own, with its default. A default is not
// kept as a keyword, since the server would then send it: an update would overwrite what the caller left alone.
func (s *schemas) description(flat *doc.Node, text string) string {
	text = tidy(cmp.Or(text, flat.Get("description").Str()))
	if value := flat.Get("default"); value != nil && !value.Is(doc.Null) {
		return sentences(text, "Default: "+string(value.JSON())+".")
	}
	example := cmp.Or(append(slices.Clip(flat.Get("examples").Elements()), flat.Get("example"))...)
	if example.Str() != "" && len(example.Text) <= maxExample && spec.Listed(flat) == nil {
		return sentences(text, "Example: "+string(example.JSON())+".")
	}
	return text
}

var sentenceEnd = regexp.MustCompile(`[.!?。]["')*_]*$`)

// sentences adds one to a text, which may be empty or lack its full stop.
func sentences(text, next string) string {
	switch {
	case text == "":
		return next
	case strings.Contains(text, "\n"):
		return text + "\n" + next
	case !sentenceEnd.MatchString(text):
		text += "."
	}
	return text + " " + next
}

// reachedFrom returns the types that the tools use, by name.
func (s *schemas) reachedFrom(tools []*doc.Node) *doc.Node {
	reached, types := map[string]bool{}, doc.Map()
	var visit func(schema *doc.Node)
	visit = func(schema *doc.Node) {
		if name := referred(schema); name != "" && !reached[name] {
			reached[name] = true
			types.Add(name, s.types[name])
			spec.Walk(s.types[name], visit)
		}
	}
	for _, tool := range tools {
		spec.Walk(tool.Get("inputSchema"), visit)
	}
	return types
}

// referred returns the name of the type that a converted schema refers to, if any.
func referred(schema *doc.Node) string {
	return strings.TrimPrefix(schema.Get("$ref").Str(), spec.TypesPrefix)
}
