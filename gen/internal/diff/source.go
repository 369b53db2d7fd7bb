package diff

import (
	"path/filepath"
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// A Source is one side of a comparison.
type Source struct {
	file    string
	spec    *spec.Spec
	written map[doc.Pos]*doc.Node // the objects of a flawed JSON or lenient file, before the loader mended them
}

// Load reads a spec, a schema.json or a server's tools/list that includes no other file. file names it in messages.
func Load(file string, data []byte) (*Source, error) {
	s, warnings, err := spec.Load(file, data)
	return newSource(file, s, warnings, map[string][]byte{"": data}), err
}

// Open is like [Load] for the spec at a path. It gets that file and the included ones from read.
func Open(path string, read func(path string) ([]byte, error)) (*Source, error) {
	files := map[string][]byte{} // by their name in a position
	s, warnings, err := spec.Open(path, func(name string) ([]byte, error) {
		data, err := read(name)
		if name == path {
			name = ""
		}
		files[filepath.ToSlash(name)] = data
		return data, err
	})
	return newSource(filepath.ToSlash(path), s, warnings, files), err
}

func newSource(file string, s *spec.Spec, warnings doc.Findings, files map[string][]byte) *Source {
	if s == nil {
		return nil
	}
	source := &Source{file: file, spec: s, written: map[doc.Pos]*doc.Node{}}
	if len(warnings) == 0 {
		return source
	}
	for name, data := range files {
		report := doc.Report{Lenient: s.Server.Lenient}
		if root := doc.ParseIncluded(name, data, &report); report.CapturedAt(root.Pos) {
			source.remember(root)
		}
	}
	for _, op := range s.Operations() {
		delete(source.written, op.Node.Pos) // a schema that an operation only implies has the operation's position
	}
	return source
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

// respelled lists the keywords that the loader replaces with their modern equivalents, or takes for itself.
var respelled = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "items", "additionalItems", "x-go-type"}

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
