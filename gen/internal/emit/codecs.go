package emit

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/h2c/h2c/gen/internal/plan"
)

func codecName(t *plan.Type) string { return "code" + t.Name }

func (e *Emitter) codecs(f *jen.File) {
	for _, t := range e.Types {
		f.Func().Params(jen.Id("v").Id(t.Name)).Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()).
			Block(jen.Return(wire("MarshalKeeping").Call(jen.Id("&v"), jen.Id(codecName(t))))).Line()
		f.Func().Params(jen.Id("v").Op("*").Id(t.Name)).Id("UnmarshalJSON").Params(jen.Id("data").Index().Byte()).Error().
			Block(jen.Return(wire("Unmarshal").Call(jen.Id("data"), jen.Id("v"), jen.Id(codecName(t))))).Line()
		f.Func().Id(codecName(t)).Add(e.codecFunc(t)).Line()
	}
}

var scalarCodecs = map[plan.Kind]string{
	plan.Raw: "Raw", plan.RawObject: "RawObject", plan.String: "String",
	plan.Int: "Int", plan.Uint: "Uint", plan.Float: "Float", plan.Bool: "Bool", plan.Null: "Null",
}

// codec is an expression for t's wire.Func.
func (e *Emitter) codec(t *plan.Type) *jen.Statement {
	if t.Name != "" {
		return jen.Id(codecName(t))
	}
	if name, ok := scalarCodecs[t.Kind]; ok && len(t.Checks) == 0 {
		return wire(name)
	}
	return jen.Func().Add(e.codecFunc(t))
}

// codecFunc is the parameters and body of t's wire.Func.
func (e *Emitter) codecFunc(t *plan.Type) *jen.Statement {
	body := e.transfer(t)
	for _, check := range t.Checks {
		args := []jen.Code{jen.Id("c"), jen.Id("*v")}
		for _, arg := range check.Args {
			args = append(args, literal(arg))
		}
		body = append(body, wire(check.Func).Call(args...))
	}
	return jen.Params(jen.Id("c").Op("*").Add(wire("Codec")), jen.Id("v").Op("*").Add(e.goType(t))).Block(body...)
}

// literal is an untyped constant.
func literal(value any) *jen.Statement {
	switch v := value.(type) {
	case string:
		return text(v)
	case float64:
		return jen.Id(strconv.FormatFloat(v, 'g', -1, 64))
	default:
		return jen.Id(fmt.Sprint(v))
	}
}

// transfer is the statements that move a value, before its checks.
func (e *Emitter) transfer(t *plan.Type) []jen.Code {
	name, args := scalarCodecs[t.Kind], []jen.Code{jen.Id("c"), jen.Id("v")}
	switch t.Kind {
	case plan.Struct:
		return e.object(t)
	case plan.Union:
		name, args = e.union(t, args)
	case plan.Enum:
		name = "Enum"
		for _, v := range t.Values {
			args = append(args, jen.Id(v.Name))
		}
	case plan.List:
		name, args = "List", append(args, e.codec(t.Elem))
	case plan.Map:
		name, args = "Map", append(args, e.codec(t.Elem))
	case plan.Nullable:
		name, args = "Nullable", append(args, e.codec(t.Elem))
	case plan.External:
		name, args = "GoType", append(args, text(t.Format), e.codec(t.Elem))
	}
	return []jen.Code{wire(name).Call(args...)}
}

func (e *Emitter) object(t *plan.Type) []jen.Code {
	body := []jen.Code{jen.If(jen.Id("!c.Object()")).Block(jen.Return())}
	var keys []jen.Code
	for _, f := range t.Fields {
		body, keys = append(body, e.field(f)), append(keys, text(f.Key))
	}
	switch {
	case t.Extra != nil:
		body = append(body, wire("Extra").Call(append([]jen.Code{jen.Id("c"), jen.Id("&v." + t.Extra.Name), e.codec(t.Extra.Type)}, keys...)...))
	case t.Closing == plan.Closed:
		body = append(body, jen.Id("c.Closed").Call(keys...))
	case t.Closing == plan.ClosedOnInput:
		body = append(body, jen.Id("c.ClosedInput").Call(keys...))
	}
	return append(body, jen.Id("c.End()"))
}

func (e *Emitter) field(f *plan.Field) jen.Code {
	c, key, place := jen.Id("c"), text(f.Key), jen.Id("&v."+f.Name)
	switch f.Presence {
	case plan.Constant:
		return wire("Const").Call(c, key, literal(f.Constant), e.codec(f.Type))
	case plan.Boxed:
		return wire("Boxed").Call(c, key, place, e.codec(f.Type))
	case plan.Pointer:
		return wire("Pointer").Call(c, key, place, e.codec(f.Type))
	case plan.Omittable:
		return wire("Omittable").Call(c, key, place, e.isSet(f), e.codec(f.Type))
	case plan.Defaulted:
		return wire("Default").Call(c, key, place, e.isSet(f), text(f.Default), e.codec(f.Type))
	case plan.Tristate:
		return wire("Maybe").Call(c, key, place, e.codec(f.Type.Elem))
	default:
		return wire("Required").Call(c, key, place, e.codec(f.Type))
	}
}

// isSet is the condition on which an optional field is written.
func (e *Emitter) isSet(f *plan.Field) jen.Code {
	switch isExternal := f.Type.Kind == plan.External; {
	case isExternal && f.OmitsZero(): // a slice or a map
		return jen.Id("v." + f.Name).Op("!=").Nil()
	case isExternal:
		return wire("IsSet").Call(jen.Id("c"), jen.Id("&v."+f.Name), e.codec(f.Type))
	case f.OmitsZero():
		return jen.Id("v." + f.Name).Op("!=").Add(e.zero(f.Type))
	}
	return jen.True()
}

func (e *Emitter) union(t *plan.Type, args []jen.Code) (string, []jen.Code) {
	variants := jen.Func().Params(jen.Id("u").Op("*").Add(wire("Union")), jen.Id("v").Op("*").Id(t.Name)).BlockFunc(func(g *jen.Group) {
		for _, v := range t.Variants {
			g.Add(wire("Variant")).Call(jen.Id("u"), text(v.Label), jen.Id("&v."+v.Name), e.codec(v.Type))
		}
		if t.Tagged {
			g.Add(wire("UnknownVariant")).Call(jen.Id("u"), jen.Id("&v."+unknownField(t)))
		}
	})
	switch {
	case t.Tagged:
		return "Tagged", append(args, text(t.Tag), variants)
	case t.Exclusive:
		return "OneOf", append(args, variants)
	default:
		return "AnyOf", append(args, variants)
	}
}
