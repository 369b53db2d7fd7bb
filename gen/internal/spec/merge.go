package spec

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/unique"
)

// mergeInputs turns each input that is put together from parts into one object. That can be closed, bound to a
// route and sent to any model. An input that uses nothing of the generator's own may be another server's, and stays.
func (l *loader) mergeInputs() {
	routed := map[*Operation]bool{}
	for _, t := range l.spec.Tools {
		routed[&t.Operation] = t.HTTP != nil || t.API != nil
	}
	referred := map[*Schema]bool{} // the roots with a $ref to somewhere in their allOf
	for _, s := range l.schemas {
		if s.Ref != nil && strings.HasPrefix(s.Ref.pointer, "/allOf/") {
			referred[s.Ref.root] = true
		}
	}
	hasParts := func(s *Schema) bool {
		return s == s.root && !referred[s] && s.Has("allOf", "$ref") && (!s.Has("type") || s.Get("type").Str() == "object")
	}
	for _, op := range l.spec.Operations() {
		for _, form := range op.Forms {
			if s := form.Target(); hasParts(s) {
				l.merge(s) // MCP's forms are flat
			}
		}
		s := op.Input.Target()
		onRoute, isTool := routed[op]
		if !hasParts(s) || isTool && !onRoute && !l.spec.Server.ClosedInputs && !slices.ContainsFunc(s.Parts(), (*Schema).IsNamed) {
			continue
		}
		switch obstacle := l.merge(s); {
		case obstacle == nil:
		case obstacle.Key == "additionalProperties":
			l.Warnf(obstacle.Pos, "additionalProperties also applies to what the other parts of %s declare; to share arguments, leave it out and use closedInputs", s.Name)
		case l.spec.Server.ClosedInputs:
			l.Warnf(obstacle.Pos, "%s keeps the parts of %s from being merged, so closedInputs leaves them open", obstacle.Key, s.Name)
		}
	}
}

// movable lists the keywords that mean the same in a part as in the whole.
var movable = []string{
	"minProperties", "maxProperties", "propertyNames", "dependentRequired", "dependentSchemas", "dependencies", "anyOf", "oneOf", "not",
}

// merge moves what the parts say into s. If that would change its meaning, it returns what is to blame.
func (l *loader) merge(s *Schema) (obstacle *doc.Member) {
	if other := s.Sub("additionalProperties"); other != nil && !other.IsTrue() {
		return &doc.Member{Pos: other.Pos, Key: "additionalProperties"}
	}
	whole := s.Without("allOf", "$ref")
	subs := slices.DeleteFunc(slices.Clone(s.subs), func(sub Sub) bool { return sub.Keyword == "allOf" || sub.Keyword == "properties" })
	for _, part := range s.Parts()[1:] {
		moved, obstacle := moveKeywords(whole, part)
		if obstacle != nil {
			return obstacle
		}
		subs = append(subs, moved...)
	}
	properties, obstacle := mergeProperties(s)
	if obstacle != nil {
		return obstacle
	}
	byName := doc.Map()
	for _, p := range properties {
		byName.Add(p.Key, p.Node)
		if p.merged {
			l.schemas = append(l.schemas, p.Schema)
		}
	}
	whole.Set("type", doc.Str("object")).Set("properties", byName).Set("required", mergeRequired(s))
	s.Members, s.Ref, s.subs, s.merged = whole.Members, nil, slices.Concat(properties, subs), true
	s.index()
	return nil
}

// moveKeywords adds a part's constraints to the whole, apart from its properties, and returns the schemas under them.
func moveKeywords(whole *doc.Node, part *Schema) (moved []Sub, obstacle *doc.Member) {
	if part.IsFalse() {
		return nil, &doc.Member{Pos: part.Pos, Key: "false"}
	}
	for _, m := range part.Members {
		switch {
		case keywords[m.Key].constrains == annotation, slices.Contains([]string{"allOf", "$ref", "properties", "required"}, m.Key):
		case m.Key == "type" && slices.Contains(part.Types(), "object"):
		case slices.Contains(movable, m.Key) && whole.Get(m.Key) == nil:
			whole.Members, moved = append(whole.Members, m), append(moved, part.Subs(m.Key)...)
		default:
			return nil, &m
		}
	}
	return moved, nil
}

