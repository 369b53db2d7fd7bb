package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
)

// Schemas can be combined in exponentially many ways. These keep the work on one input or output in proportion to the specs.
const (
	baseSteps      = 10_000
	stepsPerSchema = 10
)

// A comparison holds the old and the new version of one input or output against each other.
//
// Each step reports how two schemas differ in themselves, and leads to pairs of their parts. If no pair that is
// reached has a breaking difference, then by induction on the value whatever one side sends, the other accepts.
// So a pair needs only one visit, and the choice of pairs affects only how much can be proved.
type comparison struct {
	*analysis
	found   reporter
	steps   int
	visited map[pair]bool

	// A trial asks whether a pair would break, and reports nothing.
	trying bool
	broke  bool
	tried  map[pair]bool
}

type pair struct {
	before, after string
	anyProperty   bool
}

func (a *analysis) compare(found reporter, p *place, before, after *schema) {
	c := &comparison{analysis: a, found: found, visited: map[pair]bool{}, tried: map[pair]bool{}}
	c.descend(p, conjunction{before}, conjunction{after})
	if c.steps > c.maxSteps {
		c.giveUp(p, conjunction{before}, conjunction{after})
	}
}

func (c *comparison) report(p *place, r rule, format string, args ...any) {
	if !c.trying {
		c.found(p, r, format, args...)
	} else if r.effect[p.direction] == Breaking {
		c.broke = true
	}
}

// breaks runs a step as a trial.
func (c *comparison) breaks(step func()) bool {
	trying, broke := c.trying, c.broke
	defer func() { c.trying, c.broke = trying, broke }()
	c.trying, c.broke = true, false
	step()
	return c.broke
}

// countStep counts a step, and reports whether it may be taken.
func (c *comparison) countStep() bool {
	c.steps++
	return c.steps <= c.maxSteps
}

func (c *comparison) giveUp(p *place, before, after conjunction) {
	if before.key(byMeaning) == after.key(byMeaning) {
		c.report(p, annotationChanged, "an annotation changed somewhere inside")
	} else {
		c.report(p, tooComplex, "it changed, and has too many combinations to check")
	}
}

func (c *comparison) descend(p *place, before, after conjunction) {
	if before.key(byWording) == after.key(byWording) {
		return
	}
	key := pair{before.key(byID), after.key(byID), p.anyProperty}
	if !c.trying {
		if !c.visited[key] {
			c.visited[key] = true
			c.compareSchemas(p, before, after)
		}
		return
	}
	if _, known := c.tried[key]; !known {
		c.tried[key] = false // what a recursive schema finds when it meets itself
		c.tried[key] = c.breaks(func() { c.compareSchemas(p, before, after) })
	}
	c.broke = c.broke || c.tried[key]
}

func (c *comparison) compareSchemas(p *place, before, after conjunction) {
	if !c.countStep() {
		return
	}
	if len(after) > 0 {
		p = p.at(after[0].pos)
	}
	was, is := c.union(before), c.union(after)
	if was.tooMany || is.tooMany {
		c.giveUp(p, before, after)
		return
	}
	var lost, gained bool
	for _, kind := range kinds {
		olds, news := was.of(kind), is.of(kind)
		lost, gained = lost || olds != nil && news == nil, gained || olds == nil && news != nil
		if olds != nil && news != nil {
			s := &site{place: p, whole: slices.Concat(before, after), nullable: len(olds) < len(was.variants) || len(news) < len(is.variants)}
			c.compareEnums(s, olds, news)
			c.compareUnions(s, olds, news)
		}
	}
	if r, ok := choose(lost, gained, typeRemoved, typeAdded, typeChanged); ok {
		c.report(p, r, "the type was %s and is now %s", typeOf(was.variants), typeOf(is.variants))
	}
}

// choose returns the rule for having lost something, gained something, or both.
func choose(lost, gained bool, ifLost, ifGained, ifBoth rule) (r rule, changed bool) {
	switch {
	case lost && gained:
		return ifBoth, true
	case lost:
		return ifLost, true
	}
	return ifGained, gained
}

func typeOf(variants []*variant) string {
	var names []string
	for _, kind := range kinds {
		switch of := (union{variants: variants}).of(kind); {
		case of == nil:
		case slices.ContainsFunc(of, func(v *variant) bool { return !v.integer }):
			names = append(names, string(kind))
		default:
			names = append(names, "integer")
		}
	}
	if len(names) == len(kinds) {
		return "anything"
	}
	return cmp.Or(strings.Join(names, " or "), "nothing")
}

// A site is a value whose variants of one type are being compared.
type site struct {
	*place
	whole    conjunction // its old and new schemas
	nullable bool        // it has other types too, should this one be null
}

// compareVariants compares two of one type. p is the site's place, or names the variant.
func (c *comparison) compareVariants(s *site, p *place, before, after *variant) {
	if !c.countStep() {
		return
	}
	p = p.at(after.pos())
	c.compareRemarks(s, p, before, after)
	c.compareLists(p, before, after)
	c.compareLimits(p, before, after)
	c.compareTexts(p, "format", before.formats(), after.formats(), formatRemoved, formatAdded, formatChanged)
	switch before.kind {
	case doc.String:
		c.compareTexts(p, "pattern", before.parts.plain("pattern"), after.parts.plain("pattern"), patternRemoved, patternAdded, patternChanged)
	case doc.Number:
		c.compareSteps(p, before, after)
	case doc.Array:
		c.compareArrays(p, before, after)
	case doc.Object:
		c.compareObjects(p, before, after)
	}
}

// compareRemarks compares what matters even to variants whose values are known: conditions and notes.
func (c *comparison) compareRemarks(s *site, p *place, before, after *variant) {
	c.compareConditions(s.place, before, after)
	compareNotes(c.report, s.notesOf(before), s.notesOf(after), func(n note) *place {
		if slices.ContainsFunc(s.whole, func(whole *schema) bool { return slices.Contains(whole.notes, n) }) {
			return s.place
		}
		return p
	})
}

// notesOf returns the notes of a variant. Those that null shares with other types are left to them,
// since a nullable value may have its description beside the anyOf or inside it.
func (s *site) notesOf(v *variant) (notes []note) {
	for _, part := range v.parts {
		shared := v.kind == doc.Null && s.nullable && len(part.plain.Get("type").Elements()) != 1
		notes = append(notes, filter(part.notes, func(n note) bool { return n.unknown || !shared })...)
	}
	return notes
}
