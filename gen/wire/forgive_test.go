package wire_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/h2c/h2c/gen/wire"
)

func TestForgiving(t *testing.T) {
	const (
		unchanged = ""
		integer   = `{"type":"integer"}`
		point     = `{"type":"object","properties":{"x":` + integer + `,"y":` + integer + `},"required":["x"]}`
		tagged    = `{"oneOf":[{"properties":{"is":{"const":"n"},"v":` + integer + `}},{"properties":{"is":{"const":"s"},"v":{"type":"string"}}}]}`
	)
	for _, c := range []struct{ name, schema, sent, want string }{
		{"an integer", integer, `"5"`, `5`},
		{"a large one keeps its digits", integer, `"9007199254740993"`, `9007199254740993`},
		{"a number", `{"type":"number"}`, `"-1.5e3"`, `-1.5e3`},
		{"a boolean", `{"type":["boolean","null"]}`, `"false"`, `false`},
		{"an array, and what is in it", `{"type":"array","items":` + integer + `}`, `" [1, \"2\"] "`, `[1,2]`},
		{"an object, and what is in it", point, `"{\"x\": \"1\", \"y\": null}"`, `{"x": 1}`},
		{"null for an optional property", point, `{"y":null,"x":1}`, `{"x":1}`},
		{"only nulls", `{"properties":{"a":` + integer + `,"b":` + integer + `}}`, `{ "a":null, "b":null }`, `{}`},
		{"a tuple", `{"prefixItems":[{"type":"string"}],"items":` + integer + `}`, `["1","2"]`, `["1",2]`},
		{"maps and patterns", `{"patternProperties":{"^s":{"type":"string"}},"additionalProperties":` + integer + `}`, `{"s":"1","n":"2"}`, `{"s":"1","n":2}`},
		{"parts", `{"allOf":[` + point + `,{"properties":{"z":` + integer + `}}]}`, `{"x":"1","z":"2"}`, `{"x":1,"z":2}`},
		{"a recursive type", `{"type":["array","integer"],"items":{"$ref":"#"}}`, `[["1"],"[2]"]`, `[[1],[2]]`},
		{"a reference to a name like an index", `{"properties":{"-1":` + integer + `,"+1":{"$ref":"#/properties/-1"}}}`, `{"+1":"2"}`, `{"+1":2}`},
		{"a word or a number", `{"anyOf":[{"enum":["auto"]},` + integer + `]}`, `"5"`, `5`},
		{"an enum of numbers", `{"enum":[1,2]}`, `"2"`, `2`},
		{"the variant that a tag names", tagged, `{"is":"n","v":"1"}`, `{"is":"n","v":1}`},
		{"a repeated key stays, to be refused", point, `{"x":"1","x":2}`, `{"x":1,"x":2}`},

		{"text where text is allowed", `{"type":["string","integer"],"minLength":2}`, `"5"`, unchanged},
		{"text where anything is", `{}`, `"{}"`, unchanged},
		{"the other variant", tagged, `{"is":"s","v":"1"}`, unchanged},
		{"null where null is allowed", `{"properties":{"a":{"anyOf":[` + integer + `,{"type":"null"}]},"b":{}}}`, `{"a":null,"b":null}`, unchanged},
		{"null for a required property", point, `{"x":null}`, unchanged},
		{"null for an unknown one", `{"additionalProperties":false}`, `{"a":null}`, unchanged},
		{"null in a list", `{"items":` + integer + `}`, `[null]`, unchanged},
		{"null in a string", `{"type":["integer","null"]}`, `"null"`, unchanged},
		{"a number for a string", `{"type":"string"}`, `5`, unchanged},
		{"a number for a boolean", `{"type":"boolean"}`, `"1"`, unchanged},
		{"a fraction for an integer", integer, `"1.5"`, unchanged},
		{"one item for a list", `{"type":"array"}`, `"5"`, unchanged},
		{"a string in a string", integer, `"\"5\""`, unchanged},
		{"what is not JSON", `{"items":{"type":["number","boolean","object"]}}`, `["", " 5", "05", "1,000", "NaN", "True", "{'a': 1}"]`, unchanged},
		{
			"two readings",
			`{"anyOf":[{"properties":{"a":` + integer + `,"b":{"type":"string"}}},{"properties":{"a":{"type":"string"},"b":` + integer + `}}]}`,
			`{"a":"1","b":"2"}`, unchanged,
		},
	} {
		if got := string(wire.Forgiving(c.schema)([]byte(c.sent))); got != c.want {
			t.Errorf("%s: %s became %q, want %q", c.name, c.sent, got, c.want)
		}
	}
}

// Each level has two alternatives that lead on, so trying them afresh would never end.
func TestForgivingNestedAlternatives(t *testing.T) {
	const list = `{"type":"array","items":{"$ref":"#"}}`
	mend := wire.Forgiving(`{"anyOf":[` + list + `,` + list + `,{"type":"integer"}]}`)
	nested := func(inner string) string { return strings.Repeat("[", 90) + inner + strings.Repeat("]", 90) }
	if got := string(mend([]byte(nested(`"1"`)))); got != nested("1") {
		t.Errorf("got %s", got)
	}
	quoted := "1"
	for range 90 {
		quoted = `["` + strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`).Replace(quoted) + `"]`
	}
	if got := mend([]byte(quoted)); got != nil {
		t.Errorf("90 strings inside each other became %.100s", got)
	}
}

func BenchmarkForgiving(b *testing.B) {
	mend := wire.Forgiving(`{"items":{"$ref":"#/$defs/Row"},"$defs":{"Row":{"properties":{"n":{"type":"integer"},"s":{"type":"string"}}}}}`)
	for _, rows := range []int{1, 10_000, 500_000} {
		data := []byte("[" + strings.Repeat(`{"n":"5","s":null},`, rows-1) + `{"n":"5","s":null}]`)
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				mend(data)
			}
		})
	}
}
