package diff

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// A Source is one side of a comparison.
type Source struct {
	file    string
	spec    *spec.Spec
	written map[doc.Pos]*doc.Node // the objects of a flawed JSON file, before the loader mended them
}

// Load reads a spec, a schema.json or a server's tools/list. file names it in messages.
func Load(file string, data []byte) (*Source, error) {
	s, warnings, err := spec.Load(file, data)
	if err != nil {
		return nil, err
	}
	source := &Source{file: file, spec: s, written: map[doc.Pos]*doc.Node{}}
	if warnings != "" {
		var report doc.Report
		if root := doc.Parse(data, &report); report.Captured {
			source.remember(root)
		}
	}
	for _, op := range s.Operations() {
		delete(source.written, op.Node.Pos) // a schema that an operation only implies has the operation's position
	}
	return source, nil
}

func (s *Source) isGenerated() bool { return s.spec.Node.Get(spec.GeneratedKey).IsTrue() }

// mended returns the source as the generator would serve it: without the keywords that it cannot use.
func (s *Source) mended() *Source { return &Source{file: s.file, spec: s.spec} }

func (s *Source) remember(n *doc.Node) {
	s.written[n.Pos] = n
	for _, item := range n.Items {
		s.remember(item)
	}
	for _, m := range n.Members {
		s.remember(m.Value)
	}
}

// respelled lists the keywords that the loader replaces with their modern equivalents.
var respelled = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "items", "additionalItems"}

// unusable returns the keywords that the loader dropped from a schema, such as a $ref to another file.
// The server that published them may well enforce them.
func (s *Source) unusable(schema *spec.Schema) []doc.Member {
	if schema.Ref != nil {
		return nil // what it lost, its draft ignores
	}
	return filter(s.written[schema.Pos].Entries(), func(m doc.Member) bool {
		return !schema.Has(m.Key) && !m.Value.Is(doc.Null) && !slices.Contains(respelled, m.Key)
	})
}
