package spec

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/format"
)

const goTypeKeyword = "x-go-type"

// A GoType is a Go type that the spec names.
type GoType struct {
	doc.Pos
	Prefix  string // such as [] or map[string]
	Package string // the import path; empty for a predeclared type
	Name    string
}

// readGoType takes x-go-type out of a schema, so that it is not published.
func (l *loader) readGoType(s *Schema) {
	for _, m := range s.Members {
		if m.Key != goTypeKeyword && strings.HasPrefix(m.Key, "x-go") && doc.Suggest(m.Key, []string{goTypeKeyword}) != "" {
			l.Errorf(m.Pos, "unknown keyword %q; did you mean %q?", m.Key, goTypeKeyword)
		}
	}
	if name := s.Get(goTypeKeyword); name != nil {
		s.GoType = l.parseGoType(name)
		s.Members = s.Without(goTypeKeyword).Members
	}
}

func (l *loader) readFormatTypes() {
	l.spec.FormatTypes = map[string]*GoType{}
	var known []string
	for _, f := range format.All {
		known = append(known, f.Name)
	}
	for _, m := range l.spec.Node.Get("server").Get("goTypes").Entries() {
		if m.Value.Is(doc.String) {
			l.spec.FormatTypes[m.Key] = l.parseGoType(m.Value)
		}
		used := func(s *Schema) bool { return s.Get("format").Str() == m.Key }
		if hint := doc.Suggest(m.Key, known); hint != "" && !slices.Contains(known, m.Key) && !slices.ContainsFunc(l.schemas, used) {
			l.Errorf(m.Pos, "no schema has the format %q%s", m.Key, hint)
		}
	}
}

// parseGoType returns nil if n names no type.
func (l *loader) parseGoType(n *doc.Node) *GoType {
	name := n.Str()
	for strings.HasPrefix(name, "[]") || strings.HasPrefix(name, "map[string]") {
		_, name, _ = strings.Cut(name, "]")
	}
	t := &GoType{Pos: n.Pos, Prefix: strings.TrimSuffix(n.Str(), name), Name: name}
	_, ok := types.Universe.Lookup(name).(*types.TypeName)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		t.Package, t.Name = name[:dot], name[dot+1:]
		ok = module.CheckImportPath(t.Package) == nil && token.IsIdentifier(t.Name) && token.IsExported(t.Name)
	}
	switch {
	case strings.HasPrefix(name, "*"):
		l.Errorf(n.Pos, "leave out the *; a field is a pointer where its value may be absent or null")
	case !ok || name == "error" || name == "comparable":
		l.Errorf(n.Pos, "%.100s is not a Go type with its whole import path, such as net/netip.Addr, time.Time or int32", n.JSON())
	default:
		l.spec.GoTypes = append(l.spec.GoTypes, t)
		return t
	}
	return nil
}

// Format returns the schema's format if values are checked against it, and otherwise "".
func (s *Schema) Format() string {
	switch name := s.Get("format").Str(); {
	case (format.Named(name) != nil || name == "regex") && s.Allows("string"),
		(name == "int32" || name == "int64") && s.Allows("integer"):
		return name
	}
	return ""
}
