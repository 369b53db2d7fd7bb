package importer

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/h2c/h2c/gen/internal/doc"
)

const header = "# yaml-language-server: $schema=spec.schema.json\n# After an edit, run `go generate ./...`.\n"

const (
	indent    = 2
	lineWidth = 120
)

// encode returns a spec as YAML, with an empty line after each section, type and operation.
func encode(root *doc.Node) ([]byte, error) {
	var blocks [][]byte
	for _, section := range root.Members {
		parts, heading, column := split(section), section.Key+":\n", indent
		if parts == nil {
			parts, heading, column = []*doc.Node{doc.Map().Set(section.Key, section.Value)}, "", 0
		}
		for _, part := range parts {
			block, err := marshal(part, column)
			if err != nil {
				return nil, err
			}
			blocks, heading = append(blocks, append([]byte(heading), block...)), ""
		}
	}
	return append([]byte(header), bytes.Join(blocks, []byte("\n"))...), nil
}

// split returns a section's types or operations, each in a mapping or a list of its own.
func split(section doc.Member) (parts []*doc.Node) {
	if section.Key == "server" {
		return nil
	}
	for _, m := range section.Value.Members {
		parts = append(parts, doc.Map().Set(m.Key, m.Value))
	}
	for _, item := range section.Value.Items {
		parts = append(parts, doc.List(item))
	}
	return parts
}

// marshal writes a mapping or a list that starts at a column. It and its entries take a line for each of theirs.
func marshal(n *doc.Node, column int) ([]byte, error) {
	top := styled(n, column, column)
	top.Style = 0
	if last := top.Content[len(top.Content)-1]; last.Kind == yaml.MappingNode && (n.Is(doc.Array) || column == 0) {
		last.Style = 0
	}
	var plain, indented bytes.Buffer
	encoder := yaml.NewEncoder(&plain)
	encoder.SetIndent(indent)
	if err := encoder.Encode(top); err != nil {
		return nil, err
	}
	for line := range bytes.Lines(plain.Bytes()) {
		if len(line) > 1 {
			indented.WriteString(strings.Repeat(" ", column))
		}
		indented.Write(disguised.ReplaceAllFunc(line, undisguise))
	}
	return indented.Bytes(), nil
}

// styled converts a value that would start at a column, in a block that is indented so far.
// A collection goes on one line if it fits and has no properties.
func styled(n *doc.Node, column, margin int) *yaml.Node {
	out := &yaml.Node{Kind: yaml.MappingNode}
	switch n.Kind {
	case doc.String:
		return text(n.Text)
	case doc.Array:
		out.Kind = yaml.SequenceNode
	case doc.Object:
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	}
	for _, item := range n.Items {
		out.Content = append(out.Content, styled(item, margin+indent, margin+indent))
	}
	for _, m := range n.Members {
		value := styled(m.Value, margin+len(m.Key)+len(": "), margin+indent)
		if m.Key == "properties" && len(value.Content) > 0 {
			value.Style = 0
		}
		out.Content = append(out.Content, text(m.Key), value)
	}
	if room(out, lineWidth-column) >= 0 || len(out.Content) == 0 {
		out.Style = yaml.FlowStyle
	}
	return out
}

// room returns what is left of a line after a collection, or less than 0 if it needs several.
func room(n *yaml.Node, width int) int {
	for _, child := range n.Content {
		switch {
		case width < 0, child.Kind != yaml.ScalarNode && child.Style != yaml.FlowStyle, strings.Contains(child.Value, "\n"):
			return -1
		case child.Kind == yaml.ScalarNode:
			width -= len(child.Value) + len(", ")
		default:
			width = room(child, width-len("{}"))
		}
	}
	return width
}

// oldBooleans are text in YAML 1.2, and booleans to many programs.
var oldBooleans = []string{"yes", "no", "on", "off"}

func text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: escapable.ReplaceAllStringFunc(s, disguise)}
	unusual := strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) })
	// A block of text loses the space at its start, and would take in the empty line after it.
	awkward := strings.Contains(s, "\n") && (strings.TrimLeft(s, " \n") != s || strings.HasSuffix(s, "\n\n"))
	if unusual || awkward || s == "<<" || slices.Contains(oldBooleans, strings.ToLower(s)) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// yaml.v3 escapes emoji, which puts all of their text in quotes on one line. So they pass through it as a marker and a number.
const marker = "\uE000"

var (
	escapable = regexp.MustCompile(`[\x{1F000}-\x{1FAFF}` + marker + `]`)
	disguised = regexp.MustCompile(marker + `[[:xdigit:]]{5}`)
)

func disguise(character string) string { return fmt.Sprintf("%s%05x", marker, []rune(character)[0]) }

func undisguise(text []byte) []byte {
	code, _ := strconv.ParseInt(string(text[len(marker):]), 16, 32) // five hex digits
	return []byte(string(rune(code)))
}
