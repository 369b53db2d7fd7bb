package emit

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/h2c/h2c/gen/internal/plan"
	"github.com/h2c/h2c/gen/internal/spec"
)

func (e *Emitter) handlers(f *jen.File) {
	f.PackageComment("// Package " + e.Out.Name + " is the Go form of " + printable(e.Source) + ".")
	f.Add(comment("Handlers is the server's behaviour. Arguments arrive valid, with their defaults applied.")).
		Type().Id("Handlers").InterfaceFunc(func(g *jen.Group) {
		for _, m := range e.Methods() {
			g.Add(comment(m.Name+" handles "+m.Subject+".", m.Doc, deprecation(m.Deprecated))).Add(e.signature(m))
		}
	})
	if len(e.Errors) > 0 {
		f.Line().Add(comment("The codes of the errors that handlers return.")).Const().DefsFunc(func(g *jen.Group) {
			for _, code := range e.Errors {
				g.Add(comment(code.Description)).Id(code.Name).Add(toolserver("Code")).Op("=").Lit(code.Code)
			}
		})
	}
	for _, op := range e.Operations() {
		for _, form := range op.Forms {
			e.askFunc(f, op, form)
		}
	}
}

// signature is a method's name, parameters and results.
func (e *Emitter) signature(m *plan.Method) *jen.Statement {
	return jen.Id(m.Name).Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("args").Add(e.argsType(m))).Params(append(e.results(m), jen.Error())...)
}

func (e *Emitter) argsType(m *plan.Method) jen.Code {
	if m.Args == nil {
		return toolserver("Completion")
	}
	return e.goType(m.Args)
}

// results is the types that a method returns before its error.
func (e *Emitter) results(m *plan.Method) []jen.Code {
	switch m.Shape {
	case plan.ReturnsResult:
		return []jen.Code{e.goType(m.Result)}
	case plan.ReturnsBoth:
		return []jen.Code{e.goType(m.Result), toolserver("Content")}
	case plan.ReturnsStream:
		return []jen.Code{toolserver("Stream").Types(e.goType(m.Result))}
	case plan.ReturnsContents:
		return []jen.Code{toolserver("Contents")}
	case plan.ReturnsMessages:
		return []jen.Code{toolserver("Messages")}
	case plan.ReturnsCompletions:
		return []jen.Code{jen.Index().String()}
	default:
		return []jen.Code{toolserver("Content")}
	}
}

// failWith is a return statement with zero results and an error.
func (e *Emitter) failWith(m *plan.Method, err jen.Code) *jen.Statement {
	switch m.Shape {
	case plan.ReturnsResult:
		return jen.Return(e.zero(m.Result), err)
	case plan.ReturnsBoth:
		return jen.Return(e.zero(m.Result), jen.Nil(), err)
	case plan.ReturnsContents:
		return jen.Return(toolserver("Contents").Values(), err)
	default:
		return jen.Return(jen.Nil(), err)
	}
}

func (e *Emitter) zero(t *plan.Type) jen.Code {
	switch t.Kind {
	case plan.Struct, plan.Union, plan.Null:
		return e.goType(t).Values()
	case plan.String, plan.Enum:
		return jen.Lit("")
	case plan.Int, plan.Uint, plan.Float:
		return jen.Lit(0)
	case plan.External:
		return jen.Op("*").New(e.goType(t))
	case plan.Bool:
		return jen.False()
	default:
		return jen.Nil()
	}
}

func (e *Emitter) askFunc(f *jen.File, op *plan.Operation, form plan.Form) {
	schema := spec.Standalone(form.Schema, false)
	fields := []jen.Code{keyed("Name", jen.Lit(form.Schema.Name)), keyed("Schema", text(string(schema))), keyed("Codec", e.codec(form.Type))}
	if form.Type.Loose {
		fields = append(fields, keyed("Check", libraryCheck(schema)))
	}
	f.Line().Add(comment(form.Func+" shows the user the form "+strconv.Quote(form.Schema.Name)+" of "+op.Subject+". See [toolserver.Ask].")).
		Func().Id(form.Func).Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("message").String()).
		Params(e.goType(form.Type), jen.Error()).
		Block(jen.Return(toolserver("Ask").Call(jen.Id("ctx"), toolserver("Form").Types(e.goType(form.Type)).Add(lines(fields...)), jen.Id("message"))))
}

func libraryCheck(schema []byte) jen.Code {
	return jen.Qual(schemacheckPath, "Lazy").Call(text(string(schema)))
}
