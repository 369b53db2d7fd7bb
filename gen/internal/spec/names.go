package spec

import (
	"cmp"
	"strings"
)

// MaxName is the longest name of a tool or an argument that every model API accepts.
const MaxName = 64

// IsArgumentName reports whether every model API accepts a name for an argument.
func IsArgumentName(name string) bool {
	return name != "" && len(name) <= MaxName && PortableName(name) == name
}

// IsToolName is like [IsArgumentName] for a tool, whose name may have no dot either.
func IsToolName(name string) bool { return IsArgumentName(name) && !strings.Contains(name, ".") }

// PortableName returns name with _ for each character that model APIs refuse in an argument's name.
func PortableName(name string) string {
	return strings.Map(func(r rune) rune {
		if keepNameRune(r) < 0 {
			return '_'
		}
		return r
	}, name)
}

// TypeName returns a name in the style of a spec's types, such as IssueEvent for issue-event.
func TypeName(name string) string {
	var joined strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return keepNameRune(r) < 0 || strings.ContainsRune("._-", r) }) {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return cmp.Or(joined.String(), "Value")
}

func keepNameRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._-", r) {
		return r
	}
	return -1
}
