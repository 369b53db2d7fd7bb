// Package plan decides the Go names and types of a spec. Package emit writes them out.
package plan

import (
	"slices"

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
	Name, Doc  string
	Deprecated string
	Type       *Type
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
	Name       string
	File       string // where its stub goes, without .go
	Subject    string // such as `the tool "search"`
	Doc        string
	Deprecated string // a sentence, if it is
	Shape      Shape
	Args       *Type  // nil for a completer
	Result     *Type  // may be nil
	Example    string // valid arguments as JSON, if the spec has any

	CallsAPI bool // the generated API type has it
}

// An Operation is a tool, a resource or a prompt. One of those three fields is set.
type Operation struct {
	Method
	Spec     *spec.Operation
	Tool     *spec.Tool
	Resource *spec.Resource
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
	return slices.Concat(p.Tools, p.Resources, p.Prompts)
}

// CallsAPI reports whether any tool passes its calls on to a REST API.
func (p *Plan) CallsAPI() bool {
	return slices.ContainsFunc(p.Spec.Tools, func(t *spec.Tool) bool { return t.API != nil })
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

// TestName returns the name of the method's hand-owned test. TestMain is not a test.
func (m *Method) TestName() string {
	if m.Name == "Main" {
		return "TestMainHandler"
	}
	return "Test" + m.Name
}
