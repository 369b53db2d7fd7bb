// Package published reads a schema that the generator has published, once encoding/json has decoded it.
package published

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A Schema is a decoded JSON Schema. A boolean one is nil.
type Schema map[string]any

// AsSchema returns v if it is an object, and otherwise nil.
func AsSchema(v any) Schema {
	s, _ := v.(map[string]any)
	return s
}

// Sub returns the object under a keyword, or nil.
func (s Schema) Sub(keyword string) Schema { return AsSchema(s[keyword]) }

// List returns the array under a keyword, or nil.
func (s Schema) List(keyword string) []any {
	list, _ := s[keyword].([]any)
	return list
}

// Prefix returns the schemas of a tuple's first items, in either draft's spelling.
func (s Schema) Prefix() []any { return slices.Concat(s.List("prefixItems"), s.List("items")) }

// Types returns the names under type, or nil.
func (s Schema) Types() (names []string) {
	for _, t := range append(slices.Clone(s.List("type")), s["type"]) {
		if name, ok := t.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// Values returns the values that const or enum allows, or nil.
func (s Schema) Values() []any {
	if value, ok := s["const"]; ok {
		return []any{value}
	}
	return s.List("enum")
}

// Resolve returns what a $ref points to, in the schema at the top. It is nil if there is nothing.
func (s Schema) Resolve(ref string) any {
	var at any = map[string]any(s)
	pointer, _ := url.PathUnescape(ref)
	for _, step := range strings.Split(pointer, "/")[1:] {
		list, _ := at.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			at = AsSchema(at)[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return at
}
