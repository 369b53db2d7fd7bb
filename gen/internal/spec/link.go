package spec

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/wire"
)

// TypesPrefix starts a $ref to one of the spec's types.
const TypesPrefix = "#/types/"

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
	for i := 0; i < len(l.schemas); i++ { // resolving can add to them
		s := l.schemas[i]
		if ref := s.Get("$ref"); ref != nil {
			s.Ref = l.resolve(s, ref.Text)
			if s.Ref == nil {
				l.Recoverablef(ref.Pos, "$ref %q points to no schema%s", ref.Text, l.refHint(s.root, ref.Text))
				s.Members = s.Without("$ref").Members
			}
		}
	}
	lengths := map[*Schema]int{}
	for _, s := range l.schemas {
		l.cutChains(s, lengths)
	}
	for _, s := range l.schemas {
		markParts(s, func(part *Schema) *bool { return &part.partial })
	}
}

func (l *loader) resolve(from *Schema, ref string) *Schema {
	id, fragment, _ := strings.Cut(ref, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	if id != "" {
		return l.within(l.places[place{from.root, "#" + id}], fragment)
	}
	if rest, ok := strings.CutPrefix("#"+fragment, TypesPrefix); ok {
		if name, _, _ := strings.Cut(rest, "/"); l.types[name] != nil {
			return l.within(l.types[name], rest[len(name):])
		}
	}
	if s := l.within(from.base, fragment); s != nil {
		return s
	}
	return l.within(from.root, fragment) // many writers give an $id without meaning it as a base
}

// within returns the schema that a pointer or an anchor names, seen from base. Either may be nil.
func (l *loader) within(base *Schema, fragment string) *Schema {
	if base == nil {
		return nil
	}
	if fragment != "" && fragment[0] != '/' {
		return l.places[place{base.root, "#" + fragment}]
	}
	if s := l.places[place{base.root, base.written + fragment}]; s != nil {
		return s
	}
	return l.moveToDefs(base, fragment)
}

// moveToDefs makes one of base's $defs from a schema under an unknown keyword, such as OpenAPI's components.
// Only a pointer to it shows that it is a schema.
func (l *loader) moveToDefs(base *Schema, pointer string) *Schema {
	steps := strings.Split(pointer, "/")[1:]
	n, name := base.Node, ""
	for _, step := range steps {
		name = jsonpointer.Unescape(step)
		n = n.Get(name)
	}
	if _, known := keywords[steps[0]]; known || !n.Is(doc.Object) {
		return nil
	}
	defs := cmp.Or(base.Get("$defs"), doc.Map())
	for defs.Get(name) != nil {
		name += "_"
	}
	base.Set("$defs", defs.Add(name, n))
	s := &Schema{Node: n, Name: name, root: base.root, base: base}
	s.pointer, s.written = base.pointer+"/$defs/"+jsonpointer.Escape(name), base.written+pointer
	base.subs = append(base.subs, Sub{"$defs", name, s})
	l.readKeywords(s)
	return s
}

// refHint says what a $ref that points to nothing may have meant.
func (l *loader) refHint(root *Schema, ref string) string {
	if l.HasMany() {
		return ""
	}
	var targets []string
	for _, name := range l.typeNames {
		targets = append(targets, TypesPrefix+name)
	}
	for _, sub := range root.subs {
		if sub.Name != "" {
			targets = append(targets, "#"+sub.written)
		}
	}
	last := ref[strings.LastIndexAny(ref, "#/")+1:]
	hint := cmp.Or(doc.Suggest(ref, targets), doc.Suggest(TypesPrefix+last, targets))
	if hint == "" && !strings.HasPrefix(ref, "#") {
		return "; other files and URLs are not read"
	}
	return hint
}

// unfinished marks a schema whose chain is being measured.
const unfinished = -1

// cutChains returns how many schemas in a row apply to the same value, starting with s.
// It removes a $ref that makes such a chain endless or too long.
func (l *loader) cutChains(s *Schema, lengths map[*Schema]int) int {
	if length, seen := lengths[s]; seen {
		return length
	}
	lengths[s] = unfinished
	longest, loops := 0, false
	if s.Ref != nil {
		longest = l.cutChains(s.Ref, lengths)
		if longest == unfinished || longest >= wire.MaxDepth {
			l.Errorf(s.Get("$ref").Pos, "this $ref leads back to itself, or on for %d steps, without passing through a property or an item", wire.MaxDepth)
			s.Ref, s.Members, longest = nil, s.Without("$ref").Members, 0
		}
	}
	for _, sub := range s.subs {
		if slices.Contains(inPlace, sub.Keyword) {
			length := l.cutChains(sub.Schema, lengths)
			longest, loops = max(longest, length), loops || length == unfinished
		}
	}
	lengths[s] = longest + 1
	if loops {
		return unfinished // for the $ref that led here to be cut
	}
	return lengths[s]
}
