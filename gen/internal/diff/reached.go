package diff

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// reached stands in for a keyword. It holds the schemas that unknown keywords refer to, which the loader does not link.
const reached = "what an unknown keyword refers to"

var referring = []string{"$ref", "$dynamicRef", "$recursiveRef"}

// references returns the references in unknown keywords.
func references(notes []note) (refs []string) {
	for _, n := range notes {
		if n.unknown {
			refs = appendReferences(refs, n.Key, n.Value)
		}
	}
	return refs
}

func appendReferences(refs []string, key string, value *doc.Node) []string {
	if ref, err := url.PathUnescape(value.Str()); err == nil && ref != "" && slices.Contains(referring, key) {
		return append(refs, ref)
	}
	for _, item := range value.Items {
		refs = appendReferences(refs, "", item)
	}
	for _, m := range value.Members {
		refs = appendReferences(refs, m.Key, m.Value)
	}
	return refs
}

// resolve returns the schemas in s, which is at pointer, that ref may mean.
func resolve(s *spec.Schema, pointer, ref string) (targets []*spec.Schema) {
	anchors := []string{s.Get("$anchor").Str(), s.Get("$dynamicAnchor").Str()}
	if _, name, _ := strings.Cut(ref, "#"); ref == pointer || name != "" && slices.Contains(anchors, name) {
		targets = append(targets, s)
	}
	for _, m := range s.Members {
		for i, child := range s.Subs(m.Key) {
			step := "/" + m.Key
			if m.Value.Is(doc.Array) {
				step += "/" + strconv.Itoa(i)
			} else if child.Node != m.Value {
				step += "/" + jsonpointer.Escape(child.Key)
			}
			targets = append(targets, resolve(child.Schema, pointer+step, ref)...)
		}
	}
	return targets
}
