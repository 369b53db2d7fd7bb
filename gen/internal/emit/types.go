package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/h2c/h2c/gen/internal/plan"
)

// goType is how t is written where it is used.
func (e *Emitter) goType(t *plan.Type) *jen.Statement {
	if t.Name != "" {
		return jen.Qual(e.Out.Path, t.Name)
	}
	return e.underlying(t)
}

var predeclared = map[plan.Kind]string{
	plan.String: "string", plan.Enum: "string", plan.Int: "int64", plan.Uint: "uint64", plan.Float: "float64", plan.Bool: "bool",
}

func (e *Emitter) underlying(t *plan.Type) *jen.Statement {
	switch t.Kind {
	case plan.Raw, plan.RawObject:
		return jen.Qual("encoding/json", "RawMessage")
	case plan.External:
		if t.Go.Package == "" {
			return jen.Id(t.Go.Prefix + t.Go.Name)
		}
		return jen.Id(t.Go.Prefix).Qual(t.Go.Package, t.Go.Name)
	case plan.Null:
		return jen.Struct()
	case plan.List:
		return jen.Index().Add(e.goType(t.Elem))
	case plan.Map:
		return jen.Map(jen.String()).Add(e.goType(t.Elem))
	case plan.Nullable:
		return jen.Op("*").Add(e.goType(t.Elem))
	case plan.Struct:
		return jen.Struct(e.fields(t)...)
	case plan.Union:
		return jen.StructFunc(func(g *jen.Group) {
			for _, v := range t.Variants {
				g.Id(v.Name).Op("*").Add(e.goType(v.Type))
			}
			if t.Tagged {
				g.Add(comment("A variant that the spec does not have, as a newer server may send.")).Id(unknownField(t)).Op("*").Qual("encoding/json", "RawMessage")
			}
		})
	default:
		return jen.Id(predeclared[t.Kind])
	}
}

// unknownField names the field of a tagged union that belongs to no variant.
func unknownField(t *plan.Type) string {
	name := "Unknown"
	for slices.ContainsFunc(t.Variants, func(v *plan.Variant) bool { return v.Name == name }) {
		name += "Variant"
	}
	return name
}

func (e *Emitter) fields(t *plan.Type) (fields []jen.Code) {
	for _, f := range t.Fields {
		if f.Presence != plan.Constant {
			fields = append(fields, comment(f.Doc, deprecation(f.Deprecated)).Id(f.Name).Add(e.fieldType(f)))
		}
	}
	if t.Extra != nil {
		fields = append(fields, comment("The members that have no field.").Id(t.Extra.Name).Map(jen.String()).Add(e.goType(t.Extra.Type)))
	}
	return fields
}

func (e *Emitter) fieldType(f *plan.Field) *jen.Statement {
	switch f.Presence {
	case plan.Pointer, plan.Boxed:
		return jen.Op("*").Add(e.goType(f.Type))
	case plan.Tristate:
		return wire("Optional").Types(e.goType(f.Type.Elem))
	default:
		return e.goType(f.Type)
	}
}

func (e *Emitter) types(f *jen.File) {
	for _, a := range e.Aliases {
		f.Add(comment(introduce(a.Name, a.Doc), deprecation(a.Deprecated))).Type().Id(a.Name).Op("=").Add(e.goType(a.Type)).Line()
	}
	for _, t := range e.Types {
		doc := []string{introduce(t.Name, t.Doc)}
		if t.Kind == plan.Union {
			doc = append(doc, "Exactly one field is set.")
		}
		f.Add(comment(append(doc, deprecation(t.Deprecated))...)).Type().Id(t.Name).Add(e.underlying(t)).Line()
		if t.Kind == plan.Enum {
			enumValues(f, t)
		}
	}
}

func enumValues(f *jen.File, t *plan.Type) {
	var constants, names []jen.Code
	for _, v := range t.Values {
		constants, names = append(constants, jen.Id(v.Name).Id(t.Name).Op("=").Lit(v.Text)), append(names, jen.Id(v.Name))
	}
	f.Const().Defs(constants...).Line()
	f.Add(comment("Values returns them all, in the spec's order.")).Func().Params(jen.Id(t.Name)).Id("Values").Params().Index().Id(t.Name).
		Block(jen.Return(jen.Index().Id(t.Name).Values(names...))).Line()
}

// deprecation is the paragraph that Go's tools look for, or "" without a notice.
func deprecation(notice string) string {
	if notice == "" {
		return ""
	}
	return "Deprecated: " + notice
}

// introduce starts a description with the name that it belongs to, as Go's doc comments do.
func introduce(name, description string) string {
	if description == "" || strings.HasPrefix(description, name+" ") {
		return description
	}
	return name + ": " + description
}
