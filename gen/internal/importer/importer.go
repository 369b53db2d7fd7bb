// Package importer writes a spec for a person to own, from a server's listing or an API's description.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/diff"
	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// A File is a spec's text, which is known to load.
type File struct {
	YAML []byte
	Spec *spec.Spec
}

// ErrTooLarge means that the spec would be more than the generator takes.
var ErrTooLarge = fmt.Errorf("the spec would be larger than %d MB, and cost a model millions of tokens", doc.MaxSize>>20)

// FromDraft writes a spec that was made for the purpose. name is the file's, for messages.
func FromDraft(name string, draft *doc.Node) (File, error) {
	if len(draft.JSON()) > 4*doc.MaxSize { // beyond what naming its shapes could save
		return File{}, ErrTooLarge
	}
	return write(name, withNamedShapes(draft, false)) // two operations' arguments are the same only by chance
}

// FromListing writes a spec that publishes what a server does, mistakes included.
func FromListing(name string, listed *doc.Node) (File, error) {
	original, err := diff.Load("the server", listed.JSON())
	if err != nil {
		return File{}, err
	}
	var failure error
	for _, candidate := range []*doc.Node{withNamedShapes(listed, true), listed.Clone()} {
		file, err := write(name, candidate)
		if err != nil {
			candidate.Get("server").Set("lenient", doc.True())
			file, err = write(name, candidate)
		}
		if err == nil {
			err = sameAs(original, name, file)
		}
		if err == nil {
			return file, nil
		}
		failure = err
	}
	return File{}, failure
}

func sameAs(original *diff.Source, name string, file File) error {
	written, err := diff.Load(name, file.YAML)
	if err != nil {
		return err
	}
	if findings := diff.Compare(original, written); len(findings) > 0 {
		return errors.New("the spec would differ from the server:\n" + findings.Text())
	}
	return nil
}

func write(name string, root *doc.Node) (file File, err error) {
	putInReadingOrder(root)
	file.YAML, err = encode(root)
	if err != nil {
		return file, err
	}
	if len(file.YAML) > doc.MaxSize {
		return file, ErrTooLarge
	}
	file.Spec, _, err = spec.Load(name, file.YAML)
	return file, err
}

var (
	specOrder      = []string{"server", "types", "tools", "resources", "prompts"}
	operationOrder = []string{
		"name", "title", "uri", "uriTemplate", "mimeType", "description", "deprecated", "annotations", "api",
		"arguments", "inputSchema", "outputSchema", "*",
	}
	argumentOrder = []string{"name", "title", "required", "description", "*"}
	schemaOrder   = []string{
		"$schema", "$id", "$ref", "type", "format", "const", "enum", "*", "default", "title", "description",
		"properties", "required", "patternProperties", "additionalProperties", "prefixItems", "items", "allOf", "anyOf", "oneOf", "$defs", "definitions",
	}
)

func putInReadingOrder(root *doc.Node) {
	root.Order(specOrder)
	for _, op := range slices.Concat(root.Get("tools").Elements(), root.Get("resources").Elements(), root.Get("prompts").Elements()) {
		op.Members = slices.DeleteFunc(op.Members, func(m doc.Member) bool { return m.Value.Is(doc.Null) })
		op.Order(operationOrder)
		for _, argument := range op.Get("arguments").Elements() {
			argument.Order(argumentOrder)
		}
	}
	for _, r := range rootsOf(root) {
		orderSchema(r.schema)
	}
	slices.SortFunc(root.Get("types").Entries(), func(a, b doc.Member) int { return cmp.Compare(a.Key, b.Key) })
}

func orderSchema(schema *doc.Node) {
	spec.Walk(schema, func(n *doc.Node) { n.Order(schemaOrder) })
}

// A root is a schema that is inside no other.
type root struct {
	schema *doc.Node
	name   string // of its type or its tool, in the style of a type's
	side   string // Input or Output; empty for a type
}

func rootsOf(s *doc.Node) (roots []root) {
	for _, m := range s.Get("types").Entries() {
		roots = append(roots, root{m.Value, m.Key, ""})
	}
	for _, tool := range s.Get("tools").Elements() {
		for _, side := range []string{"Input", "Output"} {
			if schema := tool.Get(strings.ToLower(side) + "Schema"); schema != nil {
				roots = append(roots, root{schema, spec.TypeName(tool.Get("name").Str()), side})
			}
		}
	}
	return roots
}
