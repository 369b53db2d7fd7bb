package schemacheck

import (
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/h2c/h2c/gen/internal/ecma"
)

const matchTimeout = time.Second

// CompilePattern compiles an ECMAScript pattern. It backtracks only if the pattern needs that.
func CompilePattern(pattern string) (jsonschema.Regexp, error) {
	if re, err := ecma.Compile(pattern); err == nil {
		return linear{re, pattern}, nil
	}
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil { // servers also publish Python's patterns, with escapes such as \_ and \Z
		re, err = regexp2.Compile(pattern, regexp2.RE2)
	}
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = matchTimeout
	return backtracking{re}, nil
}

// linear shows the pattern as it was written, not its translation.
type linear struct {
	jsonschema.Regexp
	pattern string
}

func (l linear) String() string { return l.pattern }

type backtracking struct{ *regexp2.Regexp }

// MatchString counts a match that timed out as none.
func (b backtracking) MatchString(s string) bool {
	matched, err := b.Regexp.MatchString(s)
	return matched && err == nil
}
