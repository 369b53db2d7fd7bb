package spec

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/unique"
)

// markParts finds the schemas that share a value with others, and sets a flag of each.
func markParts(s *Schema, flagOf func(*Schema) *bool) {
	if s.Alias() != nil {
		return
	}
	var markAll func(*Schema)
	markAll = func(part *Schema) {
		if part == nil || *flagOf(part) {
			return
		}
		*flagOf(part) = true
		markAll(part.Ref)
		for _, sub := range part.subs {
			markAll(sub.Schema)
		}
	}
	markAll(s.Ref)
	shares := s.Ref != nil || s.Has("properties", "required", "allOf") || s.Has("anyOf") && s.Has("oneOf")
	for _, sub := range s.subs {
		alternative := sub.Keyword == "anyOf" || sub.Keyword == "oneOf"
		if sub.Keyword == "contains" || slices.Contains(inPlace, sub.Keyword) && (shares || !alternative) {
			markAll(sub.Schema)
		}
	}
}

// keepPartsOpen exempts the parts that inputs use from closedInputs, since each would refuse the others' fields.
func (l *loader) keepPartsOpen() {
	var queue []*Schema
	for _, op := range l.spec.Operations() {
		queue = append(queue, op.Input)
	}
	for seen := map[*Schema]bool{}; len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s], queue = true, append(queue, s.neighbours()...)
			markParts(s, func(part *Schema) *bool { return &part.open })
		}
	}
}

// Arguments returns every property that an input declares, also in parts that could not be merged and in alternatives.
func (s *Schema) Arguments() []Sub {
	return declaredIn(s.parts("allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas"))
}

// AllProperties returns the properties of [Schema.Parts].
func (s *Schema) AllProperties() []Sub { return declaredIn(s.Parts()) }

// declaredIn returns the first property of each name.
func declaredIn(parts []*Schema) (all []Sub) {
	for _, part := range parts {
		all = append(all, part.Subs("properties")...)
	}
	return unique.By(all, func(p Sub) string { return p.Key })
}

// Parts returns s and the schemas that always apply beside it, through $ref and allOf.
func (s *Schema) Parts() []*Schema { return s.parts("allOf") }

// parts returns s and the schemas that it leads to through $ref and the keywords, each once.
func (s *Schema) parts(keywords ...string) (all []*Schema) {
	seen := map[*Schema]bool{nil: true}
	var visit func(*Schema)
	visit = func(part *Schema) {
		if seen[part] {
			return
		}
		seen[part], all = true, append(all, part)
		visit(part.Ref)
		for _, sub := range part.subs {
			if slices.Contains(keywords, sub.Keyword) {
				visit(sub.Schema)
			}
		}
	}
	visit(s)
	return all
}
