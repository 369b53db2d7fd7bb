// Package unique keeps names and items from repeating.
package unique

import (
	"slices"
	"strconv"
)

// Names hands out names, each once. It counts how often each was wanted, so that many alike take linear time.
type Names map[string]int

// Reserve returns Names in which some are taken from the start.
func Reserve(taken ...string) Names {
	n := Names{}
	for _, name := range taken {
		n[name] = 1
	}
	return n
}

// Has reports whether a name is taken.
func (n Names) Has(name string) bool { return n[name] > 0 }

// Take returns name, with a number from 2 up after it if it is taken.
func (n Names) Take(name string) string {
	return n.TakeOr(name, func(number string) string { return name + number })
}

// TakeOr is like [Names.Take], with numbered to say where the number goes.
func (n Names) TakeOr(name string, numbered func(number string) string) string {
	free := name
	for n.Has(free) {
		n[name]++
		free = numbered(strconv.Itoa(n[name]))
	}
	n[free] = 1
	return free
}

// By drops the items that repeat an earlier one's key. It works in place, as slices.DeleteFunc does.
func By[T any, K comparable](list []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}
