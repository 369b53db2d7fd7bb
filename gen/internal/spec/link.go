package spec

import (
	"net/url"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
)

const typesPrefix = "#/types/"

// A place is a JSON pointer, or an anchor after #, within one root schema.
type place struct {
	root    *Schema
	pointer string
}

// link resolves every $ref. Afterwards, following references in place always ends.
func (l *loader) link() {
	for _, s := range l.schemas {
		for _, keyword := range []string{"$anchor", "$dynamicAnchor", "$id"} {
			if anchor := s.Get(keyword).Str(); anchor != "" {
				l.places[place{s.root, "#" + strings.TrimPrefix(anchor, "#")}] = s
			}
		}
	}
	for _, s := range l.schemas {
		if ref := s.Get("$ref"); ref != nil {
			if s.Ref = l.resolve(s.root, ref.Text); s.Ref == nil {
				l.dangling(s, ref)
			}
		}
	}
	state := map[*Schema]visit{}
	for _, s := range l.schemas {
		l.cutLoops(s, state)
	}
	for _, s := range l.schemas {
		markParts(s)
	}
}

func (l *loader) resolve(root *Schema, ref string) *Schema {
	base, fragment, _ := strings.Cut(ref, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	if base != "" {
		if root = l.places[place{root, "#" + base}]; root == nil {
			return nil
		}
	} else if rest, ok := strings.CutPrefix("#"+fragment, typesPrefix); ok {
		name, _, _ := strings.Cut(rest, "/")
		return l.places[place{l.types[name], rest[len(name):]}]
	}
	if fragment != "" && fragment[0] != '/' {
		return l.places[place{root.root, "#" + fragment}]
	}
	return l.places[place{root.root, root.pointer + fragment}]
}

func (l *loader) dangling(s *Schema, ref *doc.Node) {
	var targets []string
	for _, name := range l.typeNames {
		targets = append(targets, typesPrefix+name)
	}
	for _, sub := range s.root.subs {
		if sub.Name != "" {
			targets = append(targets, "#"+sub.pointer)
		}
	}
	last := ref.Text[strings.LastIndexAny(ref.Text, "#/")+1:]
	hint := doc.Suggest(ref.Text, targets)
	if hint == "" {
		hint = doc.Suggest(typesPrefix+last, targets)
	}
	if hint == "" && !strings.HasPrefix(ref.Text, "#") {
		hint = "; other files and URLs are not read"
	}
	l.Flawf(ref.Pos, "$ref %q points to no schema%s", ref.Text, hint)
	s.Members = s.Without("$ref").Members
}

type visit int

const (
	visiting visit = iota + 1
	visited
)

// cutLoops finds schemas that apply themselves to the same value, which no validator can finish.
// It reports whether s closes such a loop.
func (l *loader) cutLoops(s *Schema, state map[*Schema]visit) bool {
	if state[s] != 0 {
		return state[s] == visiting
	}
	state[s] = visiting
	if s.Ref != nil && l.cutLoops(s.Ref, state) {
		l.Errorf(s.Get("$ref").Pos, "this $ref leads back to itself without passing through a property or an item")
		s.Ref, s.Members = nil, s.Without("$ref").Members
	}
	for _, sub := range s.subs {
		if slices.Contains(inPlace, sub.Keyword) {
			l.cutLoops(sub.Schema, state)
		}
	}
	state[s] = visited
	return false
}

// markParts finds the schemas that share a value with others, where refusing unknown fields would change the meaning.
func markParts(s *Schema) {
	if s.Alias() != nil {
		return
	}
	markPartial(s.Ref)
	shares := s.Ref != nil || s.Has("properties", "required", "allOf") || s.Has("anyOf") && s.Has("oneOf")
	for _, sub := range s.subs {
		alternative := sub.Keyword == "anyOf" || sub.Keyword == "oneOf"
		if sub.Keyword == "contains" || slices.Contains(inPlace, sub.Keyword) && (shares || !alternative) {
			markPartial(sub.Schema)
		}
	}
}

func markPartial(s *Schema) {
	if s == nil || s.partial {
		return
	}
	s.partial = true
	markPartial(s.Ref)
	for _, sub := range s.subs {
		markPartial(sub.Schema)
	}
}
