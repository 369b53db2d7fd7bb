package diff_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/h2c/h2c/gen/internal/diff"
	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/golden"
	"github.com/h2c/h2c/gen/internal/spec"
)

const repository = "../../../"

func readCases(t *testing.T, name string) []*doc.Node {
	t.Helper()
	report := &doc.Report{File: name}
	cases := doc.Parse([]byte(golden.Read(t, repository+"testdata/diff/"+name)), report)
	if report.Failed() {
		t.Fatal(report.Err())
	}
	return cases.Items
}

// A failer is a test, a benchmark or a property's trial.
type failer interface {
	Fatalf(format string, args ...any)
}

func compare(t failer, before, after []byte) diff.Findings {
	load := func(data []byte) *diff.Source {
		source, err := diff.Load("spec", data)
		if err != nil {
			t.Fatalf("%v\n%s", err, data)
		}
		return source
	}
	return diff.Compare(load(before), load(after))
}

// normal returns a spec's schema.json.
func normal(t failer, data []byte) []byte {
	s, _, err := spec.Load("spec", data)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s.Normal()
}

func expect(t *testing.T, findings diff.Findings, prefix string, want []*doc.Node) {
	t.Helper()
	var got, wanted []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Level, " ", f.Rule, " ", strings.TrimPrefix(f.Path, prefix)))
	}
	for _, line := range want {
		wanted = append(wanted, line.Text)
	}
	if d := cmp.Diff(wanted, got); d != "" {
		t.Errorf("(-want +got)\n%s\n%s", d, findings.Text())
	}
}

func TestSchemaCases(t *testing.T) {
	for _, c := range readCases(t, "schemas.yaml") {
		for _, direction := range []string{"input", "output"} {
			t.Run(c.Get("name").Text+"/"+direction, func(t *testing.T) {
				wrap := func(side string) []byte {
					schema := doc.Map().Set("type", doc.Str("object")).Set("properties", doc.Map().Set("v", c.Get(side)))
					tool := doc.Map().Set("name", doc.Str("t")).Set(direction+"Schema", schema)
					return doc.Map().Set("types", c.Get("types")).Set("types", c.Get(side+"Types")).Set("tools", doc.List(tool)).JSON()
				}
				before, after := wrap("old"), wrap("new")
				want := slices.Concat(c.Get(direction).Elements(), c.Get("both").Elements())
				expect(t, compare(t, before, after), "tools.t."+direction+".", want)
				expect(t, compare(t, normal(t, before), after), "tools.t."+direction+".", want)
				expect(t, compare(t, normal(t, after), after), "", nil)
			})
		}
	}
}

func TestSpecCases(t *testing.T) {
	text := func(n *doc.Node) []byte {
		if n.Is(doc.String) {
			return []byte(n.Text)
		}
		return n.JSON()
	}
	for _, c := range readCases(t, "specs.yaml") {
		t.Run(c.Get("name").Text, func(t *testing.T) {
			before, after := text(c.Get("old")), text(c.Get("new"))
			expect(t, compare(t, before, after), "", c.Get("want").Elements())
			expect(t, compare(t, before, before), "", nil)
			if c.Get("new").Is(doc.Object) {
				expect(t, compare(t, normal(t, after), after), "", nil)
			}
		})
	}
}

func TestRealSpecsEqualWhatTheyPublish(t *testing.T) {
	for _, path := range []string{"tools.yaml", "inbox.yaml", "testdata/conformance/tools.yaml"} {
		data := []byte(golden.Read(t, repository+path))
		expect(t, compare(t, normal(t, data), data), "", nil)
		expect(t, compare(t, data, normal(t, data)), "", nil)
	}
}

func TestEveryRuleIsDocumentedAndHasACase(t *testing.T) {
	columns := map[string]string{
		"breaks": "breaking | breaking", "narrows": "breaking | compatible", "widens": "compatible | breaking",
		"notable": "look | look", "harmless": "compatible | compatible",
	}
	page := golden.Read(t, repository+"docs/schema-check.md")
	cases := golden.Read(t, repository+"testdata/diff/schemas.yaml") + golden.Read(t, repository+"testdata/diff/specs.yaml")
	rules := regexp.MustCompile(`rule\{"(.+)", (\w+)\}`).FindAllStringSubmatch(golden.Read(t, "rules.go"), -1)
	for _, rule := range rules {
		name, levels := rule[1], columns[rule[2]]
		level, other, _ := strings.Cut(levels, " | ")
		row := "| `" + name + "` | "
		if !strings.Contains(page, row+levels+" |") && (level != other || !strings.Contains(page, row+level+" |")) {
			t.Errorf("the docs do not give %s as %s", name, levels)
		}
		if !strings.Contains(cases, " "+name+" ") {
			t.Errorf("%s has no case", name)
		}
	}
	if rows := regexp.MustCompile("(?m)^\\| `.+` \\| (breaking|look|compatible) \\|").FindAllString(page, -1); len(rows) != len(rules) {
		t.Errorf("the docs list %d rules, and there are %d", len(rows), len(rules))
	}
}
