package emit

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/h2c/h2c/gen/internal/phrase"
	"github.com/h2c/h2c/gen/internal/plan"
)

// TypeScript returns a declaration file with the JSON of each generated type, under the type's Go name.
func (e *Emitter) TypeScript() []byte {
	out := fmt.Appendf(nil, "%s%s. DO NOT EDIT.\n", goMarker, printable(e.Source))
	for _, t := range e.Types {
		out = fmt.Appendf(out, "\n%sexport type %s = %s;\n", tsComment("", t.Doc), t.Name, tsDefinition(t))
	}
	return out
}

func tsType(t *plan.Type) string {
	if t.Name != "" {
		return t.Name
	}
	return tsDefinition(t)
}

var tsFixed = map[plan.Kind]string{
	plan.String: "string", plan.Int: "number", plan.Uint: "number", plan.Float: "number", plan.Bool: "boolean", plan.Null: "null",
	plan.Raw: "unknown", plan.RawObject: "{ [key: string]: unknown }",
}

// tsDefinition uses no global name such as Record, which a type of the spec could hide.
func tsDefinition(t *plan.Type) string {
	var alternatives []string
	switch t.Kind {
	case plan.External:
		return tsType(t.Elem)
	case plan.Nullable:
		return tsType(t.Elem) + " | null"
	case plan.List:
		if t.Elem.Kind == plan.Nullable {
			return "(" + tsType(t.Elem) + ")[]"
		}
		return tsType(t.Elem) + "[]"
	case plan.Map:
		return "{ [key: string]: " + tsType(t.Elem) + " }"
	case plan.Struct:
		return tsObject(t)
	case plan.Enum:
		for _, v := range t.Values {
			alternatives = append(alternatives, tsLiteral(v.Text))
		}
	case plan.Union:
		for _, v := range t.Variants {
			alternatives = append(alternatives, tsType(v.Type))
		}
	default:
		return tsFixed[t.Kind]
	}
	return strings.Join(alternatives, " | ")
}

func tsObject(t *plan.Type) string {
	var members strings.Builder
	for _, f := range t.Fields {
		key, value := tsLiteral(f.Key), tsType(f.Type)
		switch f.Presence {
		case plan.Constant:
			value = tsLiteral(f.Constant)
		case plan.Required, plan.Boxed:
		default:
			key += "?"
		}
		fmt.Fprintf(&members, "%s  %s: %s;\n", tsComment("  ", f.Doc), key, value)
	}
	if t.Extra != nil {
		members.WriteString("  [key: string]: unknown;\n") // the type has to fit the declared members too
	}
	return "{\n" + members.String() + "}"
}

func tsLiteral(value any) string {
	text, _ := json.Marshal(value) // it is a scalar
	return string(text)
}

func tsComment(indent, text string) string {
	if text == "" {
		return ""
	}
	return indent + "/** " + phrase.OneLine(strings.ReplaceAll(printable(text), "*/", `*\/`)) + " */\n"
}
