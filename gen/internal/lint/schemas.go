package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

var (
	// takeBooleans are the keywords under which true and false are usual.
	takeBooleans = []string{"additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems"}

	// describeValues are the keywords whose schemas each describe all of a value.
	describeValues = []string{"properties", "patternProperties", "additionalProperties", "items", "prefixItems"}

	combiners = []string{"anyOf", "oneOf", "allOf"}
)

func (s subject) checkInput(t *spec.Tool) {
	input := t.Input
	top := input.Target()
	for _, m := range top.Only(combiners...).Members {
		s.report(m.Pos, topLevelUnion, "the input has %s at its top; put it in a property, or make several tools", m.Key)
	}
	for _, m := range top.Get("properties").Entries() {
		if !spec.IsArgumentName(m.Key) {
			s.report(m.Pos, argumentName, "the argument's name %.80q is not 1 to %d of A-Z, a-z, 0-9, _, . and -", m.Key, spec.MaxName)
		}
	}
	published := doc.Parse(t.InputSchema(), new(doc.Report)).Get("properties")
	for _, p := range input.Properties() {
		if p.Ref != nil && published.Get(p.Key).Get("$ref") != nil && published.Get(p.Key).Get("type") == nil {
			s.report(p.Pos, argumentRef, "the argument %q is published as a bare $ref; put its type beside that", p.Key)
		}
	}
	w := walker{s, "input", map[*spec.Schema]bool{}}
	w.walk(spec.Sub{Schema: input}, true)
}

func (s subject) checkOutput(output *spec.Schema) {
	if !output.IsOnly("object") {
		s.report(output.Pos, outputNotObject, "the result is not an object; put it in a property of one")
	}
	w := walker{s, "output", map[*spec.Schema]bool{}}
	w.walk(spec.Sub{Schema: output}, true)
}

// A walker visits all that one input or output publishes.
type walker struct {
	subject
	side string
	seen map[*spec.Schema]bool
}

// walk checks a schema and all below it. whole is whether nothing else describes the same value.
func (w walker) walk(s spec.Sub, whole bool) {
	if s.Schema == nil || w.seen[s.Schema] {
		return
	}
	w.seen[s.Schema] = true
	w.check(s, whole)
	for _, sub := range s.Inner() {
		alternative := (sub.Keyword == "anyOf" || sub.Keyword == "oneOf") && !s.Has("type", "properties", "$ref", "allOf") && !s.IsArguments()
		w.walk(sub, whole && (alternative || slices.Contains(describeValues, sub.Keyword)))
	}
	if s.Ref != nil {
		w.walk(spec.Sub{Keyword: "$ref", Schema: s.Ref}, whole && s.Alias() != nil)
		w.walk(spec.Sub{Keyword: "$ref", Schema: s.Ref.Root()}, false) // all of a named type is published, for a part of it
	}
}

func (w walker) check(s spec.Sub, whole bool) {
	what, types := w.describe(s), s.Get("type")
	switch {
	case s.Kind == doc.Bool:
		if !slices.Contains(takeBooleans, s.Keyword) {
			w.report(s.Pos, booleanSchema, "%s is just %s; write a schema, such as {type: object} or {not: {}}", what, s.Text)
		}
	case types.Is(doc.Array):
		w.report(types.Pos, typeList, "%s has a list of types; write anyOf: [{type: %s}]", what, strings.ReplaceAll(strings.Join(s.Types(), "}, {type: "), "null", `"null"`))
	case s.Keyword != "not" && !s.IsArguments() && isUntyped(s.Schema, whole):
		w.report(s.Pos, untypedSchema, "%s has no type", what)
	}
	if w.side == "input" && whole && slices.Contains(s.Types(), "array") && !s.Has("items", "prefixItems", "$ref") {
		w.report(s.Pos, arrayItems, "%s is an array without items", what)
	}
}

func (w walker) describe(s spec.Sub) string {
	switch {
	case s.Keyword == "properties":
		return fmt.Sprintf("the property %.80q", s.Key)
	case s.Name != "" && (s.IsNamed() || s.Keyword != ""):
		return fmt.Sprintf("the type %.80q", s.Name)
	}
	return "a schema in the " + w.side
}

func isUntyped(s *spec.Schema, whole bool) bool {
	if whole {
		return !s.Has("type", "enum", "const", "$ref", "$dynamicRef", "not") && !s.Has(combiners...)
	}
	conditional := func(keyword string) bool { return keyword == "if" || keyword == "then" || keyword == "else" }
	return len(slices.DeleteFunc(s.Constraints(""), conditional)) == 0 && (!s.Has("if") || !s.Has("then", "else"))
}
