package plan

import (
	"github.com/h2c/h2c/gen/internal/spec"
)

// A Kind is the shape of a Go type.
type Kind int

const (
	Raw Kind = iota // json.RawMessage
	RawObject
	String
	Int
	Float
	Bool
	Null
	Enum
	List
	Map
	Nullable
	Struct
	Union
)

// A Type is the Go type of a schema, with the checks that its codec makes.
// It never refuses a value that the schema allows.
type Type struct {
	Kind   Kind
	Name   string // if it is declared
	Doc    string
	Elem   *Type // of a List, Map or Nullable
	Checks []Check

	Values []Value // of an Enum

	Fields  []*Field // of a Struct
	Extra   *Field   // its undeclared members; may be nil
	Closing Closing

	Variants  []*Variant // of a Union
	Exclusive bool       // oneOf rather than anyOf
	Tag       string     // the discriminator, if Tagged
	Tagged    bool

	loose    bool // it accepts some values that the schema refuses
	building bool
	hint     hint
}

// A Check is a call of the function in package wire that enforces one keyword.
type Check struct {
	Func string
	Args []any // string, bool, int64 or float64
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
	Name, Key string
	Doc       string
	Type      *Type
	Presence  Presence
	Default   string // JSON
	Constant  any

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
	case Enum:
		for _, v := range t.Values {
			if v.Text == "" {
				return false
			}
		}
		return true
	}
	for _, c := range t.Checks {
		if c.refusesZero() {
			return true
		}
	}
	return false
}

func (c Check) refusesZero() bool {
	sign := func(arg any) float64 {
		if n, ok := arg.(int64); ok {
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
		for _, arg := range c.Args {
			if sign(arg) == 0 {
				return false
			}
		}
		return true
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

// find reports whether t or anything that it is made of matches. It visits each type in seen at most once.
func (t *Type) find(seen map[*Type]bool, match func(*Type) bool) bool {
	if seen[t] {
		return false
	}
	if seen[t] = true; match(t) {
		return true
	}
	for _, part := range t.Parts() {
		if part.find(seen, match) {
			return true
		}
	}
	return false
}

// Loose reports whether the codec leaves some keyword of the schema to package schemacheck.
func (t *Type) Loose() bool {
	return t.find(map[*Type]bool{}, func(t *Type) bool { return t.loose })
}
