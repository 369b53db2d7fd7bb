// Package plan decides the Go names and types of a spec. Package emit writes them out.
package plan

import (
	"cmp"
	"go/build"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/h2c/h2c/gen/internal/spec"
)

// A Plan is the Go side of a spec.
type Plan struct {
	Spec    *spec.Spec
	Types   []*Type // the declared ones
	Aliases []Alias
	Errors  []Error

	Tools, Resources, Prompts []*Operation
}

// An Alias is a type of the spec that needs no declaration of its own, such as a string with limits.
type Alias struct {
	Name, Doc string
	Type      *Type
}

// An Error is an error code's constant.
type Error struct {
	Name string
	*spec.ErrorCode
}

// A Shape is a handler's signature, apart from its arguments.
type Shape int

const (
	ReturnsContent Shape = iota
	ReturnsResult
	ReturnsBoth
	ReturnsStream
	ReturnsContents
	ReturnsMessages
	ReturnsCompletions
)

// A Method is one method of the Handlers interface.
type Method struct {
	Name    string
	File    string // where its stub goes, without .go
	Subject string // such as `the tool "search"`
	Doc     string
	Shape   Shape
	Args    *Type  // nil for a completer
	Result  *Type  // may be nil
	Example string // valid arguments as JSON, if the spec has any
}

// An Operation is a tool, a resource or a prompt. One of those three fields is set.
type Operation struct {
	Method
	Spec     *spec.Operation
	Tool     *spec.Tool
	Resource *spec.Resource
	Lookup   *spec.Lookup // of a resource or a prompt
	Prompt   *spec.Prompt

	Forms      []Form
	Completers []Completer
}

// A Form is a function that asks the user.
type Form struct {
	Func   string
	Schema *spec.Schema
	Type   *Type
}

// A Completer is the method that completes one argument.
type Completer struct {
	Method
	Argument string
}

// Operations returns the tools, then the resources, then the prompts.
func (p *Plan) Operations() []*Operation {
	return append(append(append([]*Operation(nil), p.Tools...), p.Resources...), p.Prompts...)
}

// Methods returns the methods of the Handlers interface.
func (p *Plan) Methods() (methods []*Method) {
	for _, op := range p.Operations() {
		methods = append(methods, &op.Method)
		for i := range op.Completers {
			methods = append(methods, &op.Completers[i].Method)
		}
	}
	return methods
}

type planner struct {
	builder
	*Plan
	methods, files scope
}

// New plans a spec's code.
func New(s *spec.Spec) *Plan {
	p := &planner{
		Plan: &Plan{Spec: s},
		builder: builder{
			closedInputs: s.Server.ClosedInputs,
			names:        newScope("Handlers", "NewServer", "Client", "NewClient"),
			reserved:     map[*spec.Schema]string{},
			built:        map[view]*Type{},
		},
		methods: newScope(),
		files:   newScope("handlers"),
	}
	for _, named := range s.Types {
		p.reserved[named] = p.names.claim(exported(named.Name))
	}
	for _, e := range s.Errors {
		p.Errors = append(p.Errors, Error{p.names.claim("Err" + camel(e.Code)), e})
	}
	for _, named := range s.Types {
		p.typeOf(named, hint{})
	}
	p.planOperations()
	p.settle()
	return p.Plan
}

func (p *planner) planOperations() {
	for _, t := range p.Spec.Tools {
		op := p.operation(&t.Operation, t.Name, "tool", toolShape(t))
		if op.Tool = t; t.Output != nil {
			op.Result = p.rootType(t.Output, op.Name, "Result", "What "+op.Name+" returns.")
		}
		if len(t.Examples) > 0 {
			op.Example = string(t.Examples[0].JSON())
		}
		p.Tools = append(p.Tools, op)
	}
	for _, r := range p.Spec.Resources {
		op := p.operation(&r.Operation, "read_"+r.Name, "resource", ReturnsContents)
		op.Resource = r
		p.Resources = append(p.Resources, p.lookup(op, &r.Lookup))
	}
	for _, prompt := range p.Spec.Prompts {
		op := p.operation(&prompt.Operation, prompt.Name, "prompt", ReturnsMessages)
		op.Prompt = prompt
		p.Prompts = append(p.Prompts, p.lookup(op, &prompt.Lookup))
	}
}

