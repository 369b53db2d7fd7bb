package importer

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/h2c/h2c/gen/internal/diff"
	"github.com/h2c/h2c/gen/internal/doc"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // both exist; the command line comes after
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// pieces mean something to YAML.
var pieces = []string{
	"a", " ", "\n", "\n", "\t", "\r", "#", ": ", "- ", "'", `"`, `\`, "{", "]", ",", "?", "&", "*", "!", "|", "%", "---", "...", "<<", "~",
	"null", "no", "1.0", "0x1", "1_0", "2030-01-31", "=", "é", "👍", marker, "\u200d", "\u2028", "\u0085", "\ufeff", "\x00", "\u00a0", strings.Repeat("long ", 30),
}

func anyText(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "text"), "")
}

func anyValue(t *rapid.T, depth int) *doc.Node {
	switch rapid.IntRange(0, min(depth, 1)*2+1).Draw(t, "kind") {
	case 0:
		return doc.Str(anyText(t))
	case 1:
		return doc.Parse([]byte(rapid.SampledFrom([]string{"null", "true", "-0", "1e5", "1.50", "18446744073709551616", "[]", "{}"}).Draw(t, "scalar")), new(doc.Report))
	case 2:
		return doc.List(anyValue(t, depth-1), anyValue(t, depth-1))
	}
	return doc.Map().Set(anyText(t), anyValue(t, depth-1)).Set(anyText(t), anyValue(t, depth-1))
}

func TestAnyValueSurvivesBeingWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tool := doc.Map().Set("x", anyValue(t, 3)).Set("description", doc.Str(anyText(t)))
		root := doc.Map().Set("server", doc.Map().Set("instructions", doc.Str(anyText(t)))).Set("tools", doc.List(tool, tool))
		text, err := encode(root)
		if err != nil {
			t.Fatal(err)
		}
		var report doc.Report
		if read := doc.Parse(text, &report); report.Failed() || string(read.JSON()) != string(root.JSON()) {
			t.Fatalf("%s\nwas written as\n%s\n%s", root.JSON(), text, report.Err())
		}
	})
}

type object = map[string]any

// anySchema draws from few parts, so that shapes and definitions repeat, or nearly do.
func anySchema(t *rapid.T, depth int) object {
	var s object
	switch rapid.IntRange(0, 1+3*min(depth, 1)).Draw(t, "kind") {
	case 0:
		s = object{"enum": []string{"a", "b", rapid.SampledFrom([]string{"c", "d"}).Draw(t, "value")}}
	case 1:
		s = object{"$ref": rapid.SampledFrom([]string{"#/$defs/A", "#/$defs/B"}).Draw(t, "ref")}
	case 2:
		s = object{"type": "array", "items": anySchema(t, depth-1)}
	case 3:
		s = object{"anyOf": []any{anySchema(t, depth-1), object{"type": "null"}}}
	default:
		s = anyObject(t, depth)
	}
	if rapid.Bool().Draw(t, "described") {
		s["description"] = "Said here."
	}
	return s
}

func anyObject(t *rapid.T, depth int) object {
	return object{"type": "object", "properties": object{"x": anySchema(t, depth-1), "y": object{"type": "string"}}}
}

func TestNamingShapesChangesNoMeaning(t *testing.T) {
	named := 0
	rapid.Check(t, func(t *rapid.T) {
		whole := func() object {
			s := anyObject(t, 3)
			s["$defs"] = object{"A": anyObject(t, 1), "B": anyObject(t, 1)}
			if rapid.Bool().Draw(t, "old") {
				s["$schema"] = "http://json-schema.org/draft-07/schema#"
			}
			return s
		}
		data, _ := json.Marshal(object{"tools": []object{{"name": "a", "inputSchema": whole(), "outputSchema": whole()}, {"name": "b", "inputSchema": whole()}}})
		original, err := diff.Load("server", data)
		if err != nil {
			t.Fatal(err)
		}
		file, err := write("spec", withNamedShapes(doc.Parse(data, new(doc.Report)), true))
		if err == nil {
			err = sameAs(original, "spec", file)
		}
		if err != nil {
			t.Fatalf("%v\n%s\n%s", err, data, file.YAML)
		}
		named += len(file.Spec.Types)
	})
	if named == 0 {
		t.Error("no shape was named")
	}
}
