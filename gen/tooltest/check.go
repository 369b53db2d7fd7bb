package tooltest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/h2c/h2c/gen/schemacheck"
	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/wire"
)

// A Recorder keeps the latest call that reached a stand-in for the handlers.
type Recorder struct{ latest atomic.Pointer[recorded] }

type recorded struct {
	tool string
	args any
}

// Record notes a call. The stand-in returns its error, and so needs no valid result.
func (r *Recorder) Record(tool string, args any) error {
	r.latest.Store(&recorded{tool, args})
	return toolserver.Code("recorded").Errorf("the call was only recorded") // with a code, so it is not logged
}

// Converted names an argument that is, or holds, a Go type of the spec's choosing. Such a type may
// refuse more than its schema does, and spell a value differently. Without an Argument, it names them all.
type Converted struct{ Tool, Argument string }

// CheckTools tests a server against its schema.json. Each tool must be listed with that schema, and its
// handler must get exactly the arguments that a JSON Schema library finds valid, unchanged, or with
// forgiving, those that are valid once mended. examples holds JSON by tool name.
func CheckTools(t *testing.T, server *toolserver.Server, calls *Recorder, published []byte, examples map[string][]string, converted ...Converted) {
	capable := &mcp.ClientCapabilities{
		Elicitation: &mcp.ElicitationCapabilities{}, Sampling: &mcp.SamplingCapabilities{}, RootsV2: &mcp.RootCapabilities{}, //nolint:staticcheck // a tool may need them
	}
	session := Connect(t, server, &mcp.ClientOptions{Capabilities: capable})
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]any{}
	for _, tool := range list.Tools {
		listed[tool.Name] = tool.InputSchema
	}
	var spec struct {
		Server struct{ Forgiving bool }
		Tools  []struct {
			Name        string
			InputSchema json.RawMessage
			HTTP        struct{ Only, Stream bool }
		}
	}
	Decode(t, string(published), &spec)
	for _, tool := range spec.Tools {
		t.Run(tool.Name, func(t *testing.T) {
			var want any
			if !tool.HTTP.Only && !tool.HTTP.Stream {
				Decode(t, string(tool.InputSchema), &want)
			}
			if !reflect.DeepEqual(listed[tool.Name], want) {
				t.Fatalf("listed with the schema %v, want %v", listed[tool.Name], want)
			}
			if want != nil {
				check := toolCheck{tool.Name, tool.InputSchema, spec.Server.Forgiving, converted}
				check.run(t, session, calls, examples[tool.Name])
			}
		})
	}
}

type toolCheck struct {
	tool      string
	schema    []byte
	forgiving bool
	converted []Converted
}

func (tc toolCheck) run(t *testing.T, session *mcp.ClientSession, calls *Recorder, examples []string) {
	oracle, err := schemacheck.Compile(tc.schema)
	if err != nil {
		t.Fatal(err)
	}
	mend := wire.Forgiving(string(tc.schema))
	for _, c := range derive(decode(tc.schema), examples) {
		t.Run(c.name(), func(t *testing.T) {
			sent, _ := json.Marshal(c.value) // made of JSON values
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tc.tool, Arguments: json.RawMessage(sent)})
			if err != nil {
				t.Fatalf("sent %.500s: %v", sent, err)
			}
			invalid := oracle.Check(sent)
			if mended := mend(sent); invalid != nil && tc.forgiving && mended != nil {
				c.value, c.path, invalid = decode(mended), nil, oracle.Check(mended)
			}
			if err := tc.judge(c, invalid, calls.latest.Swap(nil), toolserver.Content(result.Content).String()); err != nil {
				t.Errorf("sent %.500s: %v", sent, err)
			}
		})
	}
}

// judge compares what became of a case with the library's verdict on it.
func (tc toolCheck) judge(c testCase, invalid error, call *recorded, answer string) error {
	switch {
	case invalid != nil && call != nil:
		return fmt.Errorf("it reached the handler, but is invalid: %w", invalid)
	case invalid != nil && !strings.HasPrefix(answer, string(toolserver.ErrInvalidRequest)):
		return fmt.Errorf("it is invalid, but the answer was %q", answer)
	case invalid != nil:
		return nil
	case call == nil && !c.example && tc.convertsAny() && strings.Contains(answer, " is not valid: "):
		return nil
	case call == nil:
		return fmt.Errorf("it is valid, but the answer was %q", answer)
	case call.tool != tc.tool:
		return fmt.Errorf("it reached the handler of %s", call.tool)
	}
	if tc.converts("") {
		return nil
	}
	got, err := json.Marshal(call.args)
	if err != nil {
		return err
	}
	sent := maps.Clone(c.value.(map[string]any))
	maps.DeleteFunc(sent, func(argument string, _ any) bool { return tc.converts(argument) })
	if !agree(sent, decode(got), c.path) {
		return fmt.Errorf("the handler got %.500s", got)
	}
	return nil
}

func (tc toolCheck) converts(argument string) bool {
	return slices.Contains(tc.converted, Converted{tc.tool, argument})
}

func (tc toolCheck) convertsAny() bool {
	return slices.ContainsFunc(tc.converted, func(c Converted) bool { return c.Tool == tc.tool })
}

// agree reports whether got says nothing other than sent does, and has the member at path.
// It may have gained defaults and lost undeclared members.
func agree(sent, got any, path []string) bool {
	switch sent := sent.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		for key, value := range sent {
			var rest []string
			onPath := len(path) > 0 && path[0] == key
			if onPath {
				rest = path[1:]
			}
			other, kept := members[key]
			ok = ok && (kept && agree(value, other, rest) || !kept && (!onPath || value == nil))
		}
		return ok
	case []any:
		items, ok := got.([]any)
		ok = ok && len(items) == len(sent)
		for i := 0; ok && i < len(sent); i++ {
			ok = agree(sent[i], items[i], nil)
		}
		return ok
	case json.Number:
		other, ok := got.(json.Number)
		a, _ := sent.Float64()
		b, _ := other.Float64()
		return ok && a == b
	default:
		return sent == got
	}
}

// decode reads JSON that is known to be valid, keeping numbers exact.
func decode(data []byte) (value any) {
	value, _ = jsonschema.UnmarshalJSON(bytes.NewReader(data))
	return value
}
