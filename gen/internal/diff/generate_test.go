package diff_test

import (
	"encoding/json"
	"maps"
	"slices"

	"pgregory.net/rapid"
)

// Schemas and values are drawn from small pools, so that they often meet.
var (
	propertyNames = []string{"a", "b", "c", "x1"}
	texts         = []any{"", "a", "b", "ab", "ba", "abc", "éé"}
	numbers       = []any{-1, 0, 0.5, 1, 1.5, 2, 3, 4, 6}
	typeNames     = []any{"string", "integer", "number", "boolean", "null", "array", "object"}
	literals      = slices.Concat(texts[1:4], numbers[1:6], []any{true, nil, object{"a": 1}, []any{1}})
)

type object = map[string]any

// An author writes random schemas, and edits them.
type author struct{ *rapid.T }

func pick[T any](a author, from ...T) T { return rapid.SampledFrom(from).Draw(a.T, "choice") }

func some[T any](a author, from []T, most int) (list []any) {
	for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(from)-1), 1, most, rapid.ID).Draw(a.T, "indexes") {
		list = append(list, from[i])
	}
	return list
}

// keywordsFor lists what may be said about each type. Repeats make a keyword likelier.
var keywordsFor = map[string][]string{
	"string":  {"minLength", "maxLength", "pattern"},
	"integer": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
	"number":  {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
	"array":   {"items", "items", "items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains", "unevaluatedItems"},
	"object": {
		"properties", "properties", "properties", "properties", "required", "required", "additionalProperties", "additionalProperties",
		"patternProperties", "propertyNames", "minProperties", "maxProperties", "dependentRequired", "unevaluatedProperties",
	},
	"": {"type", "type", "enum", "const", "anyOf", "oneOf", "allOf", "not", "if", "description"},
}

// schema returns a schema. Only one below a property or an item may refer to the definition, which may be recursive.
func (a author) schema(depth int, mayRefer bool) object {
	forms := []string{"string", "integer", "number", "enum"}
	if depth > 0 {
		forms = append([]string{"object", "object", "array", "anyOf", "oneOf", "tagged", "allOf"}, forms...)
	}
	if mayRefer {
		forms = append(forms, "$ref")
	}
	s := object{}
	switch form := pick(a, forms...); form {
	case "$ref":
		s["$ref"] = "#/$defs/D"
	case "tagged":
		s["oneOf"] = []any{a.tagged("a", depth), a.tagged("b", depth)}
	case "enum", "anyOf", "oneOf", "allOf":
		a.set(s, form, depth)
	default:
		s["type"] = form
		for range pick(a, 1, 2, 0, 3) {
			a.set(s, pick(a, keywordsFor[form]...), depth)
		}
	}
	return s
}

func (a author) tagged(tag string, depth int) object {
	return object{"type": "object", "required": []any{"a"}, "properties": object{"a": object{"const": tag}, "b": a.schema(depth-1, true)}}
}

// set gives a keyword a new value. Properties are added to.
func (a author) set(s object, keyword string, depth int) {
	inPlace, below := func() any { return a.schema(depth-1, false) }, func() any { return a.schema(depth-1, true) }
	switch keyword {
	case "type":
		s[keyword] = some(a, typeNames, 3)
	case "enum":
		s[keyword] = some(a, literals, 4)
	case "const":
		s[keyword] = pick(a, literals...)
	case "pattern", "description":
		s[keyword] = pick(a, "^a", "b", "^.$")
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		s[keyword] = pick(a, numbers...)
	case "multipleOf":
		s[keyword] = pick(a, 0.5, 1, 1.5, 2, 3)
	case "uniqueItems":
		s[keyword] = true
	case "required":
		s[keyword] = some(a, propertyNames, 2)
	case "dependentRequired":
		s[keyword] = object{pick(a, propertyNames...): some(a, propertyNames, 1)}
	case "properties", "patternProperties":
		properties, _ := s[keyword].(object)
		s[keyword] = with(properties, pick(a, propertyNames...), below())
	case "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "items":
		s[keyword] = pick(a, below(), any(false))
	case "propertyNames":
		s[keyword] = object{"maxLength": pick(a, 1, 2)}
	case "prefixItems":
		s[keyword] = []any{below(), below()}[:pick(a, 1, 2)]
	case "contains":
		s[keyword] = below()
	case "anyOf", "oneOf", "allOf":
		s[keyword] = []any{inPlace(), inPlace()}
	case "not":
		s[keyword] = inPlace()
	case "if":
		s["if"], s[pick(a, "then", "else")] = inPlace(), inPlace()
	default:
		s[keyword] = pick(a, 0, 1, 2, 3)
	}
}

func with(o object, key string, value any) object {
	extended := object{key: value}
	maps.Copy(extended, o)
	return extended
}

// edit makes one small change somewhere in a schema.
func (a author) edit(root object) {
	s := pick(a, subschemas(root)...)
	present := slices.Sorted(maps.Keys(s))
	kind, _ := s["type"].(string)
	switch edit := pick(a, "add", "add", "change", "change", "remove", "combine"); {
	case edit == "add" && keywordsFor[kind] != nil:
		a.set(s, pick(a, keywordsFor[kind]...), 1)
	case edit == "combine" || edit == "add" || len(present) == 0:
		a.set(s, pick(a, keywordsFor[""]...), 1)
	case edit == "remove":
		delete(s, pick(a, present...))
	default:
		a.change(s, pick(a, present...))
	}
}

func (a author) change(s object, keyword string) {
	list, isList := s[keyword].([]any)
	switch {
	case isList && keyword != "const" && len(list) > 1 && pick(a, true, false):
		s[keyword] = list[1:]
	case keyword == "anyOf" || keyword == "oneOf":
		s[keyword] = append(list, pick(a, a.schema(1, false), a.tagged("ab", 1)))
	case keyword == "then" || keyword == "else":
		a.set(s, "if", 1)
	case keyword != "$ref":
		a.set(s, keyword, 1)
	}
}

func subschemas(s object) []object {
	all := []object{s}
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		children := []any{s[keyword]}
		switch keyword {
		case "const", "enum", "dependentRequired":
			continue
		case "properties", "patternProperties":
			children = nil
			for _, name := range slices.Sorted(maps.Keys(s[keyword].(object))) {
				children = append(children, s[keyword].(object)[name])
			}
		case "anyOf", "oneOf", "allOf", "prefixItems":
			children = s[keyword].([]any)
		}
		for _, child := range children {
			if child, ok := child.(object); ok {
				all = append(all, subschemas(child)...)
			}
		}
	}
	return all
}

func (a author) encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		a.Fatal(err)
	}
	return data
}

// versions returns a schema for a tool, before and after an edit or two.
func (a author) versions() (before, after []byte) {
	value, definition := a.schema(2, true), a.schema(1, false)
	root := object{"type": "object", "required": []any{"v"}, "properties": object{"v": value}, "$defs": object{"D": definition}}
	before = a.encode(root)
	for range pick(a, 1, 1, 1, 2) {
		a.edit(pick(a, value, value, value, value, definition))
	}
	return before, a.encode(root)
}
