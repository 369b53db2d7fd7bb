package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
)

// maxCandidates is the most variants that one is tried against, so that large unions stay linear.
const maxCandidates = 64

func atMost(candidates []*variant) []*variant {
	return candidates[:min(len(candidates), maxCandidates)]
}

// compareUnions gives each variant that can be sent a partner that may receive it, and compares the two.
// Enums are not its business.
func (c *comparison) compareUnions(s *site, olds, news []*variant) {
	unlisted := func(v *variant) bool { return !v.isEnum() }
	olds, news = filter(olds, unlisted), filter(news, unlisted)
	switch {
	case olds == nil && news == nil:
		return
	case olds == nil:
		c.report(s.place, enumRemoved, notOnlyListed)
		return
	case news == nil:
		c.report(s.place, enumAdded, onlyListed)
		return
	case len(olds) == 1 && len(news) == 1:
		c.compareVariants(s, s.place, olds[0], news[0])
		return
	}
	m := &matching{comparison: c, site: s, senders: olds, receivers: news, partner: map[*variant]*variant{}}
	if s.direction == output {
		m.senders, m.receivers = news, olds
	}
	m.match()
	for _, sender := range filter(m.senders, m.isTaken) {
		m.compare(sender, m.partner[sender])
	}
	for _, v := range filter(olds, m.isFree) {
		c.report(c.placeOf(s, v), variantRemoved, "%s is no longer allowed", describe(v))
	}
	for _, v := range filter(news, m.isFree) {
		c.report(c.placeOf(s, v).at(v.pos()), variantAdded, "%s is now allowed", describe(v))
	}
}

// A matching pairs the variants of two unions. The senders are the old ones of an input, or the new ones of an output.
type matching struct {
	*comparison
	site               *site
	senders, receivers []*variant
	partner            map[*variant]*variant // both ways; a receiver may serve several senders
}

func (m *matching) isFree(v *variant) bool  { return m.partner[v] == nil }
func (m *matching) isTaken(v *variant) bool { return m.partner[v] != nil }

func (m *matching) compare(sender, receiver *variant) {
	before, after := sender, receiver
	if m.site.direction == output {
		before, after = receiver, sender
	}
	m.compareVariants(m.site, m.placeOf(m.site, before), before, after)
}

// match pairs the variants that are evidently the same, and then tries the rest against what is left.
func (m *matching) match() {
	for _, key := range []func(*variant) string{ownWording, ownMeaning, m.tag} {
		alike := groupBy(filter(m.receivers, m.isFree), key)
		delete(alike, "")
		for _, sender := range filter(m.senders, m.isFree) {
			m.pick(sender, atMost(alike[key(sender)]))
		}
	}
	left := atMost(filter(m.receivers, m.isFree))
	for _, sender := range filter(m.senders, m.isFree) {
		overlaps := func(receiver *variant) bool { return !m.excludes(sender, receiver, maxTagDepth) }
		if candidates := filter(left, overlaps); candidates != nil {
			m.pick(sender, candidates)
		} else if candidates := m.accepting(sender, filter(atMost(m.receivers), overlaps)); candidates != nil {
			m.pick(sender, candidates)
		}
	}
}

// pick takes the closest candidate that accepts the sender. If none does, the closest explains best why not.
func (m *matching) pick(sender *variant, candidates []*variant) {
	if len(candidates) == 0 {
		return
	}
	if len(candidates) > 1 {
		if accepting := m.accepting(sender, candidates); accepting != nil {
			candidates = accepting
		}
	}
	best := slices.MinFunc(candidates, func(a, b *variant) int { return cmp.Compare(distance(sender, a), distance(sender, b)) })
	m.partner[sender], m.partner[best] = best, sender
}

func (m *matching) accepting(sender *variant, candidates []*variant) []*variant {
	return filter(candidates, func(receiver *variant) bool { return !m.breaks(func() { m.compare(sender, receiver) }) })
}

// distance counts the properties that only one of two variants has.
func distance(a, b *variant) int {
	ours, theirs := a.declared(), b.declared()
	return 2*len(keysOf(ours, theirs)) - len(ours) - len(theirs)
}

// own returns the parts that v does not share with its siblings.
func (v *variant) own() conjunction {
	return filter(v.parts, func(s *schema) bool { return !s.has("anyOf") && !s.has("oneOf") })
}

func ownWording(v *variant) string { return v.own().key(byWording) }
func ownMeaning(v *variant) string { return v.own().key(byMeaning) }

// tag returns what tells an object from its siblings, such as type="text": its required properties that have one value.
func (a *analysis) tag(v *variant) string {
	var tags []string
	for name := range v.required() {
		if u := a.union(a.property(v, name)); len(u.variants) == 1 && len(u.variants[0].values) == 1 {
			for _, value := range u.variants[0].values {
				tags = append(tags, name+"="+show(value))
			}
		}
	}
	return unordered(tags)
}

func (a *analysis) placeOf(s *site, v *variant) *place {
	if tag := a.tag(v); tag != "" {
		return s.enter("[" + tag + "]")
	}
	return s.place
}

func describe(v *variant) string {
	if names := slices.Sorted(maps.Keys(v.declared())); v.kind == doc.Object && names != nil {
		return "an object with " + strings.Join(names, ", ")
	}
	return "a kind of " + typeOf([]*variant{v})
}
