package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

const (
	// maxInput is about the most bytes that a tool's input may have, as clients see it.
	// In some APIs every entity leads to every other, and one such tool would fill a model's context.
	maxInput = 64 << 10

	prunedLevels = 3 // the most levels of properties that a pruned argument keeps
	unpruned     = -1
	maxUnions    = 30 // inside one another; the generator follows 100 steps in place
)

// fit prunes the largest arguments until the input is small enough. What they no longer describe, they still take.
func (s *schemas) fit(r *request) {
	total, sizes, kept := 0, map[*argument]int{}, map[*argument]int{}
	for _, a := range r.arguments {
		sizes[a], kept[a] = s.size(a.schema, unpruned), unpruned
		total += sizes[a]
	}
	largest := slices.Clone(r.arguments)
	for levels := prunedLevels; levels >= 0 && total > maxInput; levels-- {
		slices.SortStableFunc(largest, func(a, b *argument) int { return sizes[b] - sizes[a] })
		for _, a := range largest {
			if size := s.size(a.schema, levels); total > maxInput && (size < sizes[a] || size > maxInput) {
				total, sizes[a], kept[a] = total-sizes[a]+size, size, levels
			}
		}
	}
	var pruned []string
	for _, a := range r.arguments {
		switch {
		case kept[a] == unpruned:
			continue
		case sizes[a] > maxInput: // even its top is, as a vast enum or union
			a.schema = a.schema.Only("type", "description")
		default:
			a.schema = s.prune(a.schema, kept[a])
		}
		pruned = append(pruned, a.key)
	}
	if pruned != nil {
		r.notes = append(r.notes, fmt.Sprintf("its input is larger than %d KB, so the deeper parts of %s are not described", maxInput>>10, strings.Join(pruned, ", ")))
	}
}

// size estimates the bytes of a converted schema with its types inline, to so many levels. It stops counting past maxInput.
func (s *schemas) size(schema *doc.Node, levels int) (bytes int) {
	const keyword, value = 16, 8
	inside := map[string]bool{}
	var count func(n *doc.Node, levels, unions int)
	count = func(n *doc.Node, levels, unions int) {
		if bytes > maxInput || unions > maxUnions {
			bytes = maxInput + 1
			return
		}
		bytes += keyword*(1+len(n.Without("properties", "required").Members)) + len(n.Get("description").Str()) + value*len(n.Get("enum").Elements())
		if name := referred(n); name != "" && (levels >= 0 || !inside[name]) {
			inside[name] = true
			count(s.types[name], levels, unions)
			delete(inside, name)
		}
		for sub := range spec.Subschemas(n) {
			if sub.Keyword == "anyOf" {
				count(sub.Node, levels, unions+1)
			} else if levels != 0 {
				count(sub.Node, levels-1, 0)
			}
		}
	}
	count(schema, levels, 0)
	return bytes
}

// prune returns a converted schema with its types inline, and nothing said of what is more than so many levels down.
func (s *schemas) prune(schema *doc.Node, levels int) *doc.Node {
	if name := referred(schema); name != "" {
		return overlaid(s.prune(s.types[name], levels), schema.Without("$ref"))
	}
	if schema.Get("anyOf") != nil {
		var alternatives []*doc.Node
		for _, alternative := range schema.Get("anyOf").Items {
			alternatives = append(alternatives, s.prune(alternative, levels))
		}
		alternatives = unique.By(alternatives, func(n *doc.Node) string { return string(n.Without("description").JSON()) })
		return overlaid(anyOf(alternatives), schema.Without("anyOf"))
	}
	if schema.Get("prefixItems") != nil {
		return schema.Without("prefixItems", "items")
	}
	if levels == 0 { // some model APIs refuse an array without items
		items := cmp.Or(s.types[referred(schema.Get("items"))], schema.Get("items"))
		return schema.Without("properties", "required", "additionalProperties", "items").Set("items", items.Only("type").OrNil())
	}
	pruned := schema.Without()
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner := schema.Get(keyword); inner != nil {
			pruned.Set(keyword, s.prune(inner, levels-1))
		}
	}
	properties := doc.Map()
	for _, m := range schema.Get("properties").Entries() {
		properties.Add(m.Key, s.prune(m.Value, levels-1))
	}
	return pruned.Set("properties", properties.OrNil())
}
