package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

type planner struct {
	builder
	*Plan
	methods, files unique.Names
	named          map[*spec.Operation]Method
}

// New plans a spec's code.
func New(s *spec.Spec) *Plan {
	p := &planner{
		Plan: &Plan{Spec: s},
		builder: builder{
			closedInputs: s.Server.ClosedInputs,
			formatTypes:  s.FormatTypes,
			formatted:    map[*spec.Schema]bool{},
			names:        unique.Reserve("Handlers", "NewServer", "Client", "NewClient", "TestTools"),
			reserved:     map[*spec.Schema]string{},
			built:        map[view]*Type{},
		},
		methods: unique.Names{},
		named:   map[*spec.Operation]Method{},
		files:   unique.Reserve("handlers"),
	}
	if p.CallsAPI() {
		p.names.Take("API")
		p.names.Take("NewAPI")
		p.methods.Take("API") // Handlers embeds it
	}
	for _, named := range inNamingOrder(s.Types, func(t *spec.Schema) string { return t.Name }) {
		p.reserved[named] = p.names.Take(exported(named.Name))
	}
	p.nameErrors()
	for _, named := range s.Types {
		p.Aliases = append(p.Aliases, Alias{p.reserved[named], named.Description(), named.Deprecated(), p.typeOf(named, hint{})})
	}
	p.nameOperations()
	p.planOperations()
	p.settle()
	return p.Plan
}

func (p *planner) nameErrors() {
	names := map[*spec.ErrorCode]string{}
	for _, e := range inNamingOrder(p.Spec.Errors, func(e *spec.ErrorCode) string { return e.Code }) {
		names[e] = p.names.Take("Err" + camel(e.Code))
	}
	for _, e := range p.Spec.Errors {
		p.Errors = append(p.Errors, Error{names[e], e})
	}
}

// nameOperations gives tools the first choice, then resources, then prompts.
func (p *planner) nameOperations() {
	ops := inNamingOrder(p.Spec.Operations(), func(op *spec.Operation) string { return op.Name })
	for _, kind := range []struct{ noun, prefix string }{{"tool", ""}, {"resource", "read_"}, {"prompt", ""}} {
		for _, op := range ops {
			if op.Kind == kind.noun {
				p.named[op] = p.method(kind.prefix+op.Name, "the "+op.Kind+" "+strconv.Quote(op.Name))
			}
		}
	}
}

func (p *planner) planOperations() {
	for _, t := range p.Spec.Tools {
		op := p.operation(&t.Operation, toolShape(t))
		op.Tool, op.CallsAPI = t, t.API != nil
		if t.Output != nil {
			op.Result = p.rootType(t.Output, op.Name, "Result", "is what "+op.Name+" returns.")
		}
		if len(t.Examples) > 0 {
			op.Example = string(t.Examples[0].JSON())
		}
		p.Tools = append(p.Tools, op)
	}
	for _, r := range p.Spec.Resources {
		op := p.operation(&r.Operation, ReturnsContents)
		op.Resource = r
		p.Resources = append(p.Resources, p.lookup(op, &r.Lookup))
	}
	for _, prompt := range p.Spec.Prompts {
		op := p.operation(&prompt.Operation, ReturnsMessages)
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

func (p *planner) method(name, subject string) Method {
	return Method{Name: p.methods.Take(methodName(name)), File: p.files.Take(fileName(name)), Subject: subject}
}

func (p *planner) operation(s *spec.Operation, shape Shape) *Operation {
	op := &Operation{Spec: s, Method: p.named[s]}
	op.Doc, op.Deprecated, op.Shape = s.Description, s.Deprecated, shape
	op.Args = p.rootType(s.Input, op.Name, "Args", "holds the arguments of "+op.Name+".")
	for _, form := range s.Forms {
		name := op.Name + camel(form.Name)
		op.Forms = append(op.Forms, Form{p.names.Take("Ask" + name), form, p.rootType(form, name, "Form", "is what the user answers.")})
	}
	return op
}

func (p *planner) lookup(op *Operation, l *spec.Lookup) *Operation {
	for _, argument := range l.Complete {
		subject := "completion of " + strconv.Quote(argument) + " in " + op.Subject
		m := p.method("complete_"+l.Name+"_"+argument, subject)
		m.Shape = ReturnsCompletions
		op.Completers = append(op.Completers, Completer{m, argument})
	}
	return op
}

// rootType builds a whole schema, under the name that handlers expect even if it needs none.
func (p *planner) rootType(s *spec.Schema, owner, suffix, predicate string) *Type {
	if s.Target().IsNamed() && s.GoType == nil {
		return p.typeOf(s, hint{})
	}
	name := p.names.Take(owner + suffix)
	doc := name + " " + predicate
	t := p.typeOf(s, hint{name: name, reserved: true, owner: owner, doc: doc})
	p.Aliases = append(p.Aliases, Alias{name, cmp.Or(s.Description(), doc), "", t})
	return t
}

// settle makes the decisions that need every type to be complete.
func (p *planner) settle() {
	var roots []*Type
	for _, a := range p.Aliases {
		roots = append(roots, a.Type)
	}
	spreadLooseness(roots)
	for _, t := range p.all {
		if t.Kind == Union {
			settleUnion(t)
		}
	}
	for _, t := range p.all {
		if t.Kind == Union && undecidable(t) {
			*t = Type{Kind: Raw, Loose: true}
		}
	}
	for _, t := range p.all {
		keepOthersFields(t)
		settleFields(t)
	}
	p.declareUsed(roots)
}

// declareUsed lists the types to declare, and keeps as aliases only the names that none of them took.
func (p *planner) declareUsed(roots []*Type) {
	seen, declared, inside := map[*Type]bool{}, map[string]bool{}, map[*Type]bool{}
	for _, root := range roots {
		root.walk(seen, func(t *Type) {
			if t.Name != "" {
				p.Types, declared[t.Name] = append(p.Types, t), true
			}
		})
	}
	for _, t := range p.Types {
		p.nameValues(t)
		boxCycles(t, inside)
	}
	p.Aliases = slices.DeleteFunc(p.Aliases, func(a Alias) bool { return declared[a.Name] })
}
