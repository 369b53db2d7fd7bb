package doc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Suggest returns `; did you mean "x"?` if word is a near miss of a candidate, and otherwise "".
func Suggest(word string, candidates []string) string {
	best, limit := "", min(utf8.RuneCountInString(word)/3, 2)
	for _, candidate := range candidates {
		if max(len(candidate)-len(word), len(word)-len(candidate)) > 4 || len(word) > 100 {
			continue
		}
		if d := distance(fold(word), fold(candidate)); d <= limit {
			best, limit = candidate, d-1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// fold drops the differences between snake_case, kebab-case and camelCase.
func fold(word string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(word)), func(r rune) bool { return r == '_' || r == '-' })
}

// Hint is like [Suggest], but lists the candidates when none is near.
func Hint(word string, candidates []string) string {
	if s := Suggest(word, candidates); s != "" || len(candidates) == 0 || len(candidates) > 25 {
		return s
	}
	return fmt.Sprintf("; expected one of %q", candidates)
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours between a and b.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = d[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
