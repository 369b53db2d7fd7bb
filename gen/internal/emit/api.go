package emit

import (
	"maps"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/h2c/h2c/gen/apiclient"
	"github.com/h2c/h2c/gen/internal/plan"
)

const (
	apiFile       = "api.go"
	apiclientPath = genPath + "/apiclient"
)

func apiName(name string) *jen.Statement { return jen.Qual(apiclientPath, name) }

// api writes the methods of the tools that pass their calls on to a REST API.
func (e *Emitter) api(f *jen.File) {
	f.ImportName(apiclientPath, "apiclient")
	f.Add(comment(
		"API handles the tools that call the REST API. Its zero value reads API_URL and API_TOKEN.",
		"Embed it in the handlers' type. A method of the same name on that type replaces the one here, and can still call it.",
	)).Type().Id("API").Struct(jen.Id("client").Add(apiName("Client"))).Line()
	f.Add(comment("NewAPI returns an API with settings of its own.")).
		Func().Id("NewAPI").Params(jen.Id("client").Add(apiName("Client"))).Id("API").Block(jen.Return(jen.Id("API").Values(jen.Id("client"))))
	for _, op := range e.Tools {
		if op.Tool.API == nil {
			continue
		}
		call, variable, function := &op.Tool.API.Operation, "api"+op.Name, "Call"
		if op.Shape == plan.ReturnsResult {
			function = "CallTyped"
		}
		args := append([]jen.Code{jen.Id("ctx"), jen.Id("a.client"), jen.Id("&" + variable), jen.Id("&args")}, e.codecsOf(op)...)
		f.Line().Add(comment(op.Name + " calls " + call.Method + " " + call.Path + ".")).
			Func().Params(jen.Id("a API")).Add(e.signature(&op.Method)).Block(jen.Return(apiName(function).Call(args...)))
		f.Line().Var().Id(variable).Op("=").Add(apiName("Operation"), lines(apiOperation(call)...))
	}
}

func apiOperation(op *apiclient.Operation) (r record) {
	r.addText("Method", op.Method)
	r.addText("URL", op.URL)
	r.addText("Path", op.Path)
	r.addText("Body", op.Body)
	r.addFlag("OptionalBody", op.OptionalBody)
	r.addText("Accept", op.Accept)
	var headers, tokens, arguments []jen.Code
	for _, name := range slices.Sorted(maps.Keys(op.Headers)) {
		headers = append(headers, jen.Lit(name).Op(":").Lit(op.Headers[name]))
	}
	r.addMap("Headers", jen.String(), jen.String(), headers)
	for _, t := range op.Tokens {
		fields := record{keyed("In", apiConstant(string(t.In)))}
		fields.addText("Name", t.Name)
		fields.addText("Scheme", t.Scheme)
		fields.addText("Variable", t.Variable)
		tokens = append(tokens, jen.Values(fields...))
	}
	r.addList("Tokens", apiName("Token"), tokens)
	for _, key := range slices.Sorted(maps.Keys(op.Arguments)) {
		arguments = append(arguments, jen.Lit(key).Op(":").Values(apiArgument(op.Arguments[key])...))
	}
	r.addMap("Arguments", jen.String(), apiName("Argument"), arguments)
	return r
}

func apiArgument(a apiclient.Argument) record {
	r := record{keyed("In", apiConstant(string(a.In)))}
	r.addText("Name", a.Name)
	if a.Style != "" {
		r.add("Style", apiConstant(string(a.Style)))
	}
	r.addFlag("Explode", a.Explode)
	r.addText("ContentType", a.ContentType)
	return r
}

// apiConstant is the constant for a place or a style.
func apiConstant(value string) *jen.Statement {
	if value == string(apiclient.JSON) {
		return apiName("JSON")
	}
	return apiName(strings.ToUpper(value[:1]) + value[1:])
}
