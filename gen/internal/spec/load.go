// Package spec loads and checks a spec file, and gives the schemas and descriptors that it publishes.
package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-openapi/jsonpointer"

	"github.com/h2c/h2c/gen/internal/doc"
)

// DefaultTimeout is how long a handler may run unless the spec says otherwise.
const DefaultTimeout = 30 * time.Second

type loader struct {
	*doc.Report
	spec      *Spec
	schemas   []*Schema // every one, at any depth
	places    map[place]*Schema
	types     map[string]*Schema // by name, escaped as in a JSON pointer
	typeNames []string
	patterns  map[string]string // what is wrong with each
	samples   []sample
}

// Load reads a spec that includes no other. file names it in messages. The error is a
// [doc.Findings] with the warnings too.
func Load(file string, data []byte) (s *Spec, warnings doc.Findings, err error) {
	return load(file, data, func(string) ([]byte, error) { return nil, errors.New("only a spec in a file can include others") })
}

// Open is like [Load] for the spec at a path. It gets that file from read, such as [ReadFile], and then
// each included one, by its path joined to the directory of the file that names it.
func Open(path string, read func(path string) ([]byte, error)) (s *Spec, warnings doc.Findings, err error) {
	data, err := read(path)
	if err != nil {
		return nil, nil, err
	}
	return load(path, data, read)
}

// ReadFile reads no more of a file than it takes to tell that it is too large for a spec.
func ReadFile(path string) ([]byte, error) { return doc.ReadFile(path, doc.MaxSize) }

func load(file string, data []byte, read func(string) ([]byte, error)) (*Spec, doc.Findings, error) {
	l := &loader{
		Report:   &doc.Report{File: file},
		places:   map[place]*Schema{},
		types:    map[string]*Schema{},
		patterns: map[string]string{},
	}
	root := doc.Parse(data, l.Report)
	if lenient := root.Get("server").Get("lenient"); lenient != nil {
		l.Lenient = lenient.AsBool() && lenient.IsTrue()
	}
	l.spec = l.bind(root)
	if l.spec != nil && l.include(read) {
		l.load()
	}
	if l.Failed() {
		return nil, nil, l.Err()
	}
	return l.spec, l.Findings(), nil
}

// bind returns what one file holds, or nil if that is no spec at all. root may be nil.
func (l *loader) bind(root *doc.Node) *Spec {
	if root == nil {
		return nil
	}
	s := new(Spec)
	doc.Bind(unwrap(root), s, l.Report)
	if s.Node == nil {
		return nil
	}
	s.Resources, s.ResourceTemplates = append(s.Resources, s.ResourceTemplates...), nil
	return s
}

// unwrap strips what a captured tools/list reply has around its tools.
func unwrap(root *doc.Node) *doc.Node {
	if result := root.Get("result"); result.Is(doc.Object) && root.Get("tools") == nil {
		root = result
	}
	if root.Kind == doc.Array {
		return (&doc.Node{Pos: root.Pos, Kind: doc.Object}).Set("tools", root)
	}
	return root.Without("$schema", "nextCursor", "_meta", "ttlMs", "cacheScope", "resultType")
}

func (l *loader) load() {
	s := l.spec
	s.Server.Name = cmp.Or(s.Server.Name, "server")
	s.Server.Version = cmp.Or(s.Server.Version, "0.0.0")
	hasKey := func(key string) bool { return s.Node.Get(key) != nil }
	if !l.Failed() && len(s.Operations()) == 0 && !slices.ContainsFunc([]string{"tools", "resources", "resourceTemplates", "prompts"}, hasKey) {
		l.Errorf(s.Node.Pos, "the spec has no tools, resources or prompts")
	}
	l.dropRepeatedTools()
	l.readErrors()
	l.readTypes()
	for _, t := range s.Tools {
		l.readOperation(&t.Operation, "tool", nil)
		l.readScope(t)
		if t.OutputText.Node != nil {
			t.Output = l.readSchema(t.OutputText.Node, t.Name+".result")
		}
	}
	for _, r := range s.Resources {
		l.readOperation(&r.Operation, "resource", l.templateArguments(r))
	}
	for _, p := range s.Prompts {
		l.readOperation(&p.Operation, "prompt", l.promptArguments(p))
	}
	l.link()
	l.mergeInputs()
	l.keepPartsOpen()
	l.markInlinable()
	l.readFormatTypes()
	for _, op := range s.Operations() {
		op.Input.Target().input = true
	}
	for _, schema := range l.schemas {
		schema.JSONTypes() // remembers its answer, so that from here on schemas are only read
	}
	l.checkSchemas()
	l.checkTools()
	l.checkRoutes()
	l.checkAPI()
	l.checkLookups()
	l.checkSamples()
	if !l.Failed() {
		s.publish()
	}
}

