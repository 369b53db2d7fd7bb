package openapi

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
	"github.com/h2c/h2c/gen/schemacheck"
)

// ofType returns what a flattened schema asks of the values of one JSON type. A keyword that makes no sense is left out.
func (s *schemas) ofType(flat *doc.Node, jsonType string) *doc.Node {
	schema := typed(jsonType)
	switch jsonType {
	case "null":
		return schema
	case "string":
		for _, keyword := range []string{"format", "contentEncoding", "contentMediaType"} {
			schema.Set(keyword, doc.Text(flat.Get(keyword).Str()))
		}
		setCounts(schema, flat, "minLength", "maxLength")
		schema.Set("pattern", pattern(flat))
	case "integer", "number":
		setBounds(schema, flat)
	case "array":
		s.setItems(schema, flat)
	case "object":
		s.setMembers(schema, flat)
	}
	values := valuesOf(flat, jsonType)
	if flat.Get("const") != nil && values != nil {
		return schema.Set("const", values[0])
	}
	return schema.Set("enum", doc.List(values...).OrNil())
}

// valuesOf returns the listed values that are of a type, each once.
func valuesOf(flat *doc.Node, jsonType string) (values []*doc.Node) {
	only := flat.Get("type").Is(doc.String)
	for _, value := range spec.Listed(flat) {
		if only && jsonType == "string" && (value.Is(doc.Number) || value.Is(doc.Bool)) { // its quotes were forgotten
			value = doc.Str(cmp.Or(value.Plain, value.Text))
		}
		if kind := spec.TypeOf(value); kind == jsonType || kind == "integer" && jsonType == "number" {
			values = append(values, value)
		}
	}
	return unique.By(values, func(value *doc.Node) string { return string(value.JSON()) })
}

func pattern(flat *doc.Node) *doc.Node {
	text := flat.Get("pattern").Str()
	if _, err := schemacheck.CompilePattern(text); err != nil || isLiteral.MatchString(text) {
		return nil
	}
	return doc.Text(text)
}

// isLiteral matches a pattern that is written as in JavaScript source, /like this/i, and would refuse every value.
var isLiteral = regexp.MustCompile(`^/.+/[a-z]*$`)

// number returns a keyword's value if it is a number that a float64 can hold.
func number(flat *doc.Node, keyword string) *doc.Node {
	value := flat.Get(keyword)
	if spec.Rat(value) == nil {
		return nil
	}
	if _, err := strconv.ParseFloat(value.Text, 64); err != nil {
		return nil
	}
	return value
}

// setRange sets a lower and an upper limit, of which either may be nil, unless no value fits them.
func setRange(schema *doc.Node, low, high doc.Member) {
	if low.Value == nil || high.Value == nil || spec.Rat(low.Value).Cmp(spec.Rat(high.Value)) <= 0 {
		schema.Set(low.Key, low.Value).Set(high.Key, high.Value)
	}
}

func setCounts(schema, flat *doc.Node, lowest, highest string) {
	count := func(keyword string) doc.Member {
		limit := doc.Member{Key: keyword}
		if value := number(flat, keyword); value != nil {
			if n, err := strconv.Atoi(value.Text); err == nil && (n > 0 || n == 0 && keyword == highest) {
				limit.Value = value
			}
		}
		return limit
	}
	setRange(schema, count(lowest), count(highest))
}

func setBounds(schema, flat *doc.Node) {
	bound := func(inclusive, exclusive string) doc.Member {
		switch {
		case number(flat, exclusive) != nil:
			return doc.Member{Key: exclusive, Value: flat.Get(exclusive)}
		case flat.Get(exclusive).IsTrue(): // 3.0's flag
			return doc.Member{Key: exclusive, Value: number(flat, inclusive)}
		}
		return doc.Member{Key: inclusive, Value: number(flat, inclusive)}
	}
	setRange(schema, bound("minimum", "exclusiveMinimum"), bound("maximum", "exclusiveMaximum"))
	if step := number(flat, "multipleOf"); step != nil && spec.Rat(step).Sign() > 0 {
		schema.Set("multipleOf", step)
	}
}

func (s *schemas) setItems(schema, flat *doc.Node) {
	prefix := doc.List()
	for _, item := range flat.Get("prefixItems").Elements() {
		prefix.Items = append(prefix.Items, s.schema(item))
	}
	schema.Set("prefixItems", prefix.OrNil())
	if items := s.schema(flat.Get("items")); !isAnything(items) {
		schema.Set("items", items)
	}
	setCounts(schema, flat, "minItems", "maxItems")
	schema.Set("uniqueItems", doc.Flag(flat.Get("uniqueItems").IsTrue()))
}

func (s *schemas) setMembers(schema, flat *doc.Node) {
	properties, required := doc.Map(), doc.List()
	for _, p := range s.properties(flat) {
		s.d.names[p.schema] = cmp.Or(s.d.names[p.schema], p.name) // should it need a name
		properties.Add(p.name, s.schema(p.schema))
		if p.required {
			required.Items = append(required.Items, doc.Str(p.name))
		}
	}
	schema.Set("properties", properties.OrNil()).Set("required", required.OrNil())
	if written := s.otherMembers(flat); written != nil {
		if others := s.schema(written); !isAnything(others) {
			schema.Set("additionalProperties", others)
		} else if properties.OrNil() != nil { // or closedInputs would refuse them
			schema.Set("additionalProperties", doc.True())
		}
	}
}