func toolShape(t *spec.Tool) Shape {
	switch {
	case t.Output == nil:
		return ReturnsContent
	case t.Streams():
		return ReturnsStream
	case t.OwnContent:
		return ReturnsBoth
	}
	return ReturnsResult
}

func (p *planner) method(name, subject string, shape Shape) Method {
	return Method{Name: p.methods.claim(exported(name)), File: p.files.claim(fileName(name)), Subject: subject, Shape: shape}
}

func (p *planner) operation(s *spec.Operation, name, kind string, shape Shape) *Operation {
	op := &Operation{Spec: s, Method: p.method(name, "the "+kind+" "+strconv.Quote(s.Name), shape)}
	op.Doc = s.Description
	op.Args = p.rootType(s.Input, op.Name, "Args", "The arguments of "+op.Name+".")
	for _, form := range s.Forms {
		name := op.Name + camel(form.Name)
		op.Forms = append(op.Forms, Form{p.names.claim("Ask" + name), form, p.rootType(form, name, "Form", "What the user answers.")})
	}
	return op
}

func (p *planner) lookup(op *Operation, l *spec.Lookup) *Operation {
	op.Lookup = l
	for _, argument := range l.Complete {
		subject := "completion of " + strconv.Quote(argument) + " in " + op.Subject
		op.Completers = append(op.Completers, Completer{p.method("complete_"+l.Name+"_"+argument, subject, ReturnsCompletions), argument})
	}
	return op
}

// rootType builds a whole schema, under the name that handlers expect even if it needs none.
func (p *planner) rootType(s *spec.Schema, owner, suffix, doc string) *Type {
	if s.Target().IsNamed() {
		return p.typeOf(s.Target(), hint{})
	}
	name := p.names.claim(owner + suffix)
	t := p.typeOf(s, hint{name: name, reserved: true, owner: owner, doc: doc})
	p.Aliases = append(p.Aliases, Alias{name, cmp.Or(s.Description(), doc), t})
	return t
}

// settle makes the decisions that need every type to be complete.
func (p *planner) settle() {
	for _, t := range p.all {
		if t.Kind == Union {
			settleUnion(t)
		}
	}
	for _, t := range p.all {
		if t.Kind == Union && undecidable(t) {
			*t = Type{Kind: Raw, loose: true}
		}
	}
	for _, t := range p.all {
		settleFields(t)
	}
	var aliases []Alias
	for _, named := range p.Spec.Types {
		aliases = append(aliases, Alias{p.reserved[named], named.Description(), p.typeOf(named, hint{})})
	}
	aliases, p.Aliases = append(aliases, p.Aliases...), nil
	seen, declared := map[*Type]bool{}, map[string]bool{}
	for _, a := range aliases {
		a.Type.find(seen, func(t *Type) bool {
			if t.Name != "" {
				p.Types, declared[t.Name] = append(p.Types, t), true
			}
			return false
		})
	}
	inside := map[*Type]bool{}
	for _, t := range p.Types {
		p.nameValues(t)
		boxCycles(t, inside)
	}
	p.Aliases = slices.DeleteFunc(aliases, func(a Alias) bool { return declared[a.Name] })
}

// fileName returns a file name, without .go, that the Go tool builds on every system.
func fileName(name string) string {
	file := strings.ToLower(strings.Join(words(name), "_"))
	file = strings.ToValidUTF8(file[:min(len(file), 100)], "")
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	if file == "" || module.CheckFilePath(file+".go") != nil {
		return "tool"
	}
	if builds, _ := nowhere.MatchFile("", file+".go"); !builds || strings.HasSuffix(file, "_test") {
		return file + "_tool"
	}
	return file
}

// TestName returns the name of the method's hand-owned test. TestMain is not a test.
func (m *Method) TestName() string {
	if m.Name == "Main" {
		return "TestMainHandler"
	}
	return "Test" + m.Name
}
