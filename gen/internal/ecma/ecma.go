// Package ecma compiles JSON Schema's patterns, which are ECMAScript's, for Go's linear-time engine.
package ecma

import (
	"errors"
	"regexp"
	"strings"
)

const (
	space      = `\t-\r\x{2028}\x{2029}\x{FEFF}\p{Zs}`
	notNewline = `[^\n\r\x{2028}\x{2029}]`

	// The escaped letters that mean the same in both dialects. No escaped digit does.
	sharedEscapes = "dDwWbBfnrtvxpP"
)

var errDialect = errors.New("the pattern has no equivalent in Go's syntax")

// Compile returns an expression that matches what pattern does in ECMAScript with the u flag.
// It fails for lookaround, backreferences and whatever else it cannot carry over.
func Compile(pattern string) (*regexp.Regexp, error) {
	var out strings.Builder
	inClass := false
	for rest := pattern; rest != ""; {
		text, size := rest[:1], 1
		switch {
		case rest[0] == '\\':
			text, size = escape(rest, inClass)
		case inClass && rest[0] == '[':
			text = `\[`
		case inClass:
			inClass = rest[0] != ']'
		case strings.HasPrefix(rest, "[]"), strings.HasPrefix(rest, "[^]"):
			return nil, errDialect
		case rest[0] == '[':
			inClass = true
		case rest[0] == '.':
			text = notNewline
		}
		if size == 0 {
			return nil, errDialect
		}
		out.WriteString(text)
		rest = rest[size:]
	}
	return regexp.Compile(out.String())
}

// escape translates the escape sequence that s starts with. Its size is 0 if it cannot.
func escape(s string, inClass bool) (text string, size int) {
	if len(s) < 2 {
		return "", 0
	}
	switch b := s[1]; {
	case b == 's' && inClass:
		return space, 2
	case b == 's':
		return "[" + space + "]", 2
	case b == 'S' && !inClass:
		return "[^" + space + "]", 2
	case strings.HasPrefix(s, `\u{`):
		return `\x`, 2
	case b == 'u' && len(s) >= 6 && strings.ToLower(s[2:4]) < "d8": // below the surrogates
		return `\x{` + s[2:6] + `}`, 6
	case strings.IndexByte(sharedEscapes, b) >= 0, !isAlphanumeric(b):
		return s[:2], 2
	}
	return "", 0
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
