package plan

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/ecma"
	"github.com/h2c/h2c/gen/internal/format"
	"github.com/h2c/h2c/gen/internal/spec"
)

// valuesKeyword names the keyword that [spec.Schema.Values] reads.
func valuesKeyword(s *spec.Schema) string {
	if s.Has("const") {
		return "const"
	}
	return "enum"
}

// stringValues returns the strings of an enum that is spelled as alternatives, each a const with a title.
func stringValues(s *spec.Schema) (values []*doc.Node) {
	seen := map[string]bool{}
	for _, alternative := range s.Subs(alternativesKeyword(s)) {
		value := alternative.Get("const")
		if !value.Is(doc.String) || len(besideType(alternative.Schema)) > 1 || !alternative.Allows("string") || seen[value.Text] {
			return nil
		}
		values, seen[value.Text] = append(values, value), true
	}
	return values
}

func (b *builder) text(v view, h hint) (*Type, []string) {
	s := v.schema
	values, keyword := s.Values(), valuesKeyword(s)
	if values == nil {
		values, keyword = stringValues(s), alternativesKeyword(s)
	}
	if values != nil {
		t := b.begin(v, Enum, h)
		for _, value := range values {
			if value.Is(doc.String) {
				t.Values = append(t.Values, &Value{Text: value.Text})
			}
		}
		return t, []string{keyword}
	}
	t := &Type{Kind: String}
	handled := addCounts(t, s, "minLength", "maxLength")
	if pattern := s.Get("pattern"); pattern != nil {
		if _, err := ecma.Compile(pattern.Text); err == nil {
			t.Checks, handled = append(t.Checks, Check{"Pattern", []any{pattern.Text}}), append(handled, "pattern")
		}
	}
	name := s.Get("format").Str()
	if format.Named(name) != nil {
		t.Checks, b.formatted[s] = append(t.Checks, Check{"Format", []any{name}}), true
	}
	if named := b.formatTypes[name]; named != nil {
		t = &Type{Kind: External, Go: named, Format: name, Elem: t}
	}
	return t, handled
}

func addCounts(t *Type, s *spec.Schema, keywords ...string) []string {
	for _, keyword := range keywords {
		if limit := spec.Rat(s.Get(keyword)); limit != nil {
			t.Checks = append(t.Checks, Check{"M" + keyword[1:], []any{min(limit.Num().Int64(), math.MaxInt32)}})
		}
	}
	return keywords
}

// scalar builds a number, a boolean or null.
func (b *builder) scalar(v view) (t *Type, handled []string) {
	s := v.schema
	t = &Type{Kind: map[string]Kind{"integer": Int, "number": Float, "boolean": Bool, "null": Null}[v.jsonType]}
	if t.Kind == Int && allowsVastInteger(s) && fitsUint64(s) {
		t.Kind = Uint
	}
	allowed := Check{Func: "In"}
	for _, value := range s.Values() {
		if goValue := valueAs(t.Kind, value); goValue != nil {
			allowed.Args = append(allowed.Args, goValue)
		}
	}
	if allowed.Args != nil {
		t.Checks, handled = append(t.Checks, allowed), append(handled, valuesKeyword(s))
	}
	for _, bound := range [][2]string{{"minimum", "Min"}, {"exclusiveMinimum", "Above"}, {"maximum", "Max"}, {"exclusiveMaximum", "Below"}} {
		limit := spec.Rat(s.Get(bound[0]))
		if limit != nil && t.Kind != Bool && t.Kind != Null && addBound(t, bound[1], limit) {
			handled = append(handled, bound[0])
		}
	}
	if t.Kind == Int && s.Format() == "int32" {
		t.Checks = append(t.Checks, Check{"Min", []any{int64(math.MinInt32)}}, Check{"Max", []any{int64(math.MaxInt32)}})
	}
	if t.Kind == Int && strings.HasPrefix(s.Format(), "int") {
		b.formatted[s] = true
	}
	return t, handled
}

