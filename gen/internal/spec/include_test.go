package spec_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// open loads api/tools.yaml from among the files.
func open(files map[string]string) (*spec.Spec, doc.Findings, error) {
	return spec.Open("api/tools.yaml", func(path string) ([]byte, error) {
		text, ok := files[filepath.ToSlash(path)]
		if !ok {
			return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
		}
		return []byte(text), nil
	})
}

func TestIncludedFilesAreOneSpec(t *testing.T) {
	const (
		server = "server: {closedInputs: true}\n"
		shared = "types: {Note: {type: object, properties: {id: {type: string}}}}\nerrors: {gone: {status: 410}}\n"
		tool   = "tools: [{name: get, inputSchema: {$ref: '#/types/Note'}}]\n"
		rest   = "prompts: [{name: ask}]\nresourceTemplates: [{name: note, uriTemplate: 'n://{id}'}]\n"
	)
	s, warnings, err := open(map[string]string{
		"api/tools.yaml":      server + "include: [parts/get.yaml, ./parts/rest.yaml]",
		"api/parts/get.yaml":  tool + "include: [../../shared.yaml, rest.yaml]",
		"api/parts/rest.yaml": rest + "include: [../../shared.yaml, ../tools.yaml]",
		"shared.yaml":         "\ufeff" + strings.ReplaceAll(shared, "\n", "\r\n"),
	})
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	if diff := cmp.Diff(string(normal(t, server+shared+tool+rest)), string(s.Normal())); diff != "" {
		t.Error(diff)
	}
}

func TestFindingsNameTheIncludedFile(t *testing.T) {
	const main = "include: [other.yaml]\ntypes: {A: {}}\nerrors: {gone: {status: 410}}\ntools: [{name: a}]\n"
	for other, want := range map[string]string{
		"\ntools: [{name: a}]":               `api/other.yaml:2:16: duplicate tool "a", first given at api/tools.yaml:4`,
		`{"tools": [{"name": "a"}]}`:         `api/other.yaml:1:21: duplicate tool "a", first given at api/tools.yaml:4`,
		"types: {A: {}}":                     `api/other.yaml:1:9: duplicate type "A", first given at api/tools.yaml:2`,
		"errors: {gone: {status: 404}}":      `api/other.yaml:1:10: duplicate error "gone", first given at api/tools.yaml:3`,
		"types: {B: {$ref: '#/types/C'}}":    `api/other.yaml:1:19: $ref "#/types/C" points to no schema`,
		`{"types": {"B": {"type": "text"}}}`: `api/other.yaml:1:26: warning: type "text" is unknown`,
		"tool: []":                           `api/other.yaml:1:1: unknown key "tool"`,
		"server: {name: other}":              `api/other.yaml:1:9: warning: server counts only in api/tools.yaml`,
		"tools: [":                           `api/other.yaml:1:1: invalid YAML`,
		"":                                   `api/other.yaml:1:1: the file is empty`,
		"include: [lost.yaml]":               `api/other.yaml:1:11: cannot include "api/lost.yaml": file does not exist`,
		"include: ['https://example.com/a']": `api/other.yaml:1:11: include takes the paths of local files`,
		"include: [/a.yaml]":                 `api/other.yaml:1:11: include takes the paths of local files`,
		"include: a.yaml":                    `api/other.yaml:1:10: include must be a list`,
		strings.Repeat("#", doc.MaxSize-10):  `api/other.yaml:1:1: the spec and the files that it includes are larger than 16 MB`,
	} {
		_, warnings, err := open(map[string]string{"api/tools.yaml": main, "api/other.yaml": other})
		got := warnings.Error()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%.40q: got %s, want %s", other, got, want)
		}
	}
}

func TestIncludingEnds(t *testing.T) {
	_, _, err := spec.Open("tools.yaml", func(string) ([]byte, error) { return []byte("include: [link/tools.yaml]"), nil })
	if got := fmt.Sprint(err); !strings.HasSuffix(got, "the spec includes more than 1000 files") {
		t.Errorf("got %.100s", got)
	}
	if _, _, err := spec.Load("reply", []byte(`{"include": ["spec_test.go"]}`)); !strings.Contains(fmt.Sprint(err), "only a spec in a file") {
		t.Errorf("a spec that is in no file: got %v", err)
	}
}