// mergeRequired returns nil if no part requires anything.
func mergeRequired(s *Schema) *doc.Node {
	var names []*doc.Node
	for _, part := range s.Parts() {
		names = append(names, part.Get("required").Elements()...)
	}
	return doc.List(unique.By(names, (*doc.Node).Str)...).OrNil()
}

// mergeProperties gives each property one schema. A schema refines its parts, and a part those before it.
func mergeProperties(s *Schema) (properties []Sub, obstacle *doc.Member) {
	byName := map[string]*Schema{}
	for _, part := range partsFirst(s, map[*Schema]bool{}) {
		for _, p := range part.Subs("properties") {
			both := combine(cmp.Or(byName[p.Key], p.Schema), p.Schema)
			if both == nil {
				return nil, &doc.Member{Pos: p.Pos, Key: "a second schema for " + strconv.Quote(p.Key)}
			}
			byName[p.Key] = both
		}
	}
	properties = s.AllProperties()
	for i, p := range properties {
		properties[i].Schema = byName[p.Key]
	}
	return properties, nil
}

// partsFirst is like [Schema.Parts], but has each schema after its own parts.
func partsFirst(s *Schema, seen map[*Schema]bool) (all []*Schema) {
	if s == nil || seen[s] {
		return nil
	}
	seen[s], all = true, partsFirst(s.Ref, seen)
	for _, part := range s.Subs("allOf") {
		all = append(all, partsFirst(part.Schema, seen)...)
	}
	return append(all, s)
}

// combine returns one schema that allows what both do, with the annotations of the refinement.
// It returns nil if that takes more than a look at each keyword.
func combine(base, refinement *Schema) *Schema {
	if base == refinement || base.Refines == refinement || refinement.GoType == nil && !base.refers() && bytes.Equal(base.JSON(), refinement.JSON()) {
		return base
	}
	both := *base // it takes the inner schemas of whichever has any
	switch {
	case base.Kind != doc.Object, refinement.Kind != doc.Object:
		return nil
	case len(refinement.subs) == 0 && (refinement.Ref == nil || refinement.Ref == base.Ref):
	case len(base.subs) == 0 && base.Ref == nil:
		both = *refinement
	default:
		return nil
	}
	both.Node, both.merged, both.jsonTypes = base.Without(), true, nil
	if refinement.Ref == nil && refinement.subs == nil && refinement.GoType == nil {
		both.Refines = cmp.Or(base.Refines, base)
	}
	both.Pos, both.GoType = refinement.Pos, cmp.Or(refinement.GoType, base.GoType)
	for _, m := range refinement.Members {
		value := stricter(m.Key, base.Get(m.Key), m.Value)
		if value == nil {
			return nil
		}
		both.Set(m.Key, value)
	}
	both.index()
	return &both
}

// stricter returns the value of a keyword that stands for both a and b, or nil. a may be nil.
func stricter(keyword string, a, b *doc.Node) *doc.Node {
	switch k := keywords[keyword]; {
	case a == nil, k.constrains == annotation && keyword != "format", bytes.Equal(a.JSON(), b.JSON()):
		return b
	case keyword == "enum":
		common := slices.DeleteFunc(slices.Clone(b.Items), func(value *doc.Node) bool {
			return !slices.ContainsFunc(a.Items, func(other *doc.Node) bool { return bytes.Equal(value.JSON(), other.JSON()) })
		})
		if len(common) > 0 {
			return &doc.Node{Pos: b.Pos, Kind: doc.Array, Items: common}
		}
	case (k.shape == number || k.shape == count) && keyword != "multipleOf":
		if isLower := strings.Contains(strings.ToLower(keyword), "min"); isLower == (Rat(a).Cmp(Rat(b)) > 0) {
			return a
		}
		return b
	}
	return nil
}
