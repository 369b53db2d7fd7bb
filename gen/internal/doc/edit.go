package doc

import (
	"cmp"
	"slices"
)

// False returns false.
func False() *Node { return &Node{Kind: Bool, Text: "false"} }

// Text returns a string, or nil for an empty one, which [Node.Set] leaves out.
func Text(s string) *Node {
	if s == "" {
		return nil
	}
	return Str(s)
}

// Flag returns true, or nil for false, which [Node.Set] leaves out.
func Flag(set bool) *Node {
	if !set {
		return nil
	}
	return True()
}

// OrNil returns nil for an empty list or object, which [Node.Set] leaves out, and otherwise n.
func (n *Node) OrNil() *Node {
	if len(n.Elements())+len(n.Entries()) == 0 {
		return nil
	}
	return n
}

// Clone returns a copy of n that shares nothing with it.
func (n *Node) Clone() *Node {
	c := *n
	c.Items, c.Members = slices.Clone(n.Items), slices.Clone(n.Members)
	for i, item := range c.Items {
		c.Items[i] = item.Clone()
	}
	for i, m := range c.Members {
		c.Members[i].Value = m.Value.Clone()
	}
	return &c
}

// Only returns a shallow copy of an object that has no other keys. n may be nil.
func (n *Node) Only(keys ...string) *Node {
	kept := Map()
	kept.Members = slices.DeleteFunc(slices.Clone(n.Entries()), func(m Member) bool { return !slices.Contains(keys, m.Key) })
	return kept
}

// Order sorts an object's members by a list of keys, in which * stands for all others.
func (n *Node) Order(keys []string) {
	rank := func(m Member) int {
		if i := slices.Index(keys, m.Key); i >= 0 {
			return i
		}
		return slices.Index(keys, "*")
	}
	slices.SortStableFunc(n.Members, func(a, b Member) int { return cmp.Compare(rank(a), rank(b)) })
}
