package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/wire"
)

var seed = flag.Uint64("seed", 1, "seed of the random schemas and values")

type object = map[string]any

// A dice makes schemas and values from the same few names and scalars, so that many values come near a boundary.
type dice struct{ *rand.Rand }

var (
	memberNames = []string{"a", "b", "A", "a-b"}
	scalars     = []any{nil, true, false, "", "a", "ab", "é😀", "abc", 0, 1, 2, 3, -1, 1.5, json.Number("2.0")}
)

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func some[T any](d dice, options []T) (chosen []T) {
	for _, i := range d.Perm(len(options))[:1+d.IntN(3)] {
		chosen = append(chosen, options[i])
	}
	return chosen
}

func (d dice) value(depth int) any {
	switch n := d.IntN(10); {
	case depth == 0 || n < 6:
		return pick(d, scalars...)
	case n < 8:
		items := []any{}
		for range d.IntN(4) {
			items = append(items, d.value(depth-1))
		}
		return items
	}
	members := object{}
	for range d.IntN(4) {
		members[pick(d, memberNames...)] = d.value(depth - 1)
	}
	return members
}

func (d dice) schema(depth int) any {
	if d.IntN(30) == 0 {
		return d.IntN(2) == 0
	}
	s := object{}
	types := []string{"string", "integer", "number", "boolean", "null", "array", "object"}
	switch n := d.IntN(12); {
	case n < 7:
		s["type"] = pick(d, append(types, "array", "object", "object")...)
		d.constrain(s, s["type"], depth)
	case n < 8:
		s["type"] = some(d, types)
		d.constrain(s, pick(d, types...), depth)
	case n < 9:
		s[pick(d, "enum", "enum", "const")] = some(d, scalars[:len(scalars)-1])
	case n < 10 && depth < 3:
		s["$ref"] = pick(d, "#", "#/$defs/shared")
	default:
		d.combine(s, depth)
	}
	if d.IntN(10) == 0 {
		d.combine(s, depth)
	}
	if d.IntN(10) == 0 {
		s[pick(d, "const", "default")] = d.value(1)
	}
	return s
}

func (d dice) combine(s object, depth int) {
	if depth == 0 {
		return
	}
	switch keyword := pick(d, "anyOf", "anyOf", "oneOf", "oneOf", "oneOf", "allOf", "not", "if"); keyword {
	case "not", "if":
		s[keyword], s["then"] = d.schema(depth-1), d.schema(depth-1)
	default:
		var parts []any
		for range 1 + d.IntN(3) {
			parts = append(parts, d.schema(depth-1))
		}
		s[keyword] = parts
	}
}

func (d dice) constrain(s object, jsonType any, depth int) {
	maybe := func(percent int, keyword string, options ...any) {
		if d.IntN(100) < percent {
			s[keyword] = pick(d, options...)
		}
	}
	switch jsonType {
	case "string":
		maybe(30, pick(d, "minLength", "maxLength"), 0, 1, 2)
		maybe(20, "pattern", "^a", "b$", "^.{2}$")
		maybe(20, "enum", []any{"", "a"}, []any{"ab", nil, 1})
	case "integer", "number":
		maybe(40, pick(d, "minimum", "exclusiveMinimum"), -1, 0, 0.5, 1)
		maybe(40, pick(d, "maximum", "exclusiveMaximum"), -0.5, 1.5, 2, 3)
		maybe(10, "multipleOf", 2, 0.5)
		maybe(10, "enum", []any{0, 2}, []any{1.5, 1, "a"})
	case "array":
		maybe(30, pick(d, "minItems", "maxItems"), 1, 2)
		maybe(20, "uniqueItems", true, false)
		if depth > 0 {
			maybe(80, "items", d.schema(depth-1))
			maybe(10, "prefixItems", []any{d.schema(depth - 1)})
		}
	case "object":
		maybe(30, "required", some(d, memberNames)[:1])
		maybe(5, "minProperties", 1)
		if depth > 0 {
			maybe(80, "properties", object{"a": d.schema(depth - 1), pick(d, memberNames...): d.schema(depth - 1)})
			maybe(40, "additionalProperties", false, true, d.schema(depth-1))
			maybe(5, "patternProperties", object{"^a": d.schema(depth - 1)})
		}
	}
}

