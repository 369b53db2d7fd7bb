package spec

import (
	"cmp"
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
)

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

// coerceValues reads an unquoted yes or off in enum or const as a boolean where the type allows no text.
func coerceValues(s *Schema) {
	if slices.Contains(s.Types(), "boolean") && !slices.Contains(s.Types(), "string") {
		for _, value := range s.Values() {
			value.AsBool()
		}
	}
}
