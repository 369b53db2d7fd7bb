package plan

import (
	"cmp"
	"go/build"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"github.com/h2c/h2c/gen/internal/phrase"
)

var initialisms = []string{"ID", "URL", "URI", "HTTP", "JSON", "API", "USD", "PID", "TLS", "IP", "MCP"}

// words splits a name at everything but letters and digits, and at camel humps.
func words(name string) (list []string) {
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			endsAcronym := i+1 < len(runes) && unicode.IsUpper(runes[i-1]) && unicode.IsLower(runes[i+1]) && string(runes[i+1:]) != "s"
			startsWord := unicode.IsLower(runes[i-1]) || unicode.IsDigit(runes[i-1]) && i+1 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsUpper(runes[i]) && (startsWord || endsAcronym) {
				list, start = append(list, string(runes[start:i])), i
			}
		}
		list = append(list, string(runes[start:]))
	}
	return list
}

// camel joins a name's words in Go's style. The result may be empty or start with a digit.
func camel(name string) string {
	var b strings.Builder
	for _, word := range words(name) {
		upper, runes := strings.ToUpper(word), []rune(strings.ToLower(word))
		switch {
		case slices.Contains(initialisms, upper), len(runes) == 3 && unicode.IsLetter(runes[0]) && unicode.IsDigit(runes[1]):
			b.WriteString(upper)
		case upper == "IDS", upper == "URLS", upper == "URIS":
			b.WriteString(upper[:len(upper)-1] + "s")
		default:
			runes[0] = unicode.ToUpper(runes[0])
			b.WriteString(string(runes))
		}
	}
	return b.String()
}

// exported returns a name as an exported Go identifier.
func exported(name string) string {
	id := camel(name)
	if first, _ := utf8.DecodeRuneInString(id); !unicode.IsUpper(first) {
		return "X" + id
	}
	return id
}

// standardMethods are the names whose signature go vet insists on.
var standardMethods = []string{
	"GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "UnmarshalJSON", "UnmarshalXML",
	"ReadByte", "ReadRune", "UnreadByte", "UnreadRune", "WriteByte",
}

// methodName returns the name of an operation's handler.
func methodName(name string) string {
	if slices.Contains(standardMethods, exported(name)) {
		return exported(name) + "Handler"
	}
	return exported(name)
}

// symbols are the signs that carry meaning at either end of an enum's value, as in <=, -date or c++.
var symbols = map[rune]string{
	'<': "Less", '>': "Greater", '=': "Equal", '!': "Not", '+': "Plus", '-': "Minus", '*': "Star", '/': "Slash",
	'%': "Percent", '#': "Sharp", '~': "Tilde", '^': "Caret", '&': "And", '|': "Or",
}

// valueWord returns what ends the name of an enum's constant.
func valueWord(value string) string {
	if strings.TrimSpace(value) == "" {
		return "Empty"
	}
	isSymbol := func(r rune) bool { return symbols[r] != "" }
	rest := strings.TrimLeftFunc(value, isSymbol)
	middle := strings.TrimRightFunc(rest, isSymbol)
	return cmp.Or(spell(value[:len(value)-len(rest)])+camel(middle)+spell(rest[len(middle):]), "Value")
}

func spell(signs string) string {
	var b strings.Builder
	for _, r := range signs {
		b.WriteString(symbols[r])
	}
	return b.String()
}

// inNamingOrder returns the items in the order in which they get Go names. It is not the spec's,
// so that moving one cannot give its name, and the code that uses that, to another.
func inNamingOrder[T any](items []T, name func(T) string) []T {
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(name(b), name(a)) }) // a_b before a-b
}

// fileName returns a file name, without .go, that the Go tool builds on every system.
func fileName(name string) string {
	file := phrase.Cut(strings.ToLower(strings.Join(words(name), "_")), 100)
	if file == "" || module.CheckFilePath(file+".go") != nil {
		return "tool"
	}
	if isForOneSystem(file+".go") || strings.HasSuffix(file, "_test") {
		return file + "_tool"
	}
	return file
}

// isForOneSystem reports whether a file's name is a build constraint, as in get_windows.go. go/build opens no such file.
func isForOneSystem(file string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return nil, fs.ErrNotExist }}
	_, err := nowhere.MatchFile("", file)
	return err == nil
}
