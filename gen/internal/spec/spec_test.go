package spec_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/golden"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/schemacheck"
)

const testdata = "../../../testdata/gen/"

func validSpecs(t testing.TB) []string {
	return append(golden.Files(t, testdata+"cases/*"), "../fixture/tools.yaml", "../project/starter.yaml")
}

func normal(t *testing.T, text string) []byte {
	t.Helper()
	s, _, err := spec.Load("spec", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s.Normal()
}

func decoded(t *testing.T, data []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// TestFindings compares what is said about each spec in testdata/gen/errors with the .txt file beside it.
func TestFindings(t *testing.T) {
	for _, path := range golden.Files(t, testdata+"errors/*.[yj]*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			_, warnings, err := spec.Load(filepath.Base(path), []byte(golden.Read(t, path)))
			got := strings.TrimLeft(warnings.Error()+"\n", "\n")
			if err != nil {
				got = err.Error() + "\nfailed\n"
			}
			golden.Check(t, strings.TrimSuffix(path, filepath.Ext(path))+".txt", got)
		})
	}
}

func TestASpecAsPeopleSaveIt(t *testing.T) {
	const clean = `server: {version: "1.10", closedInputs: true}
tools:
  - name: "404"
    description: "Größe 😀"
    annotations: {readOnlyHint: true}
    inputSchema:
      type: object
      properties:
        "on": {type: string, enum: ["on", "no", "2024-01-01"]}
        b: {type: boolean, default: false}
        c: {type: [integer, "null"], maximum: 16}
      required: ["on"]
`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	var tree any
	if err := yaml.Unmarshal([]byte(clean), &tree); err != nil {
		t.Fatal(err)
	}
	asJSON, _ := json.MarshalIndent(tree, "", "\t")
	for name, text := range map[string]string{
		"CRLF and a BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         utf16,
		"markers":        "# a comment\n---\n" + clean + "---\n",
		"no quotes":      strings.NewReplacer(`"`, "", "true", "yes", "false", "off", "16", "0x10").Replace(clean),
		"JSON":           "\ufeff" + strings.Replace(string(asJSON), "😀", `\ud83d\ude00`, 1),
		"merge keys": "x-base: &base {type: string, default: false}\n" +
			strings.Replace(clean, "{type: boolean, default: false}", "{type: boolean, <<: [*base, {default: true}]}", 1),
	} {
		if diff := cmp.Diff(decoded(t, normal(t, clean)), decoded(t, normal(t, text))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestUnquotedBooleansInValues(t *testing.T) {
	const quoted = `types: {Flag: {type: boolean}}
tools:
  - name: a
    http: {method: POST, path: /a, defaults: {named: true}}
    examples: [{named: true, inner: {word: "on", other: false}}]
    inputSchema:
      properties:
        named: {$ref: '#/types/Flag', default: false}
        list: {prefixItems: [{type: string}], items: {type: boolean}, default: ["on", true]}
        inner:
          anyOf: [{type: "null"}, {properties: {word: {type: [string, boolean]}}, additionalProperties: {type: boolean}}]
          default: {word: "on", other: true}
`
	unquoted := strings.NewReplacer(`"on"`, "on", "true", "on", "false", "no").Replace(quoted)
	if diff := cmp.Diff(string(normal(t, quoted)), string(normal(t, unquoted))); diff != "" {
		t.Error(diff)
	}
}

func TestPublishedSchemasKeepTheirMeaning(t *testing.T) {
	for name, c := range map[string]struct{ keywords, valid, invalid string }{
		"a pointer into a tuple": {
			`"properties": {"a": {"items": [{"type": "string"}, {"$ref": "#/properties/a/items/0"}]}}`, `["x", "y"]`, `["x", 1]`,
		},
		"a pointer under an unknown keyword": {
			`"properties": {"a": {"$ref": "#/components/L"}}, "$defs": {"L": false},
			"components": {"L": {"type": "array", "items": {"$ref": "#/components/L"}}}`, `[[]]`, `[1]`,
		},
		"types of its own": {
			`"properties": {"a": {"$ref": "#/types/T"}}, "types": {"T": {"type": "string"}}`, `"x"`, `1`,
		},
		"an $id as a base": {
			`"properties": {"a": {"$id": "a.json", "$ref": "#/$defs/T", "$defs": {"T": {"type": "string"}}}}, "$defs": {"T": {}}`, `"x"`, `1`,
		},
		"$recursiveRef": {
			`"$schema": "https://json-schema.org/draft/2019-09/schema", "properties": {"a": {"$recursiveRef": "#"}}`, `{}`, `1`,
		},
		"an empty enum": {`"properties": {"a": {"items": {"enum": []}}}`, `[]`, `[1]`},
	} {
		s, _, err := spec.Load("spec", []byte(`[{"name": "a", "inputSchema": {`+c.keywords+`}}]`))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		published := string(s.Tools[0].InputSchema())
		check := schemacheck.Lazy(published)
		if check([]byte(`{"a":`+c.valid+`}`)) != nil || check([]byte(`{"a":`+c.invalid+`}`)) == nil {
			t.Errorf("%s: %s should take %s and not %s", name, published, c.valid, c.invalid)
		}
	}
}

func TestLimits(t *testing.T) {
	aliases := func(count int, value string) string {
		text := []byte("a0: &a0 []\n")
		for i := range count {
			text = fmt.Appendf(text, "a%d: &a%[1]d "+value+"\n", i+1, i)
		}
		return string(text)
	}
	bomb, chain := aliases(40, "[*a%d, *a%[2]d]"), aliases(101, "[*a%d]")
	references := []byte("tools: []\ntypes:\n  T101: {}\n")
	for i := range 101 {
		references = fmt.Appendf(references, "  T%d: {$ref: '#/types/T%d'}\n", i, i+1)
	}
	deep := strings.Repeat("[", 101) + strings.Repeat("]", 101)
	for text, want := range map[string]string{
		bomb:                               "with its aliases expanded, the file is larger than 16 MB",
		strings.Repeat("#", doc.MaxSize+1): "the file is larger than 16 MB",
		string(references):                 "or on for 100 steps",
		chain:                              "nested more than 100 deep",
		deep:                               "nested more than 100 deep",
		"tools: " + deep:                   "nested more than 100 deep",
		"tools:\n- name: caf\xe9":          "spec:2:1: invalid YAML: ",
	} {
		if _, _, err := spec.Load("spec", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

// Each default reaches every type, and must not pay for all of them again.
func TestDefaultsAmongLinkedTypes(t *testing.T) {
	load := func(types int, lastDefault string) error {
		text := []byte("tools: []\ntypes:\n")
		for i := range types {
			text = fmt.Appendf(text, "  T%d: {type: object, properties: {next: {$ref: '#/types/T%d', default: {}}}}\n", i, i+1)
		}
		text = fmt.Appendf(text, "  T%d: {properties: {next: {$ref: '#/types/T0', default: %s}}}\n", types, lastDefault)
		_, _, err := spec.Load("spec", text)
		return err
	}
	if got, want := fmt.Sprint(load(3, "{next: 1}")), "spec:6:57: the default breaks its schema: next: got number, want object"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	allocations := func(types int) float64 { return testing.AllocsPerRun(1, func() { _ = load(types, "{}") }) }
	if few, many := allocations(20), allocations(160); many > 16*few {
		t.Errorf("8 times the types took %.0f times the allocations", many/few)
	}
}

func TestTheNormalFormIsItsOwnNormalForm(t *testing.T) {
	for _, path := range validSpecs(t) {
		once := normal(t, golden.Read(t, path))
		if diff := cmp.Diff(decoded(t, once), decoded(t, normal(t, string(once)))); diff != "" {
			t.Errorf("%s:\n%s", path, diff)
		}
	}
}

func TestACapturedListIsServedBackAsItWas(t *testing.T) {
	text := golden.Read(t, testdata+"cases/captured.json")
	s, _, err := spec.Load("captured.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	served := doc.List()
	for _, tool := range s.Tools {
		served.Items = append(served.Items, tool.Descriptor())
	}
	if diff := cmp.Diff(decoded(t, []byte(text)), decoded(t, doc.Map().Set("tools", served).JSON())); diff != "" {
		t.Error(diff)
	}
}

func TestEditorSchema(t *testing.T) {
	golden.Check(t, "../../spec.schema.json", string(spec.EditorSchema()))
	editor, err := schemacheck.Compile(spec.EditorSchema())
	if err != nil {
		t.Fatal(err)
	}
	check := func(path string) error {
		return editor.Check(doc.Parse([]byte(golden.Read(t, path)), new(doc.Report)).JSON())
	}
	for _, path := range []string{"../fixture/tools.yaml", "../project/starter.yaml", "../fixture/generated/schema.json", testdata + "cases/captured.json"} {
		if err := check(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, path := range []string{"keys.yaml", "schemas.yaml", "routes.yaml"} {
		if check(testdata+"errors/"+path) == nil {
			t.Errorf("an editor would find nothing wrong with %s", path)
		}
	}
}
