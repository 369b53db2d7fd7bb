package diff

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
)

// maxTagDepth is how far inside objects a property that tells them apart is looked for.
const maxTagDepth = 2

// exclusive reports whether it can prove that no value fits two of the schemas. A oneOf of them is then an anyOf.
func (a *analysis) exclusive(schemas []conjunction, depth int) bool {
	unions := each(schemas, a.union)
	if slices.ContainsFunc(unions, func(u union) bool { return u.tooMany }) {
		return false
	}
	for _, kind := range kinds {
		rivals := filter(each(unions, func(u union) []*variant { return u.of(kind) }), func(of []*variant) bool { return of != nil })
		if len(rivals) > 1 && !listDistinctValues(rivals) && !a.shareTag(rivals, depth) && !a.excludeInPairs(rivals, depth) {
			return false
		}
	}
	return true
}

func listDistinctValues(rivals [][]*variant) bool {
	owner := map[string]int{}
	for i, variants := range rivals {
		for _, v := range variants {
			if v.values == nil {
				return false
			}
			for text, value := range v.values {
				if first, taken := owner[text]; taken && first != i || !isComparable(value) {
					return false
				}
				owner[text] = i
			}
		}
	}
	return true
}

// shareTag reports whether the rivals are objects that one required property tells apart.
func (a *analysis) shareTag(rivals [][]*variant, depth int) bool {
	objects := slices.Concat(rivals...)
	if depth == 0 {
		return false
	}
	for name := range objects[0].required() {
		lacks := func(v *variant) bool { return v.required()[name] == nil }
		tags := func(v *variant) conjunction { return a.property(v, name) }
		if !slices.ContainsFunc(objects, lacks) && a.exclusive(each(objects, tags), depth-1) {
			return true
		}
	}
	return false
}

func (a *analysis) excludeInPairs(rivals [][]*variant, depth int) bool {
	if len(slices.Concat(rivals...)) > maxCandidates {
		return false
	}
	for i, variants := range rivals {
		for _, other := range slices.Concat(rivals[:i]...) {
			if slices.ContainsFunc(variants, func(v *variant) bool { return !a.excludes(v, other, depth) }) {
				return false
			}
		}
	}
	return true
}

// excludes reports whether it can prove that no value fits both of two variants of one type.
func (a *analysis) excludes(v, w *variant, depth int) bool {
	if a.refusesAll(v, w) || a.refusesAll(w, v) || a.endsBelow(v, w) || a.endsBelow(w, v) {
		return true
	}
	if v.kind != doc.Object || depth == 0 {
		return false
	}
	return slices.ContainsFunc(keysOf(v.required(), w.required()), func(name string) bool {
		return a.exclusive([]conjunction{a.property(v, name), a.property(w, name)}, depth-1)
	})
}

// refusesAll reports whether v allows none of the values that w lists.
func (a *analysis) refusesAll(v, w *variant) bool {
	for text, value := range w.values {
		if !isComparable(value) || a.withinLimits(v, value) && (v.values == nil || v.values[text] != nil) {
			return false
		}
	}
	return w.values != nil
}

// endsBelow reports whether v's range ends before w's starts.
func (a *analysis) endsBelow(v, w *variant) bool {
	high, low := a.bound(v, upper), a.bound(w, lower)
	return high.value != nil && low.value != nil && (!high.allows(low.value) || !low.allows(high.value))
}
