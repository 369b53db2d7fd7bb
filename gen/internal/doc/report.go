package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Report collects what is wrong with one spec.
type Report struct {
	File string

	// Captured is set for a file in JSON syntax. It is most likely a running
	// server's reply, which must generate even though nobody can correct it.
	Captured bool

	// Lenient treats every file as captured.
	Lenient bool

	// MaxSize replaces the constant of that name, unless it is 0.
	MaxSize int

	capturedFiles []string // among the included ones
	size          int      // of the files so far
	findings      Findings
	failed        bool
}

func (r *Report) capture(file string) {
	if file == "" {
		r.Captured = true
	} else {
		r.capturedFiles = append(r.capturedFiles, file)
	}
}

// CapturedAt is [Report.Captured] for the file that a position is in.
func (r *Report) CapturedAt(at Pos) bool {
	return r.Lenient || at.File == "" && r.Captured || slices.Contains(r.capturedFiles, at.File)
}

// Where names an earlier position in a finding about another: by its line, and its file if that differs.
func (r *Report) Where(earlier, at Pos) string {
	if earlier.File == at.File {
		return fmt.Sprintf("on line %d", earlier.Line)
	}
	return fmt.Sprintf("at %s:%d", cmp.Or(earlier.File, r.File), earlier.Line)
}

// A Finding is one thing that is wrong.
type Finding struct {
	Pos
	Text    string
	Warning bool
}

func (f Finding) String() string {
	if f.Warning {
		f.Text = "warning: " + f.Text
	}
	return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Text)
}

// Findings are what is wrong with a spec. As an error, they are a line each.
type Findings []Finding

func (findings Findings) Error() string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Errorf records something that stops generation.
func (r *Report) Errorf(at Pos, format string, args ...any) {
	r.failed = true
	r.findings = append(r.findings, Finding{at, fmt.Sprintf(format, args...), false})
}

// Warnf records something that does not.
func (r *Report) Warnf(at Pos, format string, args ...any) {
	r.findings = append(r.findings, Finding{at, fmt.Sprintf(format, args...), true})
}

// Recoverablef records a mistake that can be worked around: an error, or a warning if the file is captured.
func (r *Report) Recoverablef(at Pos, format string, args ...any) {
	if r.CapturedAt(at) {
		r.Warnf(at, format, args...)
	} else {
		r.Errorf(at, format, args...)
	}
}

// HasMany reports whether there are so many findings that a search for suggestions is no longer worth its time.
func (r *Report) HasMany() bool { return len(r.findings) >= 100 }

// Failed reports whether there is an error.
func (r *Report) Failed() bool { return r.failed }

// Err returns all the findings if one is an error, and otherwise nil.
func (r *Report) Err() error {
	if !r.failed {
		return nil
	}
	return r.Findings()
}

// Findings returns them in file order, each with the name of its file.
func (r *Report) Findings() Findings {
	findings := slices.Clone(r.findings)
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Text, b.Text))
	})
	for i, f := range findings {
		findings[i].Pos = f.In(r.File)
	}
	return slices.Compact(findings) // an alias repeats its anchor's findings
}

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