// valueAs returns a JSON value as a Go value of the kind, or nil if it is none.
func valueAs(kind Kind, value *doc.Node) any {
	switch r := spec.Rat(value); {
	case kind == Bool && value.Is(doc.Bool):
		return value.IsTrue()
	case kind == Int && r != nil && r.IsInt() && r.Num().IsInt64():
		return r.Num().Int64()
	case kind == Float && r != nil:
		if f, _ := r.Float64(); !math.IsInf(f, 0) {
			return f
		}
	}
	return nil
}

// addBound reports whether it could express the bound in the type's own numbers.
func addBound(t *Type, check string, limit *big.Rat) bool {
	if t.Kind == Float {
		f, _ := limit.Float64()
		t.Checks = append(t.Checks, Check{check, []any{f}})
		return true
	}
	whole := new(big.Int).Div(limit.Num(), limit.Denom()) // rounds down
	if !limit.IsInt() && (check == "Min" || check == "Below") {
		whole.Add(whole, big.NewInt(1))
	}
	if t.Kind == Uint && whole.IsUint64() {
		t.Checks = append(t.Checks, Check{check, []any{whole.Uint64()}})
		return true
	}
	if t.Kind == Uint || !whole.IsInt64() { // then every value of the type is inside it, or none
		return (whole.Sign() < 0) == (check == "Min" || check == "Above")
	}
	t.Checks = append(t.Checks, Check{check, []any{whole.Int64()}})
	return true
}

// beyondInt64 returns 1 for a number above the range of int64, -1 for one below it, and otherwise 0.
func beyondInt64(n *doc.Node) int {
	if r := spec.Rat(n); r != nil && r.IsInt() && !r.Num().IsInt64() {
		return r.Sign()
	}
	return 0
}

// needsRawInteger reports whether s speaks of an integer that an int64 cannot hold, unless a uint64 will do.
func needsRawInteger(s *spec.Schema) bool {
	if !s.Allows("integer") || s.Allows("number") {
		return false
	}
	named := slices.Concat(s.Values(), s.Get("examples").Elements(), []*doc.Node{s.Default()})
	return slices.ContainsFunc(named, func(n *doc.Node) bool { return beyondInt64(n) != 0 }) ||
		beyondInt64(s.Get("minimum")) > 0 || beyondInt64(s.Get("exclusiveMinimum")) > 0 ||
		beyondInt64(s.Get("maximum")) < 0 || beyondInt64(s.Get("exclusiveMaximum")) < 0 ||
		allowsVastInteger(s) && !fitsUint64(s)
}

// outermost returns the integer at one end of what s allows, or nil. step leads inwards from an exclusive bound.
func outermost(s *spec.Schema, inclusive, exclusive string, step int64) *big.Int {
	if r := spec.Rat(s.Get(inclusive)); r != nil {
		return new(big.Int).Quo(r.Num(), r.Denom())
	}
	if r := spec.Rat(s.Get(exclusive)); r != nil {
		whole := new(big.Int).Quo(r.Num(), r.Denom())
		return whole.Add(whole, big.NewInt(step))
	}
	return nil
}

func bounds(s *spec.Schema) (low, high *big.Int) {
	return outermost(s, "minimum", "exclusiveMinimum", 1), outermost(s, "maximum", "exclusiveMaximum", -1)
}

// allowsVastInteger reports whether a bound of s lets in an integer that an int64 cannot hold.
func allowsVastInteger(s *spec.Schema) bool {
	low, high := bounds(s)
	narrowed := s.Values() != nil || strings.HasPrefix(s.Format(), "int")
	return !narrowed && (low != nil && !low.IsInt64() || high != nil && !high.IsInt64())
}

func fitsUint64(s *spec.Schema) bool {
	low, high := bounds(s)
	return low != nil && low.IsUint64() && high != nil && high.IsUint64()
}

// nameValues names an enum's constants.
func (b *builder) nameValues(t *Type) {
	for _, v := range inNamingOrder(t.Values, func(v *Value) string { return v.Text }) {
		v.Name = b.names.Take(t.Name + valueWord(v.Text))
	}
}