// TestAgainstAnIndependentValidator generates a server from random schemas. It must accept exactly
// what google/jsonschema-go does, which has no part in the generator or its runtime.
func TestAgainstAnIndependentValidator(t *testing.T) {
	const tools, valuesEach = 100, 40
	d := dice{rand.New(rand.NewPCG(*seed, 0))}
	var list []object
	for i := range tools {
		shared := object{"type": "object", "properties": object{"a": d.schema(1)}}
		schema := object{"type": "object", "properties": object{"a": d.schema(3)}, "$defs": object{"shared": shared}}
		list = append(list, object{"name": fmt.Sprint("t", i), "inputSchema": schema})
	}
	module := compile(t, "random", func(t *testing.T) {
		write(t, "tools.yaml", string(encode(t, object{"tools": list})))
		gen(t, succeeded, "init")
	})
	module.wantPassingTests("generated") // shows that accepted values also arrive whole
	call := module.connect()
	verdicts := map[bool]int{}
	for _, tool := range list {
		isValid := validator(t, encode(t, tool["inputSchema"]))
		for range valuesEach {
			sent := encode(t, object{"a": d.value(3)})
			valid, answer := isValid(sent), call(tool["name"].(string), json.RawMessage(sent))
			verdicts[valid]++
			if valid != (answer == toolserver.ErrNotImplemented.Error()) {
				t.Errorf("schema %s\nvalue %s is valid: %v, but got: %s", encode(t, tool["inputSchema"]), sent, valid, answer)
				break
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < tools*valuesEach/10 {
		t.Errorf("too one-sided to show much: %v", verdicts)
	}
}

// TestRewritingKeepsMeaning holds merged and inlined inputs to what the same validator makes of the
// schemas as they were written, and forgiving to leaving every valid value alone.
func TestRewritingKeepsMeaning(t *testing.T) {
	t.Parallel()
	d := dice{rand.New(rand.NewPCG(*seed, 1))}
	part := func() object {
		s := object{"type": "object"}
		d.constrain(s, "object", 2)
		return s
	}
	merged, mended := 0, 0
	for range 300 {
		written := object{"type": "object", "allOf": []any{object{"$ref": "#/$defs/part"}, part()}, "$defs": object{"part": part(), "shared": d.schema(1)}}
		text := strings.ReplaceAll(string(encode(t, written)), `"$ref":"#"`, `"$ref":"#/$defs/part"`)
		input := doc.Parse([]byte(strings.ReplaceAll(text, "#/$defs/", "#/types/")), new(doc.Report))
		tool := doc.Map().Set("name", doc.Str("a")).Set("inputSchema", input.Without("$defs"))
		s, _, err := spec.Load("spec", doc.Map().Set("types", input.Get("$defs")).Set("tools", doc.List(tool)).JSON())
		if err != nil {
			continue // a reference that leads back to itself
		}
		if !s.Tools[0].Input.Has("allOf") {
			merged++
		}
		published := s.Tools[0].InputSchema()
		before, after, mend := validator(t, []byte(text)), validator(t, published), wire.Forgiving(string(published))
		for range 40 {
			sent := encode(t, object{pick(d, memberNames...): d.value(2), pick(d, memberNames...): d.value(1)})
			if before(sent) != after(sent) {
				t.Fatalf("%s\nis published as %s\nwhich differs on %s", text, published, sent)
			}
			if changed := mend(sent); changed != nil && before(sent) {
				t.Fatalf("%s\ntakes %s, but it was mended to %s", published, sent, changed)
			} else if changed != nil {
				mended++
			}
		}
	}
	if merged < 30 || mended < 30 {
		t.Errorf("too few to show much: %d merged, %d mended", merged, mended)
	}
}

// TestExamplesAreJudgedAsCallsAre holds the generator's verdict on a tool's example to the same validator's.
func TestExamplesAreJudgedAsCallsAre(t *testing.T) {
	t.Parallel()
	d := dice{rand.New(rand.NewPCG(*seed, 2))}
	verdicts := map[bool]int{}
	for range 300 {
		schema := object{"type": "object", "properties": object{"a": d.schema(2)}, "$defs": object{"shared": d.schema(1)}}
		tool := object{"name": "a", "inputSchema": schema}
		file := object{"server": object{"closedInputs": d.IntN(2) == 0}, "tools": []object{tool}}
		s, _, err := spec.Load("spec", encode(t, file))
		if err != nil {
			continue // a reference that leads back to itself
		}
		isValid := validator(t, s.Tools[0].InputSchema())
		for range 5 {
			example := object{pick(d, "a", "a", "a", "b"): d.value(2)}
			tool["examples"] = []object{example}
			_, _, err := spec.Load("spec", encode(t, file))
			verdicts[err == nil]++
			if isValid(encode(t, example)) != (err == nil) {
				t.Fatalf("%s\ngives the wrong verdict: %v", encode(t, file), err)
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < 200 {
		t.Errorf("too one-sided to show much: %v", verdicts)
	}
}

// validator returns a function that tells whether google/jsonschema-go finds JSON valid.
func validator(t *testing.T, text []byte) func(data []byte) bool {
	var schema jsonschema.Schema
	must(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	return func(data []byte) bool {
		var value any
		must(t, json.Unmarshal(data, &value))
		return resolved.Validate(value) == nil
	}
}

func encode(t *testing.T, value any) []byte {
	data, err := json.Marshal(value)
	must(t, err)
	return data
}
