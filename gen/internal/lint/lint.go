// Package lint finds what makes a spec's tools fail in some clients, or hard for a model to use.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// maxDescription is how many characters of a description, or of the instructions, every Claude Code keeps. Version 2.1.358 keeps twice that.
const maxDescription = 2048

// A Finding is one breach of a rule.
type Finding struct {
	doc.Pos // with its file
	Rule    *Rule
	Subject string // such as a tool's name
	Message string
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.File, f.Line, f.Column, f.Subject, f.Message, f.Rule.Name)
}

type linter struct {
	file     string
	server   *spec.Lint
	findings []Finding
	judged   map[doc.Pos]bool // where a rule had something to say, even one that is off
	wrong    *doc.Report      // about the settings
}

// Check returns a spec's findings in file order. warnings are its loader's, and budget replaces the spec's unless it is 0.
// The error is about the spec's settings for lint.
func Check(file string, s *spec.Spec, warnings doc.Findings, budget int) ([]Finding, error) {
	l := &linter{file: file, server: cmp.Or(s.Server.Lint, new(spec.Lint)), judged: map[doc.Pos]bool{}, wrong: &doc.Report{File: file}}
	server := subject{l, "server", l.server}
	l.checkSettings(l.server)
	server.checkLength("the instructions have", s.Node.Get("server").Get("instructions"))
	for _, t := range s.Tools {
		tool := subject{l, t.Name, cmp.Or(t.Lint, new(spec.Lint))}
		l.checkSettings(tool.settings)
		if t.OnMCP() {
			tool.checkTool(t)
		}
	}
	server.checkBudget(Total(Costs(s)), cmp.Or(budget, l.server.Budget), cmp.Or(l.server.Node.Get("budget"), s.Node).Pos)
	for _, w := range warnings {
		if !l.judged[w.Pos] { // or another rule covers it
			subject{l, "spec", l.server}.report(w.Pos, specWarning, "%s", w.Text)
		}
	}
	if l.wrong.Failed() {
		return nil, l.wrong.Err()
	}
	order := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule.Name, b.Rule.Name), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(l.findings, order)
	return slices.CompactFunc(l.findings, func(a, b Finding) bool { return order(a, b) == 0 }), nil // a shared type is mended once
}

func (l *linter) checkSettings(settings *spec.Lint) {
	var names []string
	for _, r := range Rules {
		names = append(names, r.Name)
	}
	for _, name := range settings.Node.Get("ignore").Elements() {
		if !slices.Contains(names, name.Text) {
			l.wrong.Errorf(name.Pos, "there is no rule %q%s", name.Text, doc.Hint(name.Text, names))
		}
	}
	if budget := settings.Node.Get("budget"); budget != nil && settings.Budget < 1 {
		l.wrong.Errorf(budget.Pos, "budget must be a number of tokens, 1 or more")
	}
}

// A subject is the server or a tool, with its own settings.
type subject struct {
	*linter
	name     string
	settings *spec.Lint
}

func (s subject) report(at doc.Pos, r *Rule, format string, args ...any) {
	at = at.In(s.file)
	if r != specWarning {
		s.judged[at] = true
	}
	if !slices.Contains(s.server.Ignore, r.Name) && !slices.Contains(s.settings.Ignore, r.Name) {
		s.findings = append(s.findings, Finding{at, r, s.name, fmt.Sprintf(format, args...)})
	}
}

func (s subject) checkTool(t *spec.Tool) {
	if !spec.IsToolName(t.Name) {
		s.report(t.At("name"), toolName, "the name is not 1 to %d of A-Z, a-z, 0-9, _ and -", spec.MaxName)
	}
	if strings.TrimSpace(t.Description) == "" {
		s.report(t.Node.Pos, noDescription, "the tool has no description")
	}
	s.checkLength("the description has", t.Node.Get("description"))
	if hints := t.Node.Get("annotations").Only("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"); hints.OrNil() == nil {
		s.report(t.Node.Pos, noAnnotations, "the tool has no hints; add annotations, such as {readOnlyHint: true}")
	}
	s.checkInput(t)
	if t.Output != nil {
		s.checkOutput(t.Output)
	}
	s.checkBudget(Tokens(t), s.settings.Budget, t.Node.Pos)
}

func (s subject) checkLength(what string, text *doc.Node) {
	if length := len(utf16.Encode([]rune(text.Str()))); length > maxDescription { // as JavaScript counts
		s.report(text.Pos, longDescription, "%s %d characters, and Claude Code may keep only the first %d", what, length, maxDescription)
	}
}

func (s subject) checkBudget(tokens, budget int, at doc.Pos) {
	if budget > 0 && tokens > budget {
		s.report(at, overBudget, "it costs about %d tokens, and the budget is %d", tokens, budget)
	}
}
