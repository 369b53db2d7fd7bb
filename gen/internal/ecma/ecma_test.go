package ecma_test

import (
	"testing"

	"github.com/h2c/h2c/gen/internal/ecma"
)

func TestMatchesAsECMAScriptDoes(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{`^.$`, "😀", "\r"},
		{`^[.]$`, ".", "a"},
		{`^\.$`, ".", "a"},
		{`^\s+$`, "\v\u00a0\ufeff\u2028", "\u0085"},
		{`^[\s,]+$`, ",\u3000", "s"},
		{`^\S$`, "a", "\u00a0"},
		{`^\d\w$`, "1_", "١a"},
		{`^a$`, "a", "a\n"},
		{`^\u00e9\u{1F600}$`, "é😀", "u00e9"},
		{`^[[:a]]$`, ":]", "a"},
		{`^\p{Lu}\/$`, "É/", "é/"},
		{`^[\\].$`, `\a`, "\\\r"},
	} {
		re, err := ecma.Compile(c.pattern)
		if err != nil || !re.MatchString(c.matches) || re.MatchString(c.misses) {
			t.Errorf("%s became %v (%v); it should match %q and not %q", c.pattern, re, err, c.matches, c.misses)
		}
	}
}

func TestRefusesWhatItCannotCarryOver(t *testing.T) {
	for _, pattern := range []string{`(?=a)`, `(?<!a)b`, `(a)\1`, `[^]`, `[]a]`, `[\S]`, `\ud83d\ude00`, `\cJ`, `\A`, `\`, `(`} {
		if re, err := ecma.Compile(pattern); err == nil {
			t.Errorf("%s became %v", pattern, re)
		}
	}
}
