// Package spec loads and checks a spec file, and gives the schemas and descriptors that it publishes.
package spec

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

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

// Load reads a spec. file names it in messages. The error lists every finding,
// one a line; without an error, warnings does.
func Load(file string, data []byte) (s *Spec, warnings string, err error) {
	l := &loader{
		Report:   &doc.Report{File: file},
		spec:     new(Spec),
		places:   map[place]*Schema{},
		types:    map[string]*Schema{},
		patterns: map[string]string{},
	}
	if root := doc.Parse(data, l.Report); root != nil {
		if doc.Bind(unwrap(root), l.spec, l.Report); l.spec.Node != nil {
			l.load()
		}
	}
	if l.Failed() {
		return nil, "", errors.New(strings.TrimSuffix(l.String(), "\n"))
	}
	return l.spec, l.String(), nil
}

// unwrap strips what a captured tools/list reply has around its tools.
func unwrap(root *doc.Node) *doc.Node {
	if result := root.Get("result"); result.Is(doc.Object) && root.Get("tools") == nil {
		root = result
	}
	if root.Kind == doc.Array {
		return doc.Map().Set("tools", root)
	}
	return root.Without("$schema", "nextCursor", "_meta", "ttlMs", "cacheScope", "resultType")
}

func (l *loader) load() {
	s := l.spec
	s.Server.Name = cmp.Or(s.Server.Name, "server")
	s.Server.Version = cmp.Or(s.Server.Version, "0.0.0")
	s.Resources, s.ResourceTemplates = append(s.Resources, s.ResourceTemplates...), nil
	if !l.Failed() && !slices.ContainsFunc([]string{"tools", "resources", "resourceTemplates", "prompts"}, func(key string) bool { return s.Node.Get(key) != nil }) {
		l.Errorf(s.Node.Pos, "the spec has no tools, resources or prompts")
	}
	l.dropRepeatedTools()
	l.readErrors()
	l.readTypes()
	for _, t := range s.Tools {
		l.readOperation(&t.Operation, nil)
		if t.OutputText.Node != nil {
			t.Output = l.readSchema(t.OutputText.Node, t.Name+".result")
		}
	}
	for _, r := range s.Resources {
		l.readOperation(&r.Operation, l.templateArguments(r))
	}
	for _, p := range s.Prompts {
		l.readOperation(&p.Operation, l.promptArguments(p))
	}
	l.link()
	for _, op := range s.Operations() {
		op.Input.Target().input = true
	}
	for _, schema := range l.schemas {
		schema.JSONTypes() // remembers its answer, so that from here on schemas are only read
	}
	l.checkSchemas()
	l.checkTools()
	l.checkRoutes()
	l.checkLookups()
	l.checkSamples()
	if !l.Failed() {
		s.publish()
	}
}

func inParallel[T any](items []T, f func(int, T)) {
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(items); i += workers {
				f(i, items[i])
			}
		})
	}
	wg.Wait()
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
		if e.Code = m.Key; e.Code == "" {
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
		l.types[pointerEscaper.Replace(m.Key)] = s
		l.spec.Types = append(l.spec.Types, s)
	}
}

// readOperation takes the arguments from inputSchema, or else from implied, which may be nil.
func (l *loader) readOperation(op *Operation, implied *doc.Node) {
	if op.Node.Get("name").Is(doc.String) && op.Name == "" {
		l.Errorf(op.At("name"), "name is empty")
	}
	input := cmp.Or(op.InputText.Node, implied, objectSchema(op.Node.Pos))
	op.Input = l.readSchema(input, op.Name+".arguments")
	op.Input.input = true
	for _, m := range op.Node.Get("forms").Entries() {
		op.Forms = append(op.Forms, l.readSchema(m.Value, m.Key))
	}
	op.Timeout = l.readTimeout(op)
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
		l.Flawf(op.At("timeout"), "timeout must be a length of time with a unit, such as 90s or 5m, or none")
		return DefaultTimeout
	}
	return timeout
}
