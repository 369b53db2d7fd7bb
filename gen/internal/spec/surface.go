package spec

import (
	"sync"

	"github.com/h2c/h2c/gen/internal/doc"
)

// GeneratedKey marks the JSON files that the generator owns.
const GeneratedKey = "x-generated"

// publish has each published form made when it is first asked for, on any goroutine.
func (s *Spec) publish() {
	for _, op := range s.Operations() {
		op.InputSchema = sync.OnceValue(func() []byte { return Standalone(op.Input, s.Server.ClosedInputs) })
	}
	for _, t := range s.Tools {
		if t.Output != nil {
			t.OutputSchema = sync.OnceValue(func() []byte { return Standalone(t.Output, false) })
		}
	}
	s.normal = sync.OnceValue(s.normalForm)
}

func (op *Operation) descriptor() *doc.Node {
	d := op.Node.Without(op.OwnKeys()...)
	if op.captured { // it was the server that said so, and it is served back as it was
		d.Set("deprecated", op.DeprecatedText.Node)
	}
	return d
}

// Descriptor returns a tool as tools/list shows it.
func (t *Tool) Descriptor() *doc.Node {
	d := t.descriptor().Set("inputSchema", doc.Raw(t.InputSchema()))
	if t.Output != nil {
		d.Set("outputSchema", doc.Raw(t.OutputSchema()))
	}
	return d
}

// Descriptor returns a resource as resources/list or resources/templates/list shows it.
func (r *Resource) Descriptor() *doc.Node { return r.descriptor().Without("inputSchema") }

// Descriptor returns a prompt as prompts/list shows it.
func (p *Prompt) Descriptor() *doc.Node {
	d := p.descriptor().Without("inputSchema")
	if p.InputText.Node == nil {
		return d
	}
	arguments := doc.List()
	for _, property := range p.Input.Arguments() {
		a := doc.Map().Set("name", doc.Str(property.Key))
		a.Set("title", property.Annotation("title")).Set("description", property.Annotation("description"))
		arguments.Items = append(arguments.Items, a.Set("required", doc.Flag(p.Input.Requires(property.Key))))
	}
	return d.Set("arguments", arguments)
}

// Normal returns all that callers can see, as JSON that is itself a spec and its own normal form.
//
// Every schema stands alone and has closedInputs applied. Every operation has an
// inputSchema: a prompt's arguments and a template's variables are given that way.
// What callers cannot see, such as examples, is left out.
func (s *Spec) Normal() []byte { return s.normal() }

func (s *Spec) normalForm() []byte {
	server := doc.Map().Set("name", doc.Str(s.Server.Name)).Set("version", doc.Str(s.Server.Version))
	for _, key := range []string{"title", "instructions", "forgiving"} {
		server.Set(key, s.Node.Get("server").Get(key))
	}
	tools, resources, prompts := doc.List(), doc.List(), doc.List()
	for _, t := range s.Tools {
		n := t.normal()
		if t.Output != nil {
			n.Set("outputSchema", doc.Raw(t.OutputSchema()))
		}
		if t.HTTP != nil {
			n.Set("http", t.HTTP.Node.Without().Set("path", doc.Str(t.HTTP.Path)))
		}
		tools.Items = append(tools.Items, n)
	}
	for _, r := range s.Resources {
		resources.Items = append(resources.Items, r.normal())
	}
	for _, p := range s.Prompts {
		prompts.Items = append(prompts.Items, p.normal())
	}
	root := doc.Map().Set(GeneratedKey, doc.True()).Set("server", server).Set("errors", s.Node.Get("errors"))
	return Indent(root.Set("tools", tools).Set("resources", resources).Set("prompts", prompts).JSON())
}

func (op *Operation) normal() *doc.Node {
	n := op.Node.Without("examples", "api", "lint", "arguments").Set("inputSchema", doc.Raw(op.InputSchema()))
	if len(op.Forms) > 0 {
		forms := doc.Map()
		for _, form := range op.Forms {
			forms.Add(form.Name, doc.Raw(Standalone(form, false)))
		}
		n.Set("forms", forms)
	}
	return n
}
