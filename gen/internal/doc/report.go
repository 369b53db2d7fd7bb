package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Report collects what is wrong with one spec.
type Report struct {
	File string

	// Lenient treats every file as captured.
	Lenient bool

	// MaxSize replaces the constant of that name, unless it is 0.
	MaxSize int

	captured []string // the files in JSON syntax, as positions name them
	size     int      // of the files so far
	findings Findings
	failed   bool
}

// CapturedAt reports whether a position is in a file in JSON syntax. That is most likely
// a running server's reply, which must generate even though nobody can correct it.
func (r *Report) CapturedAt(at Pos) bool { return r.Lenient || slices.Contains(r.captured, at.File) }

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
