package wire_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/h2c/h2c/gen/wire"
)

// FuzzAgainstEncodingJSON holds the parser, and the reading and writing of scalars, to the standard library's.
func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `nul`, `truee`, `-`, `-0`, `01`, `1.`, `.5`, `1.0`, `1e2`, `1E+2`, `120e-1`, `125e-1`, `0e999999999999999999`, `-0.0e-5`,
		`9223372036854775807`, `9223372036854775808`, `-9223372036854775808.0`, `9.223372036854775807e18`, `1e19`, `1e400`, `0.000001e6`,
		`""`, `"a\"\\\/\b\f\n\r\t"`, `"\u00e9\ud83d\ude00"`, `"\ud83d"`, `"\ud83d\u0041"`, `"\ude00\ud83d"`, `"\u12"`, `"\x"`, "\"\n\"", "\"\xff\"", "\"\x7f\u2028\"", `"`,
		`[]`, `[ ]`, `[1,]`, `[,1]`, `[1 2]`, `{}`, `{"a":1,}`, `{"a" 1}`, `{1:2}`, "{\"a\" :\n[1, {\"b\":null}]\r\n}", `{}{}`, "1\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var raw json.RawMessage
		err := wire.Unmarshal(data, &raw, wire.Raw)
		if valid := json.Valid(data) && utf8.Valid(data); valid != (err == nil) {
			t.Fatalf("valid is %v, but got %v", valid, err)
		}
		checkWriting(t, string(data))
		if err != nil {
			return
		}
		if line, err := wire.Marshal(&raw, wire.Raw); err != nil || bytes.ContainsAny(line, "\r\n") || !json.Valid(line) {
			t.Errorf("written as %q, %v", line, err)
		}
		var got, want string
		if wire.Unmarshal(data, &got, wire.String) == nil && (json.Unmarshal(data, &want) != nil || got != want) {
			t.Errorf("read as %q, want %q", got, want)
		}
		checkInteger(t, string(raw))
	})
}

func checkWriting(t *testing.T, text string) {
	var back string
	written := wire.AppendString(nil, text)
	if err := json.Unmarshal(written, &back); err != nil || !utf8.Valid(written) || back != string([]rune(text)) {
		t.Errorf("%q was written as %s: %v", text, written, err)
	}
}

func checkInteger(t *testing.T, number string) {
	if _, exponent, _ := strings.Cut(strings.ToLower(number), "e"); len(exponent) > 4 {
		return // big.Rat would take too long
	}
	var got int64
	err := wire.Unmarshal([]byte(number), &got, wire.Int)
	exact, ok := new(big.Rat).SetString(number)
	fits := ok && exact.IsInt() && exact.Num().IsInt64()
	if fits != (err == nil) || fits && got != exact.Num().Int64() {
		t.Errorf("%s was read as %d, %v", number, got, err)
	}
}

// A tree is an anyOf whose variants both contain it, and which differ only after that.
type tree struct{ Left, Right *branch }

type branch struct {
	Child *tree
	Mark  bool
}

func codeTree(c *wire.Codec, v *tree) {
	variant := func(mark string) wire.Func[branch] {
		return func(c *wire.Codec, v *branch) {
			if c.Object() {
				wire.Pointer(c, "child", &v.Child, codeTree)
				wire.Required(c, mark, &v.Mark, wire.Bool)
				c.End()
			}
		}
	}
	wire.AnyOf(c, v, func(u *wire.Union, v *tree) {
		wire.Variant(u, "an object", &v.Left, variant("left"))
		wire.Variant(u, "an object", &v.Right, variant("right"))
	})
}

func TestNestedUnionsAreNotExponential(t *testing.T) {
	const depth = 90
	nest := func(leaf string) []byte {
		return []byte(strings.Repeat(`{"child":`, depth) + leaf + strings.Repeat(`,"right":true}`, depth))
	}
	var v tree
	if err := wire.Unmarshal(nest(`{"left":true}`), &v, codeTree); err != nil {
		t.Fatal(err)
	}
	if back, err := wire.Marshal(&v, codeTree); err != nil || !bytes.Equal(back, nest(`{"left":true}`)) {
		t.Errorf("written back as %s, %v", back, err)
	}
	err := wire.Unmarshal(nest(`7`), &v, codeTree)
	if want := strings.Repeat(".child", depth)[1:] + " must be an object, not a number"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnyOfDropsTheLeast(t *testing.T) {
	type pair struct{ A, B *map[string]int64 }
	only := func(name string) wire.Func[map[string]int64] {
		return func(c *wire.Codec, v *map[string]int64) {
			var n int64
			c.Object()
			wire.Omittable(c, name, &n, false, wire.Int)
			*v = map[string]int64{name: n}
		}
	}
	var v pair
	err := wire.Unmarshal([]byte(`{"b":1}`), &v, func(c *wire.Codec, v *pair) {
		wire.AnyOf(c, v, func(u *wire.Union, v *pair) {
			wire.Variant(u, "a", &v.A, only("a"))
			wire.Variant(u, "b", &v.B, only("b"))
		})
	})
	if err != nil || v.A != nil || v.B == nil || (*v.B)["b"] != 1 {
		t.Errorf("got %+v, %v; want only the variant that has b", v, err)
	}
}

func TestWhatCannotBeReadBackIsNotWritten(t *testing.T) {
	loop := tree{Left: &branch{}}
	loop.Left.Child = &loop
	failure := func(_ []byte, err error) string { return fmt.Sprint(err) }
	for got, want := range map[string]string{
		failure(wire.Marshal(new(math.NaN()), wire.Float)):                        "must be a finite number",
		failure(wire.Marshal(new(json.RawMessage(`{"a":`)), wire.Raw)):            "holds invalid JSON",
		failure(wire.Marshal(new(json.RawMessage(`[]`)), wire.RawObject)):         "must be an object, not an array",
		failure(wire.Marshal(&tree{}, codeTree)):                                  "exactly one variant set, not 0",
		failure(wire.Marshal(&tree{Left: &branch{}, Right: &branch{}}, codeTree)): "exactly one variant set, not 2",
		failure(wire.Marshal(&loop, codeTree)):                                    "nested more than 10000 deep",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}

func TestTheDeepestInputCanBeStored(t *testing.T) {
	input := []byte(strings.Repeat("[", wire.MaxDepth) + strings.Repeat("]", wire.MaxDepth))
	list := func(c *wire.Codec, v *[]json.RawMessage) { wire.List(c, v, wire.Raw) }
	stored := make([]json.RawMessage, 1)
	if err := wire.UnmarshalInput(input, &stored[0], wire.Raw); err != nil {
		t.Fatal(err)
	}
	data, err := wire.Marshal(&stored, list)
	if err != nil || wire.Unmarshal(data, &stored, list) != nil {
		t.Errorf("an input did not survive inside another value: %v", err)
	}
	if wire.UnmarshalInput(data, &stored, list) == nil {
		t.Error("an input past the limit was accepted")
	}
}

func TestProblemsAreFewAndSafeToPrint(t *testing.T) {
	var members []string
	for i := range 1000 {
		members = append(members, fmt.Sprintf(`"\u001b[2J%d%s":1`, i, strings.Repeat("x", 70)))
	}
	err := wire.Unmarshal([]byte("{"+strings.Join(members, ",")+"}"), new(struct{}), func(c *wire.Codec, _ *struct{}) {
		c.Object()
		c.Closed("a")
	})
	if text := fmt.Sprint(err); err == nil || len(text) > 1000 || strings.Contains(text, "\x1b") {
		t.Errorf("got %.2000q", text)
	}
}
