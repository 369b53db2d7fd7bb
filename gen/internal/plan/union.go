package plan

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// besideType returns the constraints of s other than its type.
func besideType(s *spec.Schema) []string {
	return slices.DeleteFunc(s.Constraints(""), func(keyword string) bool { return keyword == "type" })
}

// alternativesKeyword returns anyOf or oneOf if that is all that s says, apart from its type.
func alternativesKeyword(s *spec.Schema) string {
	constraints := besideType(s)
	if len(constraints) == 1 && (constraints[0] == "anyOf" || constraints[0] == "oneOf") {
		return constraints[0]
	}
	return ""
}

func (b *builder) alternatives(s *spec.Schema, h hint) *Type {
	keyword := alternativesKeyword(s)
	var others []*spec.Schema
	nulls := 0
	for _, alternative := range s.Subs(keyword) {
		if slices.ContainsFunc(alternative.JSONTypes(), func(t string) bool { return !s.Allows(t) }) {
			return b.narrowed(s, h)
		}
		if alternative.IsOnly("null") && slices.Equal(alternative.Constraints(""), []string{"type"}) {
			nulls++
		} else {
			others = append(others, alternative.Schema)
		}
	}
	nullFitsTwice := nulls > 1 || nulls == 1 && slices.ContainsFunc(others, func(s *spec.Schema) bool { return s.Allows("null") })
	switch {
	case len(others) == 0, keyword == "oneOf" && nullFitsTwice:
		return &Type{Kind: Raw, Loose: true}
	case len(others) == 1:
		return nullableIf(nulls > 0, b.typeOf(others[0], h))
	}
	v := view{s, keyword}
	t := b.recall(v)
	if t == nil {
		t = b.begin(v, Union, h)
		t.Exclusive = keyword == "oneOf"
		for _, other := range others {
			variant := b.typeOf(other, h.child(t.Name, variantWord(other)))
			t.Variants = append(t.Variants, &Variant{Type: variant, Name: variantWord(other), schema: other})
		}
	}
	return nullableIf(nulls > 0, t)
}

// narrowed builds a schema whose type rules out part of what its alternatives allow.
func (b *builder) narrowed(s *spec.Schema, h hint) *Type {
	if types := s.JSONTypes(); len(types) == 1 {
		return b.viewOf(s, types[0], h)
	}
	return &Type{Kind: Raw, Loose: true}
}

// typeUnion builds a schema such as {type: [string, integer]}.
func (b *builder) typeUnion(s *spec.Schema, types []string, h hint) *Type {
	v := view{s, "types"}
	if t := b.recall(v); t != nil {
		return t
	}
	t := b.begin(v, Union, h)
	for _, jsonType := range types {
		variant := b.viewOf(s, jsonType, h.child(t.Name, camel(jsonType)))
		t.Variants = append(t.Variants, &Variant{Type: variant, Name: camel(jsonType), Label: withArticle(jsonType)})
	}
	return t
}

// variantWord names an alternative by its definition, its title, its discriminator or its type.
func variantWord(s *spec.Schema) string {
	for named := s; named != nil; named = named.Alias() {
		if named.Name != "" {
			return exported(named.Name)
		}
	}
	if title := s.Get("title").Str(); title != "" {
		return exported(title)
	}
	for _, p := range s.Properties() {
		if value := p.Get("const").Str(); value != "" {
			return exported(value)
		}
	}
	return exported(mainType(s))
}

func mainType(s *spec.Schema) string {
	types := slices.DeleteFunc(slices.Clone(s.JSONTypes()), func(t string) bool {
		return t == "null" || t == "integer" && s.Allows("number")
	})
	if len(types) != 1 {
		return "value"
	}
	return types[0]
}

func withArticle(jsonType string) string {
	if jsonType == "integer" || jsonType == "array" || jsonType == "object" {
		return "an " + jsonType
	}
	return "a " + jsonType
}

// settleUnion names the variants and looks for a discriminator. Every type must be complete.
func settleUnion(t *Type) {
	names := unique.Reserve(methodNames...)
	for _, v := range t.Variants {
		v.Name = names.Take(v.Name)
		if v.schema != nil {
			v.Label = withArticle(mainType(v.schema))
		}
	}
	for _, candidate := range t.Variants[0].Type.Fields {
		if labels := discriminate(t, candidate.Key); labels != nil {
			t.Tagged, t.Tag = true, candidate.Key
			for i, v := range t.Variants {
				v.Label = labels[i]
			}
			return
		}
	}
}

// discriminate returns each variant's value of a member, if all of them fix it and no two agree.
func discriminate(t *Type, key string) (labels []string) {
	for _, v := range t.Variants {
		i := slices.IndexFunc(v.Type.Fields, func(f *Field) bool { return f.Key == key && f.Presence == Required })
		if i < 0 {
			return nil
		}
		f := v.Type.Fields[i]
		label, fixed := f.Constant.(string)
		if f.Type.Kind == Enum && len(f.Type.Values) == 1 {
			label, fixed = f.Type.Values[0].Text, true
		}
		if !fixed || slices.Contains(labels, label) {
			return nil
		}
		labels = append(labels, label)
	}
	return labels
}

// undecidable reports whether the codec could pick the wrong variant, because it cannot check all of each.
func undecidable(t *Type) bool {
	if t.Tagged || !t.Loose {
		return false
	}
	seen := map[string]bool{}
	for _, v := range t.Variants {
		if v.schema == nil { // each has its own JSON type
			return false
		}
		inner := v.Type
		for inner.Kind == Nullable || inner.Kind == External {
			inner = inner.Elem
		}
		if inner.Kind == Raw || inner.Kind == Union { // its codec may take any JSON type
			return true
		}
		for _, jsonType := range v.schema.JSONTypes() {
			if seen[jsonType] {
				return true
			}
			seen[jsonType] = true
		}
	}
	return false
}
