package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/h2c/h2c/gen/internal/unique"
	"github.com/h2c/h2c/gen/wire"
)

func parseYAML(start Pos, data []byte, r *Report) *Node {
	y := &yamlReader{file: start.File, report: r, sizes: map[*yaml.Node]extent{}}
	roots, err := documents(data)
	switch {
	case err != nil:
		reportSyntax(start.File, data, err, r)
	case len(roots) == 0:
		r.Errorf(start, "the file is empty")
	case len(roots) > 1:
		r.Errorf(y.position(roots[1]), "a second YAML document starts here; a spec is one document")
	default:
		if e, ok := y.measure(roots[0], 0); ok {
			r.size += e.bytes
			return y.value(roots[0])
		}
	}
	return nil
}

// documents leaves out empty ones, such as after a closing ---.
func documents(data []byte) (roots []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}

type yamlReader struct {
	file   string
	report *Report
	sizes  map[*yaml.Node]extent // of anchored nodes
}

func (y *yamlReader) position(n *yaml.Node) Pos { return Pos{y.file, n.Line, n.Column} }

// An extent is how large and deep a node is with its aliases expanded.
type extent struct{ bytes, depth int }

// measure checks the limits without expanding anything. n is inside depth collections.
func (y *yamlReader) measure(n *yaml.Node, depth int) (e extent, ok bool) {
	e = extent{bytes: len(n.Value) + 2} // a separator or brackets
	if n.Kind == yaml.AliasNode {
		e, ok = y.sizes[n.Alias]
		if !ok {
			y.report.Errorf(y.position(n), "the alias *%s is inside its own anchor; use $ref for a recursive schema", n.Value)
			return e, false
		}
	}
	for _, child := range n.Content {
		c, ok := y.measure(child, depth+1)
		if !ok {
			return e, false
		}
		e = extent{e.bytes + c.bytes, max(e.depth, c.depth+1)}
		if e.bytes > y.report.room() {
			y.report.Errorf(y.position(child), "with its aliases expanded, %s", y.report.tooLarge())
			return e, false
		}
	}
	if depth+e.depth > wire.MaxDepth {
		y.report.Errorf(y.position(n), "nested more than %d deep", wire.MaxDepth)
		return e, false
	}
	if n.Anchor != "" {
		y.sizes[n] = e
	}
	return e, true
}

func (y *yamlReader) value(n *yaml.Node) *Node {
	switch n.Kind {
	case yaml.AliasNode:
		return y.value(n.Alias)
	case yaml.MappingNode:
		return y.mapping(n)
	case yaml.SequenceNode:
		list := &Node{Pos: y.position(n), Kind: Array, Items: make([]*Node, len(n.Content))}
		for i, item := range n.Content {
			list.Items[i] = y.value(item)
		}
		return list
	default:
		return y.scalar(n)
	}
}

func (y *yamlReader) scalar(n *yaml.Node) *Node {
	s := &Node{Pos: y.position(n), Kind: String, Text: n.Value}
	if n.Style == 0 {
		s.Plain = n.Value
	}
	switch tag := n.ShortTag(); tag {
	case "!!str", "!!timestamp", "!!merge":
	case "!!null":
		s.Kind, s.Text = Null, "null"
	case "!!bool", "!!int", "!!float":
		var value any
		if err := n.Decode(&value); err != nil {
			y.report.Errorf(s.Pos, "%q is not a %s", n.Value, tag)
		} else if text, err := json.Marshal(value); err == nil { // .inf and .nan stay text
			s.Kind, s.Text = Number, string(text)
		}
		if tag == "!!bool" {
			s.Kind = Bool
		} else if s.Kind == Number && json.Valid([]byte(n.Value)) {
			s.Text = n.Value // keeps digits that a float64 would lose
		}
	default:
		y.report.Errorf(s.Pos, "the YAML tag %q has no meaning in a spec; quote text that starts with !", tag)
	}
	return s
}

func (y *yamlReader) mapping(n *yaml.Node) *Node {
	var merged []Member
	own := make([]Member, 0, len(n.Content)/2)
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], y.value(pair[1])
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		switch {
		case key.Kind != yaml.ScalarNode:
			y.report.Errorf(y.position(key), "a key must be text; quote a value that starts with { or [")
		case key.ShortTag() == "!!merge":
			merged = append(merged, y.merge(value)...)
		default:
			own = append(own, Member{y.position(key), key.Value, value})
		}
	}
	return &Node{Pos: y.position(n), Kind: Object, Members: inherit(withoutDuplicates(own, y.report), merged)}
}

// merge returns the members that a << key brings in.
func (y *yamlReader) merge(value *Node) (members []Member) {
	sources := []*Node{value}
	if value.Kind == Array {
		sources = value.Items
	}
	for _, source := range sources {
		if source.Kind != Object {
			y.report.Errorf(source.Pos, "<< merges mappings only")
		}
		members = append(members, source.Members...)
	}
	return members
}

// inherit puts the merged members that nothing overrides ahead of a mapping's own.
func inherit(own, merged []Member) []Member {
	if len(merged) == 0 {
		return own
	}
	all := unique.By(slices.Concat(own, merged), func(m Member) string { return m.Key })
	return append(all[len(own):], own...)
}