// Operations returns the tools, then the resources, then the prompts.
func (s *Spec) Operations() (ops []*Operation) {
	for _, t := range s.Tools {
		ops = append(ops, &t.Operation)
	}
	for _, r := range s.Resources {
		ops = append(ops, &r.Operation)
	}
	for _, p := range s.Prompts {
		ops = append(ops, &p.Operation)
	}
	return ops
}

func (l *loader) readErrors() {
	for _, m := range l.spec.Node.Get("errors").Entries() {
		e := l.spec.ErrorsByCode[m.Key]
		if e == nil {
			continue
		}
		e.Code = m.Key
		if e.Code == "" {
			l.Errorf(m.Pos, "the error's code is empty")
		}
		if status := e.Node.Get("status"); status.Is(doc.Number) && (e.Status < 400 || e.Status > 599) {
			l.Errorf(status.Pos, "status must be from 400 to 599")
		}
		l.spec.Errors = append(l.spec.Errors, e)
	}
}

func (l *loader) readTypes() {
	entries := l.spec.Node.Get("types").Entries()
	for _, m := range entries {
		l.typeNames = append(l.typeNames, m.Key)
	}
	for _, m := range entries {
		s := l.readSchema(m.Value, m.Key)
		s.named = true
		l.types[jsonpointer.Escape(m.Key)] = s
		l.spec.Types = append(l.spec.Types, s)
	}
}

// readOperation takes the arguments from inputSchema, or else from implied, which may be nil.
func (l *loader) readOperation(op *Operation, kind string, implied *doc.Node) {
	if op.Node.Get("name").Is(doc.String) && op.Name == "" {
		l.Errorf(op.At("name"), "name is empty")
	}
	input := cmp.Or(op.InputText.Node, implied, objectSchema(op.Node.Pos))
	op.Input = l.readSchema(input, op.Name+".arguments")
	op.Input.input = true
	for _, m := range op.Node.Get("forms").Entries() {
		op.Forms = append(op.Forms, l.readSchema(m.Value, m.Key))
	}
	op.Kind, op.captured = kind, l.CapturedAt(op.Node.Pos)
	op.Timeout = l.readTimeout(op)
	op.Deprecated = l.readDeprecation(op)
}

// Deprecation is what is said of something deprecated, unless the spec has better advice.
const Deprecation = "It may be removed in a later version."

func (l *loader) readDeprecation(op *Operation) string {
	switch n := op.DeprecatedText.Node; {
	case n == nil:
	case n.AsBool():
		if n.IsTrue() {
			return Deprecation
		}
	case strings.TrimSpace(n.Str()) != "":
		return n.Text
	default:
		l.Errorf(n.Pos, "deprecated must be true, or text that says what to use instead")
	}
	return ""
}

// readScope gives a tool the scope that it or its route names.
func (l *loader) readScope(t *Tool) {
	if t.HTTP == nil {
		return
	}
	if t.Scope != "" && t.HTTP.Scope != "" && t.Scope != t.HTTP.Scope {
		l.Errorf(t.HTTP.At("scope"), "the tool already has the scope %q; give it once", t.Scope)
	}
	t.Scope = cmp.Or(t.Scope, t.HTTP.Scope)
}

func objectSchema(at doc.Pos) *doc.Node {
	schema := doc.Map().Set("type", doc.Str("object")).Set("properties", doc.Map())
	schema.Pos = at
	return schema
}

func (l *loader) readTimeout(op *Operation) time.Duration {
	if op.TimeoutText == "none" {
		return 0
	}
	timeout, err := time.ParseDuration(cmp.Or(op.TimeoutText, DefaultTimeout.String()))
	if err != nil || timeout <= 0 {
		l.Errorf(op.At("timeout"), "timeout must be a length of time with a unit, such as 90s or 5m, or none")
		return DefaultTimeout
	}
	return timeout
}
