package spec

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/schemacheck"
)

// A sample is a value in the spec that must fit a schema.
type sample struct {
	what      string
	value     *doc.Node
	schema    *Schema
	closed    bool
	isDefault bool
}

func (l *loader) checkSamples() {
	for _, s := range l.samples {
		coerce(s.value, []*Schema{s.schema})
	}
	var checks sync.Map // by schema, since many are alike
	failures := make([]error, len(l.samples))
	inParallel(l.samples, func(i int, s sample) {
		schema := string(Standalone(s.schema, s.closed))
		check, _ := checks.LoadOrStore(schema, schemacheck.Lazy(schema))
		failures[i] = check.(func([]byte) error)(s.value.JSON())
	})
	for i, s := range l.samples {
		if failures[i] != nil {
			l.Flawf(s.value.Pos, "%s breaks its schema: %s%s", s.what, oneLine(failures[i]), quoteHint(s.value, s.schema))
			s.schema.badDefault = s.schema.badDefault || s.isDefault
		}
	}
}

// coerce reads each unquoted yes or off in a value as a boolean where one of its schemas allows that, and no text.
func coerce(value *doc.Node, schemas []*Schema) {
	schemas = applying(schemas, string(value.Kind))
	if slices.ContainsFunc(schemas, func(s *Schema) bool { return s.Allows("boolean") && !s.Allows("string") }) {
		value.AsBool()
	}
	descend := func(inner *doc.Node, schemaIn func(*Schema) *Schema) {
		var below []*Schema
		for _, s := range schemas {
			below = append(below, schemaIn(s))
		}
		coerce(inner, below)
	}
	for _, m := range value.Members {
		descend(m.Value, func(s *Schema) *Schema { return cmp.Or(s.properties[m.Key], s.Sub("additionalProperties")) })
	}
	for i, item := range value.Items {
		descend(item, func(s *Schema) *Schema {
			if prefix := s.Subs("prefixItems"); i < len(prefix) {
				return prefix[i].Schema
			}
			return s.Sub("items")
		})
	}
}

// applying returns the schemas, without nil ones, and those that are certain to apply beside them to a value of a JSON type.
func applying(schemas []*Schema, jsonType string) (all []*Schema) {
	for seen := map[*Schema]bool{nil: true}; len(schemas) > 0; schemas = schemas[1:] {
		s := schemas[0]
		if seen[s] {
			continue
		}
		seen[s], all, schemas = true, append(all, s), append(schemas, s.Ref)
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			parts := slices.DeleteFunc(s.Subs(keyword), func(part Sub) bool { return !part.Allows(jsonType) })
			for _, part := range parts {
				if keyword == "allOf" || len(parts) == 1 {
					schemas = append(schemas, part.Schema)
				}
			}
		}
	}
	return all
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
