package schemacheck_test

import (
	"testing"

	"github.com/h2c/h2c/gen/schemacheck"
)

func TestPatternsThatGoCannotCompile(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{`^(?!a).$`, "😀", "\u2028"},
		{`^(?!a)\s$`, "\u00a0", "\u0085"},
		{`^(?=a)a$`, "a", "a\n"},
		{`^(?=a)\w\b`, "aé", "ab"},
		{`^(?<twice>.)\k<twice>$`, "aa", "ab"},
		{`^[\ud83d\ude00]$`, "😀", "a"},
		{`^\p{Script=Greek}$`, "α", "a"},
		{`^(?!a)\p{Letter}$`, "é", "1"},
		{`^\p{Extended_Pictographic}$`, "😀", "a"},
		{`^[^]{2,2000}$`, "\n\n", "\n"},
		{`\A(?!a)(?P<word>\p{L}\_\d)\Z`, "é_1", "é_١"},
	} {
		re, err := schemacheck.CompilePattern(c.pattern)
		if err != nil || !re.MatchString(c.matches) || re.MatchString(c.misses) {
			t.Errorf("%s (%v) should match %q and not %q", c.pattern, err, c.matches, c.misses)
		}
	}
}
