package diff

import (
	"bytes"
	"errors"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/h2c/h2c/gen/internal/doc"
)

const acceptedHeader = "# Changes that are intended, so that gen diff lets them pass. `gen diff --accept` adds to this list."

// An Acceptance records that a finding is intended. Without Change, it covers any of the rule at the path.
type Acceptance struct {
	Rule   string `json:"rule" yaml:"rule" jsonschema:"required"`
	Path   string `json:"path" yaml:"path" jsonschema:"required"`
	Change string `json:"change" yaml:"change,omitempty"`
	Reason string `json:"reason" yaml:"reason,omitempty"` // for people
}

// ReadAccepted reads a file of acceptances, which may have none.
func ReadAccepted(file string, data []byte) (list []Acceptance, err error) {
	var content any
	if yaml.Unmarshal(data, &content) == nil && content == nil {
		return nil, nil
	}
	report := &doc.Report{File: file}
	root := doc.Parse(data, report)
	if root != nil && root.Kind != doc.Array {
		report.Errorf(root.Pos, "this must be a list, of entries such as {rule: tool-removed, path: tools.search}")
	} else if root != nil {
		doc.Bind(root, &list, report)
	}
	for i := range list {
		list[i].Reason = ""
	}
	return list, report.Err()
}

// Since returns the acceptances that an earlier list lacks. The earlier ones were for changes that are made already.
func Since(earlier, list []Acceptance) []Acceptance {
	spent := map[Acceptance]int{}
	for _, a := range earlier {
		spent[a]++
	}
	return filter(list, func(a Acceptance) bool {
		spent[a]--
		return spent[a] < 0
	})
}

// Accept returns the findings with those on the list at the level [Accepted], and the entries that cover none.
func (findings Findings) Accept(list []Acceptance) (_ Findings, unused []Acceptance) {
	findings = slices.Clone(findings)
	used := map[Acceptance]bool{}
	for _, a := range list {
		used[a] = false
	}
	for i, f := range findings {
		for _, a := range []Acceptance{{Rule: f.Rule, Path: f.Path, Change: f.Message}, {Rule: f.Rule, Path: f.Path}} {
			if _, listed := used[a]; listed && f.Level != Compatible {
				findings[i].Level, used[a] = Accepted, true
			}
		}
	}
	return findings.tidy(), filter(list, func(a Acceptance) bool { return !used[a] })
}

// Failing returns the findings that are of a level or graver.
func (findings Findings) Failing(level Level) Findings {
	return filter(findings, func(f Finding) bool { return slices.Index(levels, f.Level) <= slices.Index(levels, level) })
}

// Acceptances returns what would accept the findings.
func (findings Findings) Acceptances(reason string) []Acceptance {
	return each(findings, func(f Finding) Acceptance { return Acceptance{f.Rule, f.Path, f.Message, reason} })
}

// AppendAccepted returns a valid file of acceptances with more at its end. Its comments stay.
func AppendAccepted(file []byte, more []Acceptance) ([]byte, error) {
	var document, entries yaml.Node
	if err := errors.Join(yaml.Unmarshal(file, &document), entries.Encode(more)); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.SequenceNode {
		text, err := yaml.Marshal(&entries)
		comments := bytes.TrimSpace(file)
		if len(comments) == 0 {
			comments = []byte(acceptedHeader)
		}
		return slices.Concat(comments, []byte("\n"), text), err
	}
	list := document.Content[0]
	list.Content, list.Style = append(list.Content, entries.Content...), 0
	return yaml.Marshal(&document)
}
