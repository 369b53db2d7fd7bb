package emit

import (
	"slices"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/plan"
	"github.com/h2c/h2c/gen/internal/spec"
)

// A record is the fields of a struct literal. It leaves out those that are zero.
type record []jen.Code

func (r *record) add(key string, value jen.Code) { *r = append(*r, keyed(key, value)) }

func (r *record) addText(key, value string) {
	if value != "" {
		r.add(key, text(value))
	}
}

func (r *record) addFlag(key string, value bool) {
	if value {
		r.add(key, jen.True())
	}
}

func (r *record) addList(key string, element jen.Code, items []jen.Code) {
	if len(items) > 0 {
		r.add(key, jen.Index().Add(element, lines(items...)))
	}
}

func (r *record) addMap(key string, from, to jen.Code, entries []jen.Code) {
	if len(entries) > 0 {
		r.add(key, jen.Map(from).Add(to, lines(entries...)))
	}
}

func (e *Emitter) server(f *jen.File) {
	var def record
	def.addText("Name", e.Spec.Server.Name)
	def.addText("Title", e.Spec.Server.Title)
	def.addText("Version", e.Spec.Server.Version)
	def.addText("Instructions", e.Spec.Server.Instructions)
	def.addList("Tools", toolserver("Operation"), calls(e.Tools))
	def.addList("Resources", toolserver("Operation"), calls(e.Resources))
	def.addList("Prompts", toolserver("Operation"), calls(e.Prompts))
	var statuses record
	for _, code := range e.Errors {
		statuses.add(code.Name, jen.Lit(code.Status))
	}
	def.addMap("Statuses", toolserver("Code"), jen.Int(), statuses)
	if len(e.Spec.Routes()) > 0 {
		def.add("OpenAPI", jen.Id("openAPI"))
		f.Anon("embed")
		f.Comment("//go:embed " + openAPIFile).Line().Var().Id("openAPI").Index().Byte().Line()
	}
	f.Add(comment("NewServer returns a server that hands every valid call to h.")).
		Func().Id("NewServer").Params(jen.Id("h").Id("Handlers"), jen.Id("opts").Add(toolserver("Options"))).Op("*").Add(toolserver("Server")).
		Block(jen.Return(toolserver("New").Call(toolserver("Definition").Add(lines(def...)), jen.Id("opts"))))
	for _, op := range e.Operations() {
		f.Line().Func().Id("define" + op.Name).Params(jen.Id("h").Id("Handlers")).Add(toolserver("Operation")).
			Block(jen.Return(toolserver("Operation").Add(lines(e.operation(op)...))))
		if op.Tool != nil && op.Tool.HTTP != nil {
			f.Line().Var().Id(routeName(op)).Op("=").Add(toolserver("Route"), lines(e.route(op.Tool)...))
		}
	}
}

func calls(ops []*plan.Operation) (list []jen.Code) {
	for _, op := range ops {
		list = append(list, jen.Id("define"+op.Name).Call(jen.Id("h")))
	}
	return list
}

func routeName(op *plan.Operation) string { return "route" + op.Name }

var handlerMakers = map[plan.Shape]string{
	plan.ReturnsContent: "ContentTool", plan.ReturnsResult: "TypedTool", plan.ReturnsBoth: "OwnContentTool",
	plan.ReturnsStream: "StreamTool", plan.ReturnsContents: "ResourceReader", plan.ReturnsMessages: "PromptGetter",
}

func (e *Emitter) codecsOf(op *plan.Operation) []jen.Code {
	if op.Result == nil {
		return []jen.Code{e.codec(op.Args)}
	}
	return []jen.Code{e.codec(op.Args), e.codec(op.Result)}
}

func (e *Emitter) operation(op *plan.Operation) (r record) {
	r.addText("Name", op.Spec.Name)
	r.add("Handler", toolserver(handlerMakers[op.Shape]).Call(append([]jen.Code{jen.Id("h").Dot(op.Name)}, e.codecsOf(op)...)...))
	if op.Spec.Timeout > 0 && op.Shape != plan.ReturnsStream {
		r.add("Timeout", duration(op.Spec.Timeout))
	}
	var needs []jen.Code
	for _, need := range op.Spec.Needs {
		needs = append(needs, toolserver("Needs"+strings.ToUpper(need[:1])+need[1:]))
	}
	r.addList("Needs", toolserver("Capability"), needs)
	r.addFlag("Logs", op.Spec.Logs)
	r.addText("Scope", op.Spec.Scope)
	if op.Args.Loose {
		r.add("CheckInput", libraryCheck(op.Spec.InputSchema()))
	}
	if e.Spec.Server.Forgiving && (len(op.Spec.Input.Arguments()) > 0 || op.Args.Kind != plan.Struct || op.Args.Extra != nil) {
		r.add("Mend", wire("Forgiving").Call(text(string(op.Spec.InputSchema()))))
	}
	if op.Tool != nil {
		return append(r, tool(op)...)
	}
	return append(r, e.lookup(op)...)
}

