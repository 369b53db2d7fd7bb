package plan

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/spec"
)

// A Kind is the shape of a Go type.
type Kind int

const (
	Raw Kind = iota // json.RawMessage
	RawObject
	String
	Int
	Uint
	Float
	Bool
	Null
	Enum
	List
	Map
	Nullable
	Struct
	Union
	External // a type that the spec names
)

// A Type is the Go type of a schema, with the checks that its codec makes.
// It never refuses a value that the schema allows.
type Type struct {
	Kind   Kind
	Name   string // if it is declared
	Doc    string
	Elem   *Type // of a List, Map or Nullable; of an External, the type that it would otherwise be
	Checks []Check

	Deprecated string // a sentence, if it is

	Go     *spec.GoType // of an External
	Format string

	Values []*Value // of an Enum

	Fields  []*Field // of a Struct
	Extra   *Field   // its undeclared members; may be nil
	Closing Closing

	Variants  []*Variant // of a Union
	Exclusive bool       // oneOf rather than anyOf
	Tag       string     // the discriminator, if Tagged
	Tagged    bool

	Loose bool // it accepts some values that the schema refuses, and leaves those to package schemacheck

	building bool
	parts    []*spec.Schema // of a Struct
	hint     hint
}

// A Check is a call of the function in package wire that enforces one keyword.
type Check struct {
	Func string
	Args []any // string, bool, int64, uint64 or float64
}

// A Value is one constant of an enum.
type Value struct{ Name, Text string }

// Closing says when a struct refuses unknown members.
type Closing int

const (
	Open Closing = iota
	ClosedOnInput
	Closed
)

// A Presence is how a field stands for a member that may be absent.
type Presence int

const (
	Required  Presence = iota
	Constant           // required and fixed, so there is no Go field
	Boxed              // required, but a pointer, since the struct contains itself
	Pointer            // nil when absent
	Omittable          // the zero value when absent
	Defaulted          // read as Default when absent
	Tristate           // a wire.Optional
)

// A Field is one property of an object.
type Field struct {
	Name, Key  string
	Doc        string
	Deprecated string
	Type       *Type
	Presence   Presence
	Default    string // JSON
	Constant   any

	schema *spec.Schema
}

// OmitsZero reports whether the field's zero value is written as no member at all.
func (f *Field) OmitsZero() bool {
	return f.Type.zeroMeansAbsent() || f.Type.Kind == Union || f.Type.Kind == Nullable && f.Default == "null"
}

// A Variant is one alternative of a union.
type Variant struct {
	Name  string
	Label string // the discriminator's value, or words such as "a string"
	Type  *Type

	schema *spec.Schema
}

// zeroMeansAbsent reports whether no valid value is read as the Go zero value.
func (t *Type) zeroMeansAbsent() bool {
	switch t.Kind {
	case Raw, RawObject, List, Map:
		return true
	case External:
		return t.Go.Prefix != ""
	case Enum:
		return !slices.ContainsFunc(t.Values, func(v *Value) bool { return v.Text == "" })
	}
	return slices.ContainsFunc(t.Checks, Check.refusesZero)
}

func (c Check) refusesZero() bool {
	sign := func(arg any) float64 {
		switch n := arg.(type) {
		case int64:
			return float64(n)
		case uint64:
			return float64(n)
		}
		f, _ := arg.(float64)
		return f
	}
	switch c.Func {
	case "Min", "MinLength":
		return sign(c.Args[0]) > 0
	case "Above":
		return sign(c.Args[0]) >= 0
	case "In":
		return !slices.ContainsFunc(c.Args, func(arg any) bool { return sign(arg) == 0 })
	}
	return false
}

// Parts returns the types that t is made of.
func (t *Type) Parts() (parts []*Type) {
	if t.Elem != nil {
		parts = append(parts, t.Elem)
	}
	for _, f := range t.Fields {
		if f.Constant == nil {
			parts = append(parts, f.Type)
		}
	}
	if t.Extra != nil {
		parts = append(parts, t.Extra.Type)
	}
	for _, v := range t.Variants {
		parts = append(parts, v.Type)
	}
	return parts
}

// walk visits t and all that it is made of, apart from the types in seen, and adds them to seen.
func (t *Type) walk(seen map[*Type]bool, visit func(*Type)) {
	if seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	for _, part := range t.Parts() {
		part.walk(seen, visit)
	}
}

// contains reports whether t is, or is made of, another type.
func (t *Type) contains(other *Type) (found bool) {
	t.walk(map[*Type]bool{}, func(part *Type) { found = found || part == other })
	return found
}

// Converts reports whether t is, or is made of, a type that the spec names.
func (t *Type) Converts() (found bool) {
	t.walk(map[*Type]bool{}, func(part *Type) { found = found || part.Kind == External })
	return found
}

// spreadLooseness marks as loose every type that is made of a loose one.
func spreadLooseness(roots []*Type) {
	users, seen := map[*Type][]*Type{}, map[*Type]bool{}
	var queue []*Type
	for _, root := range roots {
		root.walk(seen, func(t *Type) {
			for _, part := range t.Parts() {
				users[part] = append(users[part], t)
			}
			if t.Loose {
				queue = append(queue, t)
			}
		})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			if !user.Loose {
				user.Loose, queue = true, append(queue, user)
			}
		}
	}
}
