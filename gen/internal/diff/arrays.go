package diff

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/h2c/h2c/gen/internal/doc"
)

func (c *comparison) compareArrays(p *place, before, after *variant) {
	was, is := before.hasUniqueItems(), after.hasUniqueItems()
	if r, ok := choose(was && !is, is && !was, limitLoosened, limitTightened, limitTightened); ok {
		c.report(p, r, "uniqueItems %s", happened(was, is))
	}
	prefix := max(before.prefixLength(), after.prefixLength())
	for i := range prefix + 1 {
		length := big.NewRat(int64(i+1), 1)
		if !c.bound(before, upper).allows(length) || !c.bound(after, upper).allows(length) {
			return // one side has no such item, and the limits have been compared
		}
		item := p.enter("[" + strconv.Itoa(i) + "]")
		if i == prefix {
			item.step = "[]"
		}
		item.anyProperty = p.anyProperty || before.values != nil || before.parts.under("contains") != nil
		c.descend(item, before.item(i), after.item(i))
	}
}

func (v *variant) hasUniqueItems() bool {
	return slices.ContainsFunc(v.parts.plain("uniqueItems"), (*doc.Node).IsTrue)
}

func (v *variant) prefixLength() (n int) {
	for _, part := range v.parts {
		n = max(n, len(part.subs["prefixItems"]))
	}
	return n
}

// item returns the schemas of the item at an index.
func (v *variant) item(i int) (all conjunction) {
	for _, part := range v.parts {
		if prefix := part.subs["prefixItems"]; i < len(prefix) {
			all = append(all, prefix[i].schema)
		} else {
			all = append(all, part.under("items")...)
		}
	}
	return all
}

// tupleLength returns the maxItems that `items: false` amounts to, if v has that.
func (a *analysis) tupleLength(v *variant) []*doc.Node {
	if n := v.prefixLength(); a.union(v.item(n)).isEmpty() {
		return []*doc.Node{doc.Int(n)}
	}
	return nil
}
