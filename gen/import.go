package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/importer"
	"github.com/h2c/h2c/gen/internal/lint"
	"github.com/h2c/h2c/gen/internal/listing"
	"github.com/h2c/h2c/gen/internal/openapi"
	"github.com/h2c/h2c/gen/internal/phrase"
	"github.com/h2c/h2c/gen/internal/project"
)

const importUsage = `Usage:
  gen import -- COMMAND...   write a spec from the MCP server that a command starts
  gen import URL             from the MCP server at a URL
  gen import FILE            from an OpenAPI 3.0 or 3.1 document, or a saved tools/list

Flags:
  --tag TAG                take the OpenAPI operations with this tag; may be repeated
  --operation ID           take the OpenAPI operation with this id; may be repeated
` + serverUsage + `  --spec FILE              where the spec goes (default tools.yaml)
  --force                  replace that file if it exists
`

// Past either of these, an import warns of its cost.
const (
	manyTokens = 10_000
	manyTools  = 40
)

// An importRequest has either a file or a server.
type importRequest struct {
	file      string
	server    *listing.Server
	selection openapi.Selection
	spec      string
	force     bool
}

func importSpec(args []string, stdout, stderr io.Writer) int {
	r, err := parseImportRequest(args)
	if err != nil {
		return explain("gen import", importUsage, err, stdout, stderr)
	}
	if err := r.run(stdout, stderr); err != nil {
		say(stderr, err.Error())
		return failed
	}
	return succeeded
}

func parseImportRequest(args []string) (r importRequest, err error) {
	flags := newFlags()
	listFlag(flags, &r.selection.Tags, "tag")
	listFlag(flags, &r.selection.Operations, "operation")
	stringFlag(flags, &r.spec, "spec", "tools.yaml")
	flags.BoolVar(&r.force, "force", false, "")
	var files []string
	switch files, r.server, err = parseWithServer(flags, args); {
	case err != nil:
	case r.server == nil && len(files) == 1:
		r.file = files[0]
	case r.server == nil || len(files) > 0:
		err = errors.New("give one file, one URL, or -- and a command")
	case !r.selection.IsEverything():
		err = errors.New("--tag and --operation are for an OpenAPI document in a file")
	}
	return r, err
}

func (r importRequest) run(stdout, stderr io.Writer) error {
	if err := r.checkTarget(); err != nil {
		return err
	}
	result, err := r.convert()
	if errors.Is(err, importer.ErrTooLarge) {
		return fmt.Errorf("%w; %s", err, result.advice)
	}
	say(stderr, result.notes...)
	if err != nil {
		return err
	}
	update := project.Update{Changes: []project.Change{{Path: r.spec, Content: result.YAML, HandOwned: !r.force}}}
	if err := update.Apply(); err != nil {
		return err
	}
	s := result.Spec
	tokens := lint.Total(lint.Costs(s))
	fmt.Fprintf(stdout, "wrote %s: %s, %s and %s; the tools cost about %d tokens\n",
		r.spec, phrase.Count(len(s.Tools), "tool"), phrase.Count(len(s.Resources), "resource"), phrase.Count(len(s.Prompts), "prompt"), tokens)
	if tokens > manyTokens || len(s.Tools) > manyTools {
		say(stderr, fmt.Sprintf("warning: a model that is given these tools spends about %d tokens on them in every request; %s", tokens, result.advice))
	}
	return nil
}

func (r importRequest) checkTarget() error {
	target, err := os.Lstat(r.spec)
	if err != nil {
		return nil // writing says why, if it is more than absence
	}
	if source, err := os.Stat(r.file); err == nil && os.SameFile(source, target) {
		return fmt.Errorf("%s is what you are importing; name another file with --spec", r.spec)
	}
	if !r.force {
		return fmt.Errorf("%s exists already; name another file with --spec, or replace it with --force", r.spec)
	}
	return nil
}

// An imported is a spec that is ready to be written.
type imported struct {
	importer.File
	notes  []string // for the user, even after an error
	advice string   // on making it smaller
}

func (r importRequest) convert() (imported, error) {
	if r.server != nil {
		return r.fromListing(fetch(r.server))
	}
	report := &doc.Report{File: r.file, MaxSize: openapi.MaxSize}
	root, err := readDocument(r.file, report)
	if err != nil {
		return imported{}, err
	}
	var result imported
	switch {
	case openapi.Is(root):
		result, err = r.fromOpenAPI(root, report)
	case r.selection.IsEverything():
		result, err = r.fromListing(listing.Read(root))
	default:
		err = errors.New("this is no OpenAPI document, so --tag and --operation do not apply")
	}
	for _, f := range report.Findings() {
		result.notes = append(result.notes, "warning: "+f.String())
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", r.file, err)
	}
	return result, nil
}

func (r importRequest) fromListing(l listing.Listing, err error) (imported, error) {
	result := imported{notes: l.Notes, advice: "delete the tools that you do not need"}
	if err == nil {
		result.File, err = importer.FromListing(r.spec, l.Spec)
	}
	return result, err
}

func (r importRequest) fromOpenAPI(root *doc.Node, report *doc.Report) (imported, error) {
	draft, err := openapi.Convert(r.file, root, report, r.selection)
	result := imported{notes: draft.Notes, advice: "choose fewer with --operation"}
	if len(draft.Tags) > 1 {
		result.advice += ", or with --tag: " + strings.Join(draft.Tags, ", ")
	}
	if err == nil {
		result.File, err = importer.FromDraft(r.spec, draft.Spec)
	}
	return result, err
}

// readDocument parses a file. What is wrong with one that can be read all the same, such as a repeated key, stays in report.
func readDocument(path string, report *doc.Report) (*doc.Node, error) {
	data, err := doc.ReadFile(path, openapi.MaxSize)
	if err != nil {
		return nil, err
	}
	if err := checkJSON(path, data); err != nil {
		return nil, err
	}
	root := doc.Parse(data, report)
	if root == nil {
		return nil, report.Err()
	}
	return root, nil
}

// checkJSON explains a large or cut-off JSON file that is broken, which would take long to fail as YAML.
func checkJSON(path string, data []byte) error {
	const large = 1 << 20
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) || len(data) > openapi.MaxSize || json.Valid(data) {
		return nil
	}
	bad, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any)))
	if len(data) < large && int(bad.Offset) < len(data) {
		return nil
	}
	return fmt.Errorf("%s:%d: invalid JSON: %w", path, 1+bytes.Count(data[:bad.Offset], []byte("\n")), bad)
}
