package diff_test

import (
	"math/rand/v2"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A sampler makes up values that have a fair chance of fitting a schema.
type sampler struct {
	*rand.Rand
	declaredOnly bool // whether objects keep to the properties that the chosen variant declares
}

func oneOf[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// sample returns a value, and whether it fits the schemas by way of the variants that it was made for.
func (s sampler) sample(schemas []*jsonschema.Schema, depth int) (value any, fits bool) {
	parts := s.flatten(schemas)
	for range 4 - depth { // few near the top, where retries multiply
		value = s.attempt(parts, depth)
		if !slices.ContainsFunc(parts, func(part *jsonschema.Schema) bool { return part.Validate(value) != nil }) {
			return value, true
		}
	}
	return nil, false
}

// flatten returns the schemas with all that applies beside them, and one variant of each union.
func (s sampler) flatten(schemas []*jsonschema.Schema) (parts []*jsonschema.Schema) {
	for _, schema := range schemas {
		if schema == nil {
			continue
		}
		beside := append([]*jsonschema.Schema{schema.Ref}, schema.AllOf...)
		for _, union := range [][]*jsonschema.Schema{schema.AnyOf, schema.OneOf} {
			if len(union) > 0 {
				beside = append(beside, oneOf(s.Rand, union))
			}
		}
		parts = append(append(parts, schema), s.flatten(beside)...)
	}
	return parts
}

func (s sampler) attempt(parts []*jsonschema.Schema, depth int) any {
	kind := oneOf(s.Rand, typeNames)
	for _, part := range parts {
		switch {
		case part.Const != nil:
			return *part.Const
		case part.Enum != nil:
			return oneOf(s.Rand, part.Enum.Values)
		case part.Types != nil:
			kind = oneOf(s.Rand, part.Types.ToStrings())
		}
	}
	switch kind {
	case "string":
		return oneOf(s.Rand, texts)
	case "integer", "number":
		return oneOf(s.Rand, numbers)
	case "boolean":
		return s.IntN(2) == 0
	case "array":
		return s.array(parts, depth)
	case "object":
		return s.object(parts, depth)
	}
	return nil
}

func (s sampler) array(parts []*jsonschema.Schema, depth int) []any {
	items := []any{}
	for i := range min(s.IntN(5), 2*depth) {
		var schemas []*jsonschema.Schema
		for _, part := range parts {
			if i < len(part.PrefixItems) {
				schemas = append(schemas, part.PrefixItems[i])
			} else {
				schemas = append(schemas, part.Items2020)
			}
		}
		item, fits := s.sample(schemas, depth-1)
		if !fits {
			break
		}
		items = append(items, item)
	}
	return items
}

func (s sampler) object(parts []*jsonschema.Schema, depth int) object {
	o := object{}
	for _, name := range append([]string{"v"}, propertyNames...) {
		var schemas []*jsonschema.Schema
		required := false
		for _, part := range parts {
			schemas = append(schemas, schemasFor(part, name)...)
			required = required || slices.Contains(part.Required, name)
		}
		optional := name != "v" && (schemas != nil || !s.declaredOnly)
		if depth > 0 && (required || optional && s.IntN(2+len(o)) == 0) {
			if value, fits := s.sample(schemas, depth-1); fits {
				o[name] = value
			}
		}
	}
	return o
}

func schemasFor(part *jsonschema.Schema, name string) (schemas []*jsonschema.Schema) {
	if declared := part.Properties[name]; declared != nil {
		schemas = append(schemas, declared)
	}
	for _, candidate := range propertyNames { // in a fixed order, unlike the map's
		for pattern, schema := range part.PatternProperties {
			if pattern.String() == candidate && pattern.MatchString(name) {
				schemas = append(schemas, schema)
			}
		}
	}
	if others, ok := part.AdditionalProperties.(*jsonschema.Schema); ok && schemas == nil && others.Bool == nil {
		schemas = append(schemas, others)
	}
	return schemas
}