func duration(d time.Duration) jen.Code {
	if d%time.Second == 0 {
		return literal(int64(d/time.Second)).Op("*").Qual("time", "Second")
	}
	return literal(int64(d)).Op("*").Qual("time", "Nanosecond")
}

func tool(op *plan.Operation) (r record) {
	t := op.Tool
	if op.Result != nil && op.Result.Loose {
		r.add("CheckOutput", libraryCheck(t.OutputSchema()))
	}
	r.addFlag("ReadOnly", t.ReadOnly())
	if t.HTTP != nil {
		r.add("Route", jen.Op("&").Id(routeName(op)))
	}
	if t.OnMCP() {
		r.addText("Descriptor", string(t.Descriptor().JSON()))
	}
	return r
}

func (e *Emitter) lookup(op *plan.Operation) (r record) {
	var params []jen.Code
	for _, p := range op.Spec.Input.Arguments() {
		fields := e.textForm(p.Schema, op.Resource != nil)
		fields.addList("Choices", jen.String(), choices(p.Schema))
		params = appendParam(params, p.Key, fields)
	}
	r.addList("Params", toolserver("Param"), params)
	var completers []jen.Code
	for _, c := range op.Completers {
		completers = append(completers, jen.Lit(c.Argument).Op(":").Id("h").Dot(c.Name))
	}
	r.addMap("Completers", jen.String(), toolserver("Completer"), completers)
	if op.Prompt != nil {
		r.addText("Descriptor", string(op.Prompt.Descriptor().JSON()))
		return r
	}
	r.addText("URI", op.Resource.URI)
	r.addText("URITemplate", op.Resource.URITemplate)
	r.addText("MIMEType", op.Resource.MIMEType)
	r.addFlag("Subscribe", op.Resource.Subscribe)
	r.addText("Descriptor", string(op.Resource.Descriptor().JSON()))
	return r
}

func choices(s *spec.Schema) (list []jen.Code) {
	if s.IsOnly("boolean") {
		return []jen.Code{jen.Lit("true"), jen.Lit("false")}
	}
	for _, value := range s.Target().Values() {
		if value.Kind == doc.String || value.Kind == doc.Number {
			list = append(list, jen.Lit(value.Text))
		}
	}
	return list
}

// textForm says how an argument is read from text. repeatable is whether its carrier can repeat a name.
func (e *Emitter) textForm(s *spec.Schema, repeatable bool) (r record) {
	if items := s.Target().Sub("items"); repeatable && items != nil && !s.Allows("string") {
		r.addFlag("List", true)
		anyText := items.Allows("string") && items.Target().Values() == nil && items.Target().Format() == ""
		r.addFlag("ListInOne", e.Spec.Server.Forgiving && !anyText && !items.Allows("array"))
		s = items
	}
	r.addFlag("JSON", !s.Allows("string"))
	return r
}

// appendParam leaves out a plain string, which is what the runtime assumes.
func appendParam(params []jen.Code, name string, fields record) []jen.Code {
	if len(fields) == 0 {
		return params
	}
	return append(params, jen.Values(append([]jen.Code{keyed("Name", jen.Lit(name))}, fields...)...))
}

func (e *Emitter) route(t *spec.Tool) (r record) {
	r.addText("Method", t.HTTP.Method)
	r.addText("Path", t.HTTP.Path)
	var params []jen.Code
	for _, p := range t.Input.Arguments() {
		var fields record
		if place(t, p.Key) != inBody {
			fields = e.textForm(p.Schema, place(t, p.Key) != inPath)
		}
		fields.addText("Header", t.HTTP.Headers[p.Key])
		if fallback, ok := t.HTTP.Defaults[p.Key]; ok {
			fields.addText("Default", string(fallback.JSON()))
			fields.addFlag("NullIsAbsent", e.Spec.Server.Forgiving && !p.Allows("null"))
		}
		params = appendParam(params, p.Key, fields)
	}
	r.addList("Params", toolserver("Param"), params)
	return r
}

// The parts of a request, as OpenAPI names them.
const (
	inPath   = "path"
	inHeader = "header"
	inQuery  = "query"
	inBody   = "body"
)

// place returns the part of a request in which a client sends an argument.
func place(t *spec.Tool, argument string) string {
	switch {
	case slices.Contains(t.HTTP.PathArguments, argument):
		return inPath
	case t.HTTP.Headers[argument] != "":
		return inHeader
	case t.HTTP.Method == "GET":
		return inQuery
	}
	return inBody
}
