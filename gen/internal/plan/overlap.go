package plan

import (
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// keepOthersFields makes room for what a later part adds to a property, which has the type that the first gave it.
// Every type must be complete.
func keepOthersFields(t *Type) {
	if len(t.parts) < 2 {
		return
	}
	for _, f := range t.Fields {
		for _, part := range t.parts {
			if other := part.Property(f.Key); other != nil && other != f.schema {
				makeRoom(f.Type, other, map[*spec.Schema]bool{})
			}
		}
	}
}

// makeRoom gives an Extra map to each struct in t that lacks a field which s declares.
func makeRoom(t *Type, s *spec.Schema, seen map[*spec.Schema]bool) {
	for t.Kind == Nullable {
		t = t.Elem
	}
	if seen[s] {
		return
	}
	seen[s] = true
	if items := s.Target().Sub("items"); items != nil && t.Kind == List {
		makeRoom(t.Elem, items, seen)
	}
	if t.Kind != Struct {
		return
	}
	names, fields := unique.Reserve(methodNames...), map[string]*Field{}
	for _, f := range t.Fields {
		names.Take(f.Name)
		fields[f.Key] = f
	}
	for _, p := range s.Arguments() {
		if f := fields[p.Key]; f != nil {
			makeRoom(f.Type, p.Schema, seen)
		} else if t.Extra == nil && t.Closing == Open {
			t.Extra = &Field{Name: names.Take("Extra"), Type: &Type{Kind: Raw}}
		}
	}
}
