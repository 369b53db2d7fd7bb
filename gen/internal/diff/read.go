package diff

import (
	"strconv"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// A graph holds the schemas of both sides.
type graph struct {
	schemas []*schema
	roots   map[*spec.Schema]*schema // inputs, outputs and forms
}

func (g *graph) add(k *keywords, notes []note) *schema {
	s := &schema{keywords: k, notes: notes, id: len(g.schemas)}
	g.schemas = append(g.schemas, s)
	return s
}

// read adds all that a source publishes.
func (g *graph) read(source *Source) {
	inputs := reader{graph: g, source: source, input: true, closed: source.spec.Server.ClosedInputs, seen: map[*spec.Schema]*schema{}}
	others := reader{graph: g, source: source, seen: map[*spec.Schema]*schema{}}
	for _, op := range source.spec.Operations() {
		g.roots[op.Input] = inputs.root(op.Input)
		for _, form := range op.Forms {
			g.roots[form] = others.root(form)
		}
	}
	for _, t := range source.spec.Tools {
		if t.Output != nil {
			g.roots[t.Output] = others.root(t.Output)
		}
	}
}

// A reader turns a spec's schemas into what [spec.Standalone] would publish, without losing their positions.
type reader struct {
	*graph
	source *Source
	input  bool
	closed bool
	seen   map[*spec.Schema]*schema

	top     *spec.Schema // the schema at #
	dialect string
}

// root reads an input, an output or a form.
func (r reader) root(s *spec.Schema) *schema {
	r.top = s
	for r.top.Alias() != nil && r.top.Alias().IsNamed() {
		r.top = r.top.Alias()
	}
	r.dialect = r.top.Get("$schema").Str()
	untyped := !r.top.Has("type") && (s.IsArguments() || s.IsOnly("object"))
	var laidOver []note
	if s != r.top {
		laidOver = r.notes(s)
	}
	if !untyped && laidOver == nil && r.dialect == "" {
		return r.read(r.top)
	}
	r.seen = map[*spec.Schema]*schema{} // here the named types mean something else than to other operations
	root := r.define(r.top, overlay(laidOver, r.notes(r.top)))
	if untyped {
		root.plain.Set("type", doc.List(doc.Str("object")))
	}
	return root
}

func (r *reader) read(s *spec.Schema) *schema {
	if known := r.seen[s]; known != nil {
		return known
	}
	notes := r.notes(s)
	if s.Alias() == nil || isChecked(s) || len(references(notes)) > 0 {
		return r.define(s, notes)
	}
	target := r.read(s.Alias())
	switch {
	case notes == nil:
		r.seen[s] = target
	case s.Target().IsLeaf(), r.input && s.Target().Inlinable():
		r.seen[s] = r.add(target.keywords, overlay(notes, target.notes))
	default:
		r.seen[s] = r.add(target.keywords, append(notes, target.notes...))
	}
	return r.seen[s]
}

func (r *reader) define(s *spec.Schema, notes []note) *schema {
	out := r.add(&keywords{pos: s.Pos, plain: doc.Map()}, notes)
	r.seen[s] = out
	if s.IsFalse() {
		out.plain.Set("type", doc.List())
	}
	for _, keyword := range s.Constraints("") {
		r.constraint(out.keywords, s, keyword)
	}
	if isChecked(s) {
		out.plain.Set("format", s.Get("format"))
	}
	r.subs(out.keywords, "contentSchema", s, "contentSchema")
	if r.closed && s.Closable() {
		out.add("additionalProperties", r.implied("type"))
	}
	for _, ref := range references(notes) {
		for _, target := range resolve(r.top, "#", ref) {
			out.add(reached, sub{schema: r.read(target)})
		}
	}
	return out
}

// constraint adds a keyword in its 2020-12 spelling.
func (r *reader) constraint(out *keywords, s *spec.Schema, keyword string) {
	value, isTuple := s.Get(keyword), s.Get("items").Is(doc.Array)
	switch {
	case r.lacks(keyword), keyword == "$dynamicRef": // they are notes
	case keyword == "$ref":
		out.add("allOf", sub{schema: r.read(s.Ref)})
	case keyword == "type" && value.Is(doc.String):
		out.plain.Set("type", &doc.Node{Pos: value.Pos, Kind: doc.Array, Items: []*doc.Node{value}})
	case keyword == "const", keyword == "enum":
		out.plain.Set("enum", &doc.Node{Pos: value.Pos, Kind: doc.Array, Items: listedValues(s)})
	case keyword == "items" && isTuple:
		r.subs(out, "prefixItems", s, keyword)
	case keyword == "additionalItems":
		if isTuple {
			r.subs(out, "items", s, keyword)
		}
	case strings.HasPrefix(keyword, "dependen"):
		r.subs(out, "dependentSchemas", s, keyword)
		for _, m := range value.Members {
			for _, name := range m.Value.Items {
				out.add("dependentSchemas", sub{m.Key, m.Pos, r.implied("required", name).schema})
			}
		}
	case s.Sub(keyword) != nil:
		r.subs(out, keyword, s, keyword)
	case !value.Is(doc.Object): // which would be an empty list of properties
		out.plain.Set(keyword, value)
	}
}

// lacks reports whether a keyword is younger than the dialect, so that validators disagree on whether it counts.
func (r *reader) lacks(keyword string) bool {
	switch keyword {
	case "prefixItems":
		return strings.Contains(r.dialect, "draft-0") || strings.Contains(r.dialect, "2019-09")
	case "dependentRequired", "dependentSchemas", "unevaluatedItems", "unevaluatedProperties", "minContains", "maxContains":
		return strings.Contains(r.dialect, "draft-0")
	}
	return false
}

// subs adds the schemas that s has under a keyword, under a name that may differ.
func (r *reader) subs(out *keywords, name string, s *spec.Schema, keyword string) {
	for i, child := range s.Subs(keyword) {
		if name == "prefixItems" {
			child.Key = strconv.Itoa(i)
		}
		out.add(name, sub{child.Key, child.Pos, r.read(child.Schema)})
	}
}

// implied returns a schema that the file does not spell out: one keyword, with a list.
func (r *reader) implied(keyword string, items ...*doc.Node) sub {
	return sub{schema: r.add(&keywords{plain: doc.Map().Set(keyword, doc.List(items...))}, nil)}
}

func listedValues(s *spec.Schema) []*doc.Node {
	if only := s.Get("const"); only != nil && s.Has("enum") {
		return filter(s.Get("enum").Items, func(value *doc.Node) bool { return canonical(value) == canonical(only) })
	}
	return s.Values()
}
