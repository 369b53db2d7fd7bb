package diff

import (
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// CompareLive returns the changes from a spec to what a server lists. What MCP does not show, such as
// routes and scopes, is not compared. The server has no file, so findings point to the spec's operations.
func CompareLive(before, live *Source) (Findings, error) {
	listed, err := before.listed()
	if err != nil {
		return nil, err
	}
	findings, places := Compare(listed, live), before.places()
	if before.spec.Node.Get("server") == nil { // as in a saved tools/list
		findings = filter(findings, func(f Finding) bool { return f.Path != "server" })
	}
	for i, f := range findings {
		at := places.nearest(f.Path).In(before.file)
		findings[i].File, findings[i].Line, findings[i].Column = at.File, at.Line, at.Column
	}
	return findings, nil
}

// listed returns as much of a source as an MCP client sees.
func (s *Source) listed() (*Source, error) {
	resources := doc.List(each(s.spec.Resources, (*spec.Resource).Descriptor)...)
	prompts := doc.List(each(s.spec.Prompts, (*spec.Prompt).Descriptor)...)
	lookups, err := Load(s.file, doc.Map().Set("resources", resources).Set("prompts", prompts).JSON())
	if err != nil {
		return nil, err
	}
	seen := *s.spec
	seen.Server.Forgiving, seen.ErrorsByCode = false, nil
	seen.Tools, seen.Resources, seen.Prompts = nil, lookups.spec.Resources, lookups.spec.Prompts
	for _, t := range filter(s.spec.Tools, (*spec.Tool).OnMCP) {
		op := spec.Operation{Source: doc.Source{Node: t.Node.Without(t.OwnKeys()...)}, Name: t.Name, Input: t.Input, Timeout: spec.DefaultTimeout}
		seen.Tools = append(seen.Tools, &spec.Tool{Operation: op, Output: t.Output, Execution: t.Execution})
	}
	return &Source{file: s.file, spec: &seen, written: s.written}, nil
}

// places holds positions by the path of a finding.
type places map[string]doc.Pos

func (s *Source) places() places {
	all := places{}

	for _, m := range s.spec.Node.Members {
		all[m.Key] = m.Pos
	}
	for _, op := range s.spec.Operations() {
		p := new(place).field(op.Kind + "s").field(op.Name)
		all[p.path()] = op.Node.Pos
		for _, argument := range op.Input.Arguments() {
			all[p.field("input").field(argument.Key).path()] = argument.Pos
		}
	}
	return all
}

// nearest returns the position of what a path names, or else of what holds that.
func (all places) nearest(path string) doc.Pos {
	for ; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if at, known := all[path]; known {
			return at
		}
	}
	return doc.Pos{}
}
