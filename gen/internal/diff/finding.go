package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/h2c/h2c/gen/internal/doc"
)

// A Finding is one change. File, Line and Column are in the new spec:
// at the change or, for something that is gone, at what held it.
type Finding struct {
	Level   Level  `json:"level"`
	Rule    string `json:"rule"`
	Path    string `json:"path"`
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
}

// Findings are sorted by level, the gravest first, and then by path.
type Findings []Finding

// Count returns how many are of a level.
func (findings Findings) Count(level Level) int {
	return len(filter(findings, func(f Finding) bool { return f.Level == level }))
}

// tidy sorts the findings, and drops those that several variants of one value gave.
func (findings Findings) tidy() Findings {
	order := func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(slices.Index(levels, a.Level), slices.Index(levels, b.Level)),
			cmp.Compare(a.Path, b.Path), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message),
		)
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return order(a, b) == 0 })
}

// A place is where a comparison has got to. It is a linked list, so that going deeper costs the same at any depth.
type place struct {
	parent *place
	step   string
	pos    doc.Pos // in the new spec
	direction

	// anyProperty is set where callers have reason to send properties that the schema here does not declare.
	anyProperty bool
}

// enter returns the place one step further.
func (p *place) enter(step string) *place {
	next := *p
	next.parent, next.step = p, step
	return &next
}

// field returns the place of a named part. A name that could be misread is quoted.
func (p *place) field(name string) *place {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$", r)
	}
	if name == "" || strings.ContainsFunc(name, odd) {
		name = strconv.Quote(name)
	}
	return p.enter("." + name)
}

// at returns the same place at a more exact position, if pos is one.
func (p *place) at(pos doc.Pos) *place {
	moved := *p
	moved.pos = cmp.Or(pos, p.pos)
	return &moved
}

// on is like at, for a value that may be nil.
func (p *place) on(value *doc.Node) *place {
	if value == nil {
		return p
	}
	return p.at(value.Pos)
}

func (p *place) path() string {
	var steps []string
	for q := p; q != nil; q = q.parent {
		steps = append(steps, q.step)
	}
	slices.Reverse(steps)
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}

// A reporter takes a change that was found.
type reporter func(p *place, r rule, format string, args ...any)
