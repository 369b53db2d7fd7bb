package tooltest

import (
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/h2c/h2c/gen/internal/ecma"
)

const (
	maxSampleDepth = 8
	maxSampleSize  = 10_000  // of a string or an array
	maxListBytes   = 1 << 20 // of an array's JSON, which must stay far below a message's limit
	maxExact       = 1 << 52 // beyond this, a float64 cannot tell a bound from its neighbours
)

// A schema is a published JSON Schema, decoded. A boolean one is nil.
type schema map[string]any

func asSchema(v any) schema {
	s, _ := v.(map[string]any)
	return s
}

func (s schema) sub(keyword string) schema { return asSchema(s[keyword]) }

func (s schema) list(keyword string) []any {
	list, _ := s[keyword].([]any)
	return list
}

func (s schema) alternatives() []any { return slices.Concat(s.list("anyOf"), s.list("oneOf")) }

func (s schema) values() []any {
	if value, ok := s["const"]; ok {
		return []any{value}
	}
	return s.list("enum")
}

func (s schema) number(keyword string) (float64, bool) {
	n, _ := s[keyword].(json.Number)
	f, err := n.Float64()
	return f, err == nil && math.Abs(f) < maxExact
}

func (s schema) size(keyword string) (int, bool) {
	f, ok := s.number(keyword)
	return int(f), ok && f <= maxSampleSize
}

// jsonType returns the type that a sample should have.
func (s schema) jsonType() string {
	for _, t := range append(slices.Clone(s.list("type")), s["type"]) {
		if name, _ := t.(string); name != "" && name != "null" {
			return name
		}
	}
	if s["properties"] != nil {
		return "object"
	}
	return ""
}

// A sampler guesses at valid values. A library judges each case, so a wrong guess only makes a test weaker.
type sampler struct {
	root schema
	seen map[string]bool // the references that cases has followed
}

func (d *sampler) target(ref string) schema {
	var at any = map[string]any(d.root)
	pointer, _ := url.PathUnescape(ref)
	for _, step := range strings.Split(pointer, "/")[1:] {
		list, _ := at.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			at = list[i]
		} else {
			at = asSchema(at)[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return asSchema(at)
}

func (d *sampler) sample(s schema, depth int) any {
	if depth > maxSampleDepth {
		return nil
	}
	if known := slices.Concat(s.values(), s.list("examples")); len(known) > 0 {
		return known[0]
	}
	value := d.ofType(s, depth)
	parts := slices.Clone(s.list("allOf"))
	if ref, ok := s["$ref"].(string); ok {
		parts = append(parts, map[string]any(d.target(ref)))
	}
	if alternatives := s.alternatives(); len(alternatives) > 0 {
		parts = append(parts, alternatives[0])
	}
	for _, part := range parts {
		value = overlay(value, d.sample(asSchema(part), depth+1))
	}
	return value
}

// overlay merges two objects, and otherwise prefers the second value if there is one.
func overlay(below, above any) any {
	if asSchema(below) != nil && asSchema(above) != nil {
		merged := maps.Clone(below.(map[string]any))
		maps.Copy(merged, above.(map[string]any))
		return merged
	}
	if above == nil {
		return below
	}
	return above
}

func (d *sampler) ofType(s schema, depth int) any {
	switch s.jsonType() {
	case "string":
		length, _ := s.size("minLength")
		return sampleText(s, length)
	case "integer", "number":
		return sampleNumber(s)
	case "boolean":
		return true
	case "array":
		length, _ := s.size("minItems")
		return d.items(s, length, depth)
	case "object":
		object := map[string]any{}
		for _, name := range s.list("required") {
			object[name.(string)] = d.sample(s.sub("properties").sub(name.(string)), depth+1)
		}
		return object
	}
	return nil
}

func (d *sampler) items(s schema, length, depth int) []any {
	if length <= 0 || length > maxSampleSize {
		return []any{}
	}
	item := d.sample(s.sub("items"), depth+1)
	if text, _ := json.Marshal(item); len(text)*length > maxListBytes { // made of JSON values
		return []any{}
	}
	items := slices.Repeat([]any{item}, length)
	for i, prefix := range slices.Concat(s.list("prefixItems"), s.list("items")) {
		if i < length {
			items[i] = d.sample(asSchema(prefix), depth+1)
		}
	}
	return items
}

func number(f float64) json.Number { return json.Number(strconv.FormatFloat(f, 'f', -1, 64)) }

func sampleNumber(s schema) json.Number {
	low, high := math.Inf(-1), math.Inf(1)
	if f, ok := s.number("minimum"); ok {
		low = f
	} else if f, ok := s.number("exclusiveMinimum"); ok {
		low = math.Nextafter(f, high)
	}
	if f, ok := s.number("maximum"); ok {
		high = f
	} else if f, ok := s.number("exclusiveMaximum"); ok {
		high = math.Nextafter(f, math.Inf(-1))
	}
	step, ok := s.number("multipleOf")
	if !ok {
		step = 1
	}
	value := max(min(1, math.Floor(high/step)), math.Ceil(low/step)) * step
	if value > high {
		value = (low + high) / 2
	}
	return number(value)
}

// sampleText returns a string of the length if it can, and one that matches the pattern if there is one.
func sampleText(s schema, length int) string {
	pattern, _ := s["pattern"].(string)
	compiled, err := ecma.Compile(pattern)
	if pattern == "" || err != nil {
		return strings.Repeat("é", length) // longer in bytes than in characters
	}
	tree, _ := syntax.Parse(compiled.String(), syntax.Perl) // it compiled
	var b strings.Builder
	writeMatch(&b, tree.Simplify())
	text := []rune(b.String())
	for len(text) < length {
		text = append(text, 'a')
	}
	return string(text)
}

func writeMatch(b *strings.Builder, re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			b.WriteRune(max(re.Rune[0], min('a', re.Rune[1])))
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte('a')
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			writeMatch(b, sub)
		}
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		writeMatch(b, re.Sub[0])
	}
}
