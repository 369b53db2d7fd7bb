// Package diff tells whether a new spec still serves the callers of an old one.
//
// Inputs may only widen and outputs only narrow. What it cannot prove safe, it calls breaking.
package diff

import (
	"fmt"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// Compare returns the changes from one spec to another.
func Compare(before, after *Source) Findings {
	if before.isGenerated() || after.isGenerated() {
		before, after = before.mended(), after.mended()
	}
	d := &differ{graph: graph{roots: map[*spec.Schema]*schema{}}, file: after.file}
	d.read(before)
	d.read(after)
	d.classify()
	d.analysis = newAnalysis(len(d.schemas))

	was, is := before.spec, after.spec
	section := func(name string) *place { return new(place).field(name).on(is.Node.Get(name)) }
	d.compareFields(section("server"), serverFields(was), serverFields(is))
	d.compareFeature(section("server"), "mending arguments (forgiving)", was.Server.Forgiving, is.Server.Forgiving)
	d.compareErrors(section("errors"), was, is)
	d.compareTools(section("tools"), was.Tools, is.Tools)
	d.findUnlistable(section("tools"), was.Tools, is.Tools)
	d.findShadowedRoutes(section("tools"), was.Routes(), is.Routes())
	d.compareResources(section("resources"), was.Resources, is.Resources)
	d.comparePrompts(section("prompts"), was.Prompts, is.Prompts)
	return d.findings.tidy()
}

type differ struct {
	graph
	*analysis
	file     string
	findings Findings
}

func (d *differ) report(p *place, r rule, format string, args ...any) {
	at := p.pos.In(d.file)
	d.findings = append(d.findings, Finding{
		Level: r.effect[p.direction], Rule: r.name, Path: p.path(), Message: fmt.Sprintf(format, args...),
		File: at.File, Line: at.Line, Column: at.Column,
	})
}

func (d *differ) compareSchema(p *place, before, after *spec.Schema) {
	d.compare(d.report, p.at(after.Pos), d.roots[before], d.roots[after])
}

// compareFields compares two mappings that only inform. Either may be nil.
func (d *differ) compareFields(p *place, before, after *doc.Node) {
	notes := func(n *doc.Node) []note {
		return each(n.Entries(), func(m doc.Member) note { return note{Member: m} })
	}
	compareNotes(d.report, notes(before), notes(after), func(note) *place { return p })
}

func serverFields(s *spec.Spec) *doc.Node {
	fields := doc.Map().Set("name", doc.Str(s.Server.Name)).Set("version", doc.Str(s.Server.Version))
	for _, key := range []string{"name", "version", "title", "instructions"} {
		if value := s.Node.Get("server").Get(key); value.Str() != "" {
			fields.Set(key, value)
		}
	}
	return fields
}
