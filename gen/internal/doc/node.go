// Package doc reads YAML or JSON into a JSON tree that remembers where each value was written.
package doc

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/h2c/h2c/gen/wire"
)

// A Kind is a JSON type, spelled as in JSON Schema.
type Kind string

const (
	Null   Kind = "null"
	Bool   Kind = "boolean"
	Number Kind = "number"
	String Kind = "string"
	Array  Kind = "array"
	Object Kind = "object"

	encoded Kind = "encoded" // see Raw
)

// A Pos is a place in a spec.
type Pos struct {
	File         string // of an included file; empty in the spec's own
	Line, Column int    // both from 1
}

// In returns p as users see it: in file unless it names another, and at the start if it has no line.
func (p Pos) In(file string) Pos { return Pos{cmp.Or(p.File, file), max(p.Line, 1), max(p.Column, 1)} }

// A Node is a JSON value. Its accessors treat a nil Node as empty.
type Node struct {
	Pos
	Kind    Kind
	Text    string // a string's value; another scalar's JSON
	Plain   string // a YAML scalar as it was typed, if it had no quotes
	Items   []*Node
	Members []Member
}

// A Member is one entry of an object. Pos is its key's.
type Member struct {
	Pos
	Key   string
	Value *Node
}

// Str returns a string.
func Str(s string) *Node { return &Node{Kind: String, Text: s} }

// Int returns a number.
func Int(n int) *Node { return &Node{Kind: Number, Text: strconv.Itoa(n)} }

// True returns true.
func True() *Node { return &Node{Kind: Bool, Text: "true"} }

// List returns an array.
func List(items ...*Node) *Node { return &Node{Kind: Array, Items: items} }

// Map returns an empty object, to be filled with [Node.Set].
func Map() *Node { return &Node{Kind: Object} }

// Raw returns a node that can only be written out, as the given JSON.
func Raw(json []byte) *Node { return &Node{Kind: encoded, Text: string(json)} }

// Is reports whether n exists and is of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsTrue reports whether n is true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Text == "true" }

// Str returns the value of a string, and "" for anything else.
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// Elements returns the items of an array.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Entries returns the members of an object.
func (n *Node) Entries() []Member {
	if n == nil {
		return nil
	}
	return n.Members
}

// Get returns a member's value, or nil.
func (n *Node) Get(key string) *Node {
	for _, m := range n.Entries() {
		if m.Key == key {
			return m.Value
		}
	}
	return nil
}

// Set replaces or adds a member, and returns n. A nil value is left out.
func (n *Node) Set(key string, value *Node) *Node {
	if value == nil {
		return n
	}
	if i := slices.IndexFunc(n.Members, func(m Member) bool { return m.Key == key }); i >= 0 {
		n.Members[i].Value = value
		return n
	}
	return n.Add(key, value)
}

// Add adds a member whose key is known to be new, and returns n.
func (n *Node) Add(key string, value *Node) *Node {
	n.Members = append(n.Members, Member{value.Pos, key, value})
	return n
}

// Without returns a shallow copy of an object that lacks the keys.
func (n *Node) Without(keys ...string) *Node {
	rest := *n
	rest.Members = slices.DeleteFunc(slices.Clone(n.Members), func(m Member) bool { return slices.Contains(keys, m.Key) })
	return &rest
}

// AsString turns an unquoted scalar such as 1.0 into the string that was typed.
// It reports whether n is now a string.
func (n *Node) AsString() bool {
	if n.Plain != "" {
		n.Kind, n.Text = String, n.Plain
	}
	return n.Kind == String
}

// AsBool turns an unquoted yes, no, on or off into a boolean. It reports whether n is now one.
func (n *Node) AsBool() bool {
	switch n.Plain {
	case "yes", "Yes", "YES", "on", "On", "ON":
		n.Kind, n.Text = Bool, "true"
	case "no", "No", "NO", "off", "Off", "OFF":
		n.Kind, n.Text = Bool, "false"
	}
	return n.Kind == Bool
}

// JSON returns n on one line.
func (n *Node) JSON() []byte { return n.appendJSON(nil) }

// MarshalJSON implements json.Marshaler.
func (n *Node) MarshalJSON() ([]byte, error) { return n.JSON(), nil }

func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind {
	case String:
		return wire.AppendString(b, n.Text)
	case Array:
		b = append(b, '[')
		for i, item := range n.Items {
			if i > 0 {
				b = append(b, ',')
			}
			b = item.appendJSON(b)
		}
		return append(b, ']')
	case Object:
		b = append(b, '{')
		for i, m := range n.Members {
			if i > 0 {
				b = append(b, ',')
			}
			b = m.Value.appendJSON(append(wire.AppendString(b, m.Key), ':'))
		}
		return append(b, '}')
	default:
		return append(b, n.Text...)
	}
}
