package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/h2c/h2c/gen/internal/plan"
)

// These files are written once and then belong to their author.

// HandlersType returns the file that declares the type of the handlers.
func (e *Emitter) HandlersType() File {
	return e.goFile(e.Handlers, "handlers.go", func(f *jen.File) {
		f.PackageComment("// Package " + e.Handlers.Name + " is the behaviour behind " + printable(e.Source) + ".")
		var embedded []jen.Code
		if e.CallsAPI() {
			embedded = append(embedded, jen.Qual(e.Out.Path, "API"))
		}
		f.Add(comment("Handlers holds what the handlers share.")).Type().Id("Handlers").Struct(embedded...).Line()
		f.Var().Id("_").Qual(e.Out.Path, "Handlers").Op("=").Id("(*Handlers)(nil)")
	})
}

// TestHandlersFunc names the function from which every scaffolded test gets its Handlers.
const TestHandlersFunc = "newTestHandlers"

// TestHandlers returns the file that declares [TestHandlersFunc].
func (e *Emitter) TestHandlers(name string) File {
	return e.goFile(e.Handlers, name, func(f *jen.File) {
		f.Add(comment(TestHandlersFunc+" returns the Handlers for one test. Give them their dependencies here.")).
			Func().Id(TestHandlersFunc).Params(jen.Id("t").Op("*").Qual("testing", "T")).Op("*").Id("Handlers").Block(
			jen.Id("t.Helper()"),
			jen.Qual(tooltestPath, "TempHome").Call(jen.Id("t")),
			jen.Return(jen.Id("&Handlers{}")),
		)
	})
}

// Stub returns a method that has yet to be written.
func (e *Emitter) Stub(m *plan.Method, name string) File {
	return e.goFile(e.Handlers, name, func(f *jen.File) {
		f.Add(comment(m.Name + " handles " + m.Subject + ".")).
			Func().Params(jen.Id("h").Op("*").Id("Handlers")).Add(e.signature(m)).
			Block(e.failWith(m, toolserver("ErrNotImplemented")))
	})
}

// StubTest returns a test that fails until the method is written.
func (e *Emitter) StubTest(m *plan.Method, name string) File {
	return e.goFile(e.Handlers, name, func(f *jen.File) {
		body := []jen.Code{jen.Id("h :=").Id(TestHandlersFunc).Call(jen.Id("t")), jen.Var().Id("args").Add(e.argsType(m))}
		if m.Example != "" {
			body = append(body, jen.Qual(tooltestPath, "Decode").Call(jen.Id("t"), text(m.Example), jen.Id("&args")))
		}
		call := jen.Id(strings.Repeat("_, ", len(e.results(m))) + "err := h").Dot(m.Name).Call(jen.Id("t.Context(), args"))
		body = append(body, jen.If(call, jen.Err().Op("!=").Nil()).Block(jen.Id("t.Fatal").Call(jen.Err())))
		f.Func().Id(m.TestName()).Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(body...)
	})
}

// Main returns a program that serves the handlers on stdio or HTTP. directive is the command that generates them.
func (e *Emitter) Main(directive string) File {
	return e.goFile(Package{Path: "main", Name: "main"}, "main.go", func(f *jen.File) {
		if e.Handlers.Name != e.Out.Name {
			f.ImportName(e.Handlers.Path, e.Handlers.Name)
		}
		f.PackageComment("// An MCP server: on stdio, or with -http on HTTP.")
		f.Comment("//go:generate " + directive).Line()
		f.Func().Id("main").Params().Block(
			jen.Id("address").Op(":=").Qual("flag", "String").Call(jen.Lit("http"), jen.Lit(""), jen.Lit("serve HTTP on this `address`, such as localhost:8080, instead of stdio")),
			jen.Qual("flag", "Parse").Call(),
			jen.If(jen.Id("err := serve(*address)"), jen.Id("err != nil")).Block(jen.Qual("log", "Fatal").Call(jen.Err())),
		).Line()
		f.Func().Id("serve").Params(jen.Id("address").String()).Error().Block(
			jen.Id("ctx, stop :=").Qual("os/signal", "NotifyContext").Call(jen.Qual("context", "Background").Call(), jen.Qual("os", "Interrupt"), jen.Qual("syscall", "SIGTERM")),
			jen.Defer().Id("stop()"),
			jen.Id("server :=").Qual(e.Out.Path, "NewServer").Call(jen.Op("&").Qual(e.Handlers.Path, "Handlers").Values(), toolserver("Options").Values()),
			jen.If(jen.Id(`address != ""`)).Block(
				comment("Nobody is authenticated yet, so anyone who can connect may call what has no scope.").
					Return(toolserver("ListenAndServe").Call(jen.Id("ctx, address, server.Handler()"))),
			),
			comment("Whoever can start the program may do everything.").
				Id("owner :=").Add(toolserver("Caller")).Values(jen.Id(`ID: "local", Scopes: server.Scopes()`)),
			jen.Return(jen.Id("server.ServeStdio").Call(toolserver("WithCaller").Call(jen.Id("ctx, owner")))),
		)
	})
}
