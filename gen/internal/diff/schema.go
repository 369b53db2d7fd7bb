package diff

import (
	"slices"
	"strconv"

	"github.com/h2c/h2c/gen/internal/doc"
)

// A schema is a published JSON Schema in one spelling, with its references followed. Schemas form a graph with cycles.
type schema struct {
	*keywords // shared with the schemas that only add notes to this one
	notes     []note

	id      int // its index among all schemas
	meaning int // equal for schemas that constrain values in the same words
	wording int // equal for those that also have the same notes
}

type keywords struct {
	pos        doc.Pos
	plain      *doc.Node        // the constraints that hold no schemas
	subs       map[string][]sub // those that do
	properties map[string]sub
}

// A sub is a schema directly inside another. Its key is a property's name, a pattern, an index or "".
type sub struct {
	key string
	pos doc.Pos
	*schema
}

func (k *keywords) add(keyword string, s sub) {
	if k.subs == nil {
		k.subs, k.properties = map[string][]sub{}, map[string]sub{}
	}
	k.subs[keyword] = append(k.subs[keyword], s)
	if keyword == "properties" {
		k.properties[s.key] = s
	}
}

// under returns the schemas under a keyword.
func (k *keywords) under(keyword string) conjunction {
	return each(k.subs[keyword], func(s sub) *schema { return s.schema })
}

func (k *keywords) has(keyword string) bool { return len(k.subs[keyword]) > 0 }

// A conjunction is schemas that all apply to one value. An empty one allows anything.
type conjunction []*schema

// under returns what its schemas have under a keyword.
func (c conjunction) under(keyword string) (all conjunction) {
	for _, s := range c {
		all = append(all, s.under(keyword)...)
	}
	return all
}

// plain returns the values that its schemas give a keyword.
func (c conjunction) plain(keyword string) (values []*doc.Node) {
	for _, s := range c {
		if value := s.plain.Get(keyword); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// key identifies the conjunction by one of its schemas' numbers, whatever their order.
func (c conjunction) key(number func(*schema) int) string {
	numbers := each(c, number)
	slices.Sort(numbers)
	var key []byte
	for _, n := range slices.Compact(numbers) {
		key = append(strconv.AppendInt(key, int64(n), 36), ' ')
	}
	return string(key)
}

func byID(s *schema) int      { return s.id }
func byMeaning(s *schema) int { return s.meaning }
func byWording(s *schema) int { return s.wording }
