package diff_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/h2c/h2c/gen/internal/diff"
)

func TestMain(m *testing.M) {
	// These are defaults: the command line is parsed later, and can ask for a longer or another run.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "600", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	debug.SetGCPercent(400) // as gen does
	os.Exit(m.Run())
}

func specWith(direction string, schema []byte) []byte {
	return fmt.Appendf(nil, `{"tools": [{"name": "t", "%sSchema": %s}]}`, direction, schema)
}

func compile(t *rapid.T, schema []byte) *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		t.Fatal(err)
	}
	c := jsonschema.NewCompiler()
	if err := c.AddResource("urn:test", document); err != nil {
		t.Fatal(err)
	}
	return c.MustCompile("urn:test")
}

// refused returns a value that the validator lets one side send and not the other receive, or nil. It counts those it tried.
func refused(sender, receiver *jsonschema.Schema, declaredOnly bool) (value any, tried int) {
	s := sampler{rand.New(rand.NewPCG(1, 2)), declaredOnly}
	for range 25 {
		if value, fits := s.sample([]*jsonschema.Schema{sender}, 3); fits {
			tried++
			if receiver.Validate(value) != nil {
				return value, tried
			}
		}
	}
	return nil, tried
}

// breakingRules returns the distinct rules that findings break.
func breakingRules(findings diff.Findings) (rules []string) {
	for _, f := range findings {
		if f.Level == diff.Breaking && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

func TestCompatibleMeansThatNothingIsRefused(t *testing.T) {
	t.Parallel()
	// For each of these the run must see a value refused when no other rule was breaking.
	// That shows that it would fail if the rule were too lenient.
	guarded := map[string][]string{
		"input": {
			"type-removed", "type-changed", "enum-added", "enum-value-removed", "variant-removed", "limit-tightened", "pattern-added",
			"pattern-changed", "required-added", "object-closed", "constraint-added", "constraint-changed",
		},
		"output": {
			"type-added", "type-changed", "enum-removed", "enum-value-added", "variant-added", "limit-loosened", "pattern-removed",
			"pattern-changed", "required-removed", "object-opened", "constraint-removed", "constraint-changed", "closed-output-extended",
		},
	}
	for direction, rules := range guarded {
		t.Run(direction, func(t *testing.T) {
			t.Parallel()
			runs, cleared, caught := 0, 0, map[string]bool{}
			rapid.Check(t, func(t *rapid.T) {
				before, after := author{t}.versions()
				if pick(author{t}, false, true) {
					before, after = after, before
				}
				findings := compare(t, specWith(direction, before), specWith(direction, after))
				broken := breakingRules(findings)
				runs++
				if len(broken) > 1 || len(broken) == 1 && caught[broken[0]] {
					return // there is nothing to learn from values
				}
				sender, receiver := compile(t, before), compile(t, after)
				if direction == "output" {
					sender, receiver = receiver, sender
				}
				value, tried := refused(sender, receiver, direction == "input")
				switch {
				case broken == nil && value != nil:
					t.Fatalf("old: %s\nnew: %s\n%s is refused, despite:\n%s", before, after, author{t}.encode(value), findings.Text())
				case broken == nil && tried > 0 && findings.Count(diff.Compatible) > 0:
					cleared++
				case len(broken) == 1 && value != nil:
					caught[broken[0]] = true
				}
			})
			t.Logf("of %d changes, %d were compatible and tried with values", runs, cleared)
			if cleared < runs/8 {
				t.Errorf("too few compatible changes")
			}
			for _, rule := range rules {
				if !caught[rule] {
					t.Errorf("no value showed that %s is needed", rule)
				}
			}
		})
	}
}

func TestAnUnchangedSchemaIsNoChange(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		_, schema := author{t}.versions()
		text := specWith(pick(author{t}, "input", "output"), schema)
		if findings := compare(t, normal(t, text), text); len(findings) > 0 {
			t.Fatalf("%s\n%s", schema, findings.Text())
		}
	})
}
