package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/lint"
	"github.com/h2c/h2c/gen/internal/phrase"
	"github.com/h2c/h2c/gen/internal/spec"
)

const lintUsage = `Usage:
  gen lint [FILE]   check a spec or a saved tools/list (default tools.yaml), and estimate its tools' tokens

Flags:
  --spec FILE   the same as FILE
  --budget N    the most tokens that all the tools may cost, in place of the spec's server.lint.budget

Exits with 0 if there is no finding, 1 if there is one, 2 if it could not check.
`

func lintSpec(args []string, stdout, stderr io.Writer) int {
	path, budget, err := parseLintRequest(args)
	if err != nil {
		return explain("gen lint", lintUsage, err, stdout, stderr)
	}
	s, warnings, err := spec.Open(path, spec.ReadFile)
	var findings []lint.Finding
	if err == nil {
		findings, err = lint.Check(path, s, warnings, budget)
	}
	if err != nil {
		say(stderr, err.Error())
		return noVerdict
	}
	printCosts(stdout, lint.Costs(s))
	if len(findings) == 0 {
		say(stdout, "no findings")
		return succeeded
	}
	printFindings(stdout, findings)
	return failed
}

func parseLintRequest(args []string) (path string, budget int, err error) {
	flags := newFlags()
	stringFlag(flags, &path, "spec", "")
	flags.IntVar(&budget, "budget", 0, "")
	files, err := parseOperands(flags, args)
	if path != "" {
		files = append(files, path)
	}
	switch {
	case err != nil:
	case len(files) > 1:
		err = errors.New("give one spec")
	case budget < 0:
		err = errors.New("--budget must be a number of tokens")
	}
	return filepath.ToSlash(append(files, "tools.yaml")[0]), budget, err
}

func printCosts(w io.Writer, costs []lint.Cost) {
	say(w, " tokens  tool")
	for _, c := range costs {
		say(w, fmt.Sprintf("%7d  %s", c.Tokens, escapeBreaks(c.Tool)))
	}
	say(w, fmt.Sprintf("about %d tokens for %s", lint.Total(costs), phrase.Count(len(costs), "tool")), "")
}

func printFindings(w io.Writer, findings []lint.Finding) {
	for _, f := range findings {
		say(w, escapeBreaks(f.String()))
	}
	say(w, "")
	for _, rule := range lint.Rules {
		if slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Rule == rule }) {
			say(w, rule.Name+": "+rule.Reason)
		}
	}
	say(w, phrase.Count(len(findings), "finding")+"; to switch a rule off, add lint: {ignore: [RULE]} to the tool or to server")
}

func escapeBreaks(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }
