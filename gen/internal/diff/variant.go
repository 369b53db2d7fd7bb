package diff

import (
	"maps"
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// maxBranches is the most ways through its unions that a changed schema may have.
const maxBranches = 10_000

var kinds = []doc.Kind{doc.String, doc.Number, doc.Bool, doc.Array, doc.Object, doc.Null}

// A variant is one way to fit a schema: a JSON type, and one branch of every union.
// It makes a type list, an anyOf and an allOf that say the same look the same.
type variant struct {
	kind    doc.Kind
	parts   conjunction          // their own keywords apply; their allOf, anyOf and oneOf are among the parts already
	integer bool                 // a type keyword rules out fractions
	values  map[string]*doc.Node // all that it allows, by canonical text; nil unless they are listed
}

// A union is the variants of a schema. It may allow more than the schema, by the variants' conditions.
type union struct {
	variants []*variant
	tooMany  bool // to list
}

func (u union) isEmpty() bool { return len(u.variants) == 0 && !u.tooMany }

func (u union) of(kind doc.Kind) []*variant {
	return filter(u.variants, func(v *variant) bool { return v.kind == kind })
}

// An analysis works out what schemas allow, once each.
type analysis struct {
	maxSteps   int                       // for one input or output
	branches   map[*schema][]conjunction // nil where there are too many
	unions     map[string]union
	conditions map[*schema][]condition
	patterns   map[string]func(string) bool
}

func newAnalysis(schemas int) *analysis {
	return &analysis{
		maxSteps:   baseSteps + stepsPerSchema*schemas,
		branches:   map[*schema][]conjunction{},
		unions:     map[string]union{},
		conditions: map[*schema][]condition{},
		patterns:   map[string]func(string) bool{},
	}
}

func (a *analysis) union(c conjunction) union {
	key := c.key(byID)
	u, known := a.unions[key]
	if known {
		return u
	}
	branches := a.allOf([]conjunction{nil}, c)
	u.tooMany = branches == nil
	for _, parts := range branches {
		for _, kind := range kinds {
			if v := a.variant(kind, parts); v != nil {
				u.variants = append(u.variants, v)
			}
		}
	}
	a.unions[key] = u
	return u
}

func (a *analysis) branchesOf(s *schema) []conjunction {
	branches, known := a.branches[s]
	if known {
		return branches
	}
	branches = []conjunction{{s}}
	if s.onlyCombines() {
		branches = []conjunction{nil}
	}
	branches = a.allOf(branches, s.under("allOf"))
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if s.has(keyword) {
			branches = product(branches, a.anyOf(s.under(keyword)))
		}
	}
	a.branches[s] = branches
	return branches
}

// onlyCombines reports whether s says nothing beyond its allOf and anyOf.
func (s *schema) onlyCombines() bool {
	for keyword := range s.subs {
		if keyword != "allOf" && keyword != "anyOf" {
			return false
		}
	}
	return len(s.plain.Members) == 0 && len(s.notes) == 0
}

func (a *analysis) allOf(branches []conjunction, schemas conjunction) []conjunction {
	for _, s := range schemas {
		branches = product(branches, a.branchesOf(s))
	}
	return branches
}

func (a *analysis) anyOf(schemas conjunction) (branches []conjunction) {
	for _, s := range schemas {
		more := a.branchesOf(s)
		branches = append(branches, more...)
		if more == nil || len(branches) > maxBranches {
			return nil
		}
	}
	return branches
}

func product(left, right []conjunction) (branches []conjunction) {
	if len(left)*len(right) > maxBranches {
		return nil
	}
	for _, l := range left {
		for _, r := range right {
			branches = append(branches, slices.Concat(l, filter(r, func(s *schema) bool { return !slices.Contains(l, s) })))
		}
	}
	if len(branches) == 1 { // as for most schemas, and keys are slow
		return branches
	}
	return unique.By(branches, func(c conjunction) string { return c.key(byID) })
}

// variant returns nil if parts allow no value of the kind.
func (a *analysis) variant(kind doc.Kind, parts conjunction) *variant {
	v := &variant{kind: kind, parts: parts}
	for _, types := range parts.plain("type") {
		names := each(types.Items, (*doc.Node).Str)
		if slices.Contains(names, string(kind)) {
			continue
		}
		v.integer = kind == doc.Number && slices.Contains(names, "integer")
		if !v.integer {
			return nil
		}
	}
	for _, list := range slices.Concat(everyValue[kind], parts.plain("enum")) {
		listed := indexBy(filter(list.Items, func(value *doc.Node) bool { return value.Kind == kind }), canonical)
		maps.DeleteFunc(listed, func(text string, value *doc.Node) bool {
			return v.values != nil && v.values[text] == nil || isComparable(value) && !a.withinLimits(v, value)
		})
		v.values = listed
		if len(listed) == 0 {
			return nil
		}
	}
	return v
}

// everyValue holds the enum that a type amounts to, if it does.
var everyValue = map[doc.Kind][]*doc.Node{
	doc.Null: {doc.List(&doc.Node{Kind: doc.Null, Text: "null"})},
	doc.Bool: {doc.List(doc.True(), doc.False())},
}

// isComparable reports whether a value is a scalar that can be held against limits.
func isComparable(value *doc.Node) bool {
	return value.Kind != doc.Array && value.Kind != doc.Object && (value.Kind != doc.Number || spec.Rat(value) != nil)
}

// isEnum reports whether v is a list of scalars, which are compared one by one.
func (v *variant) isEnum() bool {
	return v.values != nil && v.kind != doc.Array && v.kind != doc.Object
}

// pos returns where v's most particular part was written.
func (v *variant) pos() doc.Pos {
	if len(v.parts) == 0 {
		return doc.Pos{}
	}
	return v.parts[len(v.parts)-1].pos
}
