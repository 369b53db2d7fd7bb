package task

import (
	"strings"
	"unicode/utf8"
)

// cut splits text after at most n bytes, between characters.
func cut(text string, n int) (head, rest string) {
	if len(text) <= n {
		return text, ""
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n], text[n:]
}

// oneLine returns the start of text as one short line.
func oneLine(text string) string {
	head, rest := cut(strings.TrimSpace(text), 200)
	line := strings.Join(strings.Fields(head), " ")
	if rest != "" {
		line += "…"
	}
	return line
}
