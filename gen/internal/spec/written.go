package spec

import (
	"iter"
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
)

// These read a schema that has not been loaded, and so may be of any shape.

// Subschemas yields the schemas directly inside a schema, each with its keyword and, under one such as properties, its name.
func Subschemas(schema *doc.Node) iter.Seq[Written] {
	return func(yield func(Written) bool) {
		for _, m := range schema.Entries() {
			for _, sub := range writtenUnder(m) {
				if (sub.Is(doc.Object) || sub.Is(doc.Bool)) && !yield(sub) {
					return
				}
			}
		}
	}
}

// Walk visits a schema, and then every one inside it, at any depth.
func Walk(schema *doc.Node, visit func(*doc.Node)) {
	visit(schema)
	for sub := range Subschemas(schema) {
		Walk(sub.Node, visit)
	}
}

// A Written is a schema inside another, as it stands in a file.
type Written struct {
	Keyword, Key string
	*doc.Node
}

func writtenUnder(m doc.Member) (subs []Written) {
	switch keywords[m.Key].shape {
	case schemasByName:
		for _, entry := range m.Value.Members {
			subs = append(subs, Written{m.Key, entry.Key, entry.Value})
		}
	case oneSchema, schemaList, schemaOrList:
		subs = []Written{{m.Key, "", m.Value}}
		for _, item := range m.Value.Items {
			subs = append(subs, Written{m.Key, "", item})
		}
	}
	return subs
}

// Constrains reports whether a keyword can refuse a value, of any JSON type if jsonType is "".
func Constrains(keyword, jsonType string) bool {
	on := keywords[keyword].constrains
	return on != annotation && (jsonType == "" || on == everyType || on == jsonType || on == "number" && jsonType == "integer")
}

// Listed returns the values that a schema's const or enum allows, or nil.
func Listed(schema *doc.Node) []*doc.Node {
	if value := schema.Get("const"); value != nil {
		return []*doc.Node{value}
	}
	return schema.Get("enum").Elements()
}

// IsTypeName reports whether name is one of JSON Schema's types.
func IsTypeName(name string) bool { return slices.Contains(typeNames, name) }
