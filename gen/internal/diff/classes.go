package diff

import (
	"slices"
	"strconv"

	"github.com/h2c/h2c/gen/internal/doc"
)

// classify numbers the schemas so that those which unfold to the same tree, however they use references, are equal.
// After that, telling whether something changed takes one comparison, and never depends on understanding it.
func (g *graph) classify() {
	parents := make([][]*schema, len(g.schemas))
	for _, s := range g.schemas {
		for _, subs := range s.subs {
			for _, child := range subs {
				parents[child.id] = append(parents[child.id], s)
			}
		}
	}
	meanings := g.partition(parents, func(s *schema) string {
		unknown := filter(s.notes, func(n note) bool { return n.unknown })
		return unordered(append(each(s.plain.Members, plainText), each(unknown, note.text)...))
	})
	wordings := g.partition(parents, func(s *schema) string {
		return strconv.Itoa(meanings[s.id]) + " " + unordered(each(s.notes, note.text))
	})
	for _, s := range g.schemas {
		s.meaning, s.wording = meanings[s.id], wordings[s.id]
	}
}

// plainText is canonical for a constraint, whose lists are all sets.
func plainText(m doc.Member) string {
	if m.Value.Is(doc.Array) {
		return m.Key + "[" + unordered(each(m.Value.Items, canonical)) + "]"
	}
	return m.Key + "=" + canonical(m.Value)
}

// partition returns a class for each schema: the coarsest in which members agree on their label and their children's classes.
// It splits classes until none needs it, and after a split looks again only at the parents of what moved.
func (g *graph) partition(parents [][]*schema, label func(*schema) string) []int {
	p := &classes{of: make([]int, len(g.schemas)), sizes: []int{len(g.schemas)}}
	p.split(g.schemas, label)
	for suspects := g.schemas; len(suspects) > 0; {
		moved := p.split(suspects, p.children)
		suspects = nil
		for _, s := range moved {
			suspects = append(suspects, parents[s.id]...)
		}
		slices.SortFunc(suspects, func(a, b *schema) int { return a.id - b.id })
		suspects = slices.Compact(suspects)
	}
	return p.of
}

type classes struct {
	of    []int // by schema
	sizes []int // by class
}

// split parts the suspects from the rest of their class, and from each other by signature. It returns those that moved.
func (p *classes) split(suspects []*schema, signature func(*schema) string) (moved []*schema) {
	var leaving [][]*schema
	for class, members := range groupBy(suspects, func(s *schema) int { return p.of[s.id] }) {
		var stays []*schema // the largest group keeps the number if nothing else does, so that little moves
		for _, group := range groupBy(members, signature) {
			if len(members) == p.sizes[class] && len(group) > len(stays) {
				stays, group = group, stays
			}
			if group != nil {
				leaving = append(leaving, group)
			}
		}
	}
	for _, group := range leaving {
		p.sizes[p.of[group[0].id]] -= len(group)
		for _, s := range group {
			p.of[s.id] = len(p.sizes)
		}
		p.sizes = append(p.sizes, len(group))
	}
	return slices.Concat(leaving...)
}

func (p *classes) children(s *schema) string {
	var edges []string
	for keyword, subs := range s.subs {
		for _, child := range subs {
			edges = append(edges, keyword+strconv.Quote(child.key)+strconv.Itoa(p.of[child.id]))
		}
	}
	return unordered(edges)
}
