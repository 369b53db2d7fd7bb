package spec

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
)

// GeneratedKey marks the JSON files that the generator owns.
const GeneratedKey = "x-generated"

// ownKeys are the keys of an operation that the generator adds to MCP's.
var ownKeys = []string{"timeout", "needs", "forms", "logs", "ownContent", "examples", "http", "scope", "complete", "subscribe"}

// InputSchema returns an operation's published input schema.
func (s *Spec) InputSchema(op *Operation) []byte {
	if op.published == nil {
		op.published = Standalone(op.Input, s.Server.ClosedInputs)
	}
	return op.published
}

// OutputSchema returns a tool's published output schema. It must have one.
func (t *Tool) OutputSchema() []byte {
	if t.publishedOutput == nil {
		t.publishedOutput = Standalone(t.Output, false)
	}
	return t.publishedOutput
}

// ToolDescriptor returns a tool as tools/list shows it.
func (s *Spec) ToolDescriptor(t *Tool) *doc.Node {
	d := t.Node.Without(ownKeys...).Set("inputSchema", doc.Raw(s.InputSchema(&t.Operation)))
	if t.Output != nil {
		d.Set("outputSchema", doc.Raw(t.OutputSchema()))
	}
	return d
}

// Descriptor returns a resource as resources/list or resources/templates/list shows it.
func (r *Resource) Descriptor() *doc.Node { return r.Node.Without(ownKeys...).Without("inputSchema") }

// Descriptor returns a prompt as prompts/list shows it.
func (p *Prompt) Descriptor() *doc.Node {
	d := p.Node.Without(ownKeys...).Without("inputSchema")
	if p.InputText.Node == nil {
		return d
	}
	arguments := doc.List()
	for _, property := range p.Input.Properties() {
		a := doc.Map().Set("name", doc.Str(property.Key))
		a.Set("title", property.Annotation("title")).Set("description", property.Annotation("description"))
		if slices.Contains(p.Input.Required(), property.Key) {
			a.Set("required", doc.True())
		}
		arguments.Items = append(arguments.Items, a)
	}
	return d.Set("arguments", arguments)
}

// Normal returns all that callers can see, as JSON that is itself a spec and its own normal form.
//
// Every schema stands alone and has closedInputs applied. Every operation has an
// inputSchema: a prompt's arguments and a template's variables are given that way.
// Examples and ownContent, which callers cannot see, are left out.
func (s *Spec) Normal() []byte {
	server := doc.Map().Set("name", doc.Str(s.Server.Name)).Set("version", doc.Str(s.Server.Version))
	for _, key := range []string{"title", "instructions"} {
		server.Set(key, s.Node.Get("server").Get(key))
	}
	tools, resources, prompts := doc.List(), doc.List(), doc.List()
	for _, t := range s.Tools {
		n := s.normalOperation(&t.Operation)
		if t.Output != nil {
			n.Set("outputSchema", doc.Raw(t.OutputSchema()))
		}
		if t.HTTP != nil {
			n.Set("http", t.HTTP.Node.Without().Set("path", doc.Str(t.HTTP.Path)))
		}
		tools.Items = append(tools.Items, n)
	}
	for _, r := range s.Resources {
		resources.Items = append(resources.Items, s.normalOperation(&r.Operation))
	}
	for _, p := range s.Prompts {
		prompts.Items = append(prompts.Items, s.normalOperation(&p.Operation))
	}
	root := doc.Map().Set(GeneratedKey, doc.True()).Set("server", server).Set("errors", s.Node.Get("errors"))
	return Indent(root.Set("tools", tools).Set("resources", resources).Set("prompts", prompts).JSON())
}

func (s *Spec) normalOperation(op *Operation) *doc.Node {
	n := op.Node.Without("examples", "ownContent", "arguments").Set("inputSchema", doc.Raw(s.InputSchema(op)))
	if len(op.Forms) > 0 {
		forms := doc.Map()
		for _, form := range op.Forms {
			forms.Add(form.Name, doc.Raw(Standalone(form, false)))
		}
		n.Set("forms", forms)
	}
	return n
}
