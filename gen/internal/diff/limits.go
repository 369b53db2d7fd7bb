package diff

import (
	"cmp"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/schemacheck"
)

// An end of a range is the sign of a step into the range.
type end int

const (
	lower end = 1
	upper end = -1
)

// limitKeywords holds the keywords that bound a type's size or value: the inclusive one first.
var limitKeywords = map[doc.Kind]map[end][]string{
	doc.Number: {lower: {"minimum", "exclusiveMinimum"}, upper: {"maximum", "exclusiveMaximum"}},
	doc.String: {lower: {"minLength"}, upper: {"maxLength"}},
	doc.Array:  {lower: {"minItems"}, upper: {"maxItems"}},
	doc.Object: {lower: {"minProperties"}, upper: {"maxProperties"}},
}

// A bound is one end of a range.
type bound struct {
	end
	value     *big.Rat // nil if there is none
	exclusive bool
	keyword   string
	written   *doc.Node
}

func (b bound) allows(x *big.Rat) bool {
	if b.value == nil {
		return true
	}
	inside := x.Cmp(b.value) * int(b.end)
	return inside > 0 || inside == 0 && !b.exclusive
}

// tighter reports whether b refuses something that other allows.
func (b bound) tighter(other bound) bool {
	if b.value == nil || other.value == nil {
		return b.value != nil
	}
	inside := b.value.Cmp(other.value) * int(b.end)
	return inside > 0 || inside == 0 && b.exclusive && !other.exclusive
}

// whole returns the inclusive bound that allows the same integers.
func (b bound) whole() bound {
	if b.value == nil {
		return b
	}
	n := new(big.Rat).SetInt(new(big.Int).Quo(b.value.Num(), b.value.Denom()))
	if !b.allows(n) {
		n.Add(n, big.NewRat(int64(b.end), 1))
	}
	b.value, b.exclusive = n, false
	return b
}

func (b bound) String() string {
	if b.written == nil {
		return "none"
	}
	return b.keyword + " " + show(b.written)
}

// bound returns the tightest that v has at one end.
func (a *analysis) bound(v *variant, e end) bound {
	tightest := bound{end: e}
	if v.kind != doc.Number && e == lower {
		tightest.value = new(big.Rat) // no size is negative
	}
	for i, keyword := range limitKeywords[v.kind][e] {
		values := v.parts.plain(keyword)
		if keyword == "maxItems" {
			values = append(values, a.tupleLength(v)...)
		}
		for _, written := range values {
			if b := (bound{e, spec.Rat(written), i > 0, keyword, written}); b.tighter(tightest) {
				tightest = b
			}
		}
	}
	return tightest
}

func (c *comparison) compareLimits(p *place, before, after *variant) {
	for e, name := range map[end]string{lower: "lower", upper: "upper"} {
		was, is := c.bound(before, e), c.bound(after, e)
		if before.integer || after.integer { // a change to or from integer has its own finding
			was, is = was.whole(), is.whole()
		}
		if r, ok := choose(is.tighter(was), was.tighter(is), limitTightened, limitLoosened, limitTightened); ok {
			c.report(p.on(is.written), r, "the %s limit was %s and is now %s", name, was, is)
		}
	}
}

// step returns the number of which all of v's values are multiples, or nil.
func (v *variant) step() (step *big.Rat) {
	factors := each(v.parts.plain("multipleOf"), spec.Rat)
	if v.integer {
		factors = append(factors, big.NewRat(1, 1))
	}
	for _, factor := range factors {
		if step == nil {
			step = factor
		}
		ratio := new(big.Rat).Quo(step, factor)
		step = ratio.Mul(step, new(big.Rat).SetInt(ratio.Denom())) // their least common multiple
	}
	return step
}

// divides reports whether x is a multiple of step. A nil step divides everything, and only it divides nil.
func divides(step, x *big.Rat) bool {
	return step == nil || x != nil && new(big.Rat).Quo(x, step).IsInt()
}

func (c *comparison) compareSteps(p *place, before, after *variant) {
	was, is := before.step(), after.step()
	lost, gained := !divides(is, was), !divides(was, is)
	if slices.Concat(before.parts, after.parts).plain("multipleOf") == nil {
		if r, ok := choose(lost, gained, typeRemoved, typeAdded, typeChanged); ok {
			c.report(p, r, "the type was %s and is now %s", typeOf([]*variant{before}), typeOf([]*variant{after}))
		}
	} else if r, ok := choose(lost, gained, limitTightened, limitLoosened, constraintChanged); ok {
		c.report(p, r, "it was %s and is now %s", showStep(was), showStep(is))
	}
}

func showStep(step *big.Rat) string {
	if step == nil {
		return "any number"
	}
	digits, _ := step.FloatPrec()
	return "a multiple of " + step.FloatString(digits)
}

// compareTexts compares the patterns or the formats that apply, of which none is known to include another.
func (c *comparison) compareTexts(p *place, keyword string, was, is []*doc.Node, removed, added, changed rule) {
	gone, come := cmp.Or(missing(was, is, canonical)...), cmp.Or(missing(is, was, canonical)...)
	if r, ok := choose(gone != nil, come != nil, removed, added, changed); ok {
		c.report(p.on(come), r, "the %s was %s and is now %s", keyword, show(gone), show(come))
	}
}

// withinLimits reports whether a comparable value of v's type meets v's bounds, step and patterns.
func (a *analysis) withinLimits(v *variant, value *doc.Node) bool {
	inRange := func(x *big.Rat) bool { return a.bound(v, lower).allows(x) && a.bound(v, upper).allows(x) }
	switch value.Kind {
	case doc.Number:
		return inRange(spec.Rat(value)) && divides(v.step(), spec.Rat(value))
	case doc.String:
		fails := func(pattern *doc.Node) bool { return !a.matches(pattern.Text, value.Text) }
		return inRange(big.NewRat(int64(utf8.RuneCountInString(value.Text)), 1)) && !slices.ContainsFunc(v.parts.plain("pattern"), fails)
	}
	return true
}

func (a *analysis) matches(pattern, text string) bool {
	if a.patterns[pattern] == nil {
		compiled, _ := schemacheck.CompilePattern(pattern) // the loader keeps no pattern that fails to
		a.patterns[pattern] = compiled.MatchString
	}
	return a.patterns[pattern](text)
}
