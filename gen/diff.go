package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/h2c/h2c/gen/internal/diff"
	"github.com/h2c/h2c/gen/internal/listing"
	"github.com/h2c/h2c/gen/internal/phrase"
	"github.com/h2c/h2c/gen/internal/project"
	"github.com/h2c/h2c/gen/internal/spec"
)

const diffUsage = `Usage:
  gen diff OLD NEW              compare two specs, schema.json files or tools/list replies
  gen diff --against REF        compare the spec as it was where this branch left a git ref with the working copy
  gen diff SPEC -- COMMAND...   compare a spec with the MCP server that a command starts
  gen diff SPEC URL             compare it with the MCP server at a URL

Flags:
  --format FORMAT          text (the default), json or github
  --fail-on LEVEL          breaking (the default) or look
  --accept                 record the changes that would fail as intended
  --reason TEXT            why, with --accept
  --accepted FILE          where they are recorded (default: beside the spec, as in tools.accepted.yaml)
  --spec FILE              the spec, with --against (default tools.yaml)
  --exact                  with --against, take the ref itself and not the merge base
` + serverUsage + `
Exits with 0 if the change may pass, 1 if it may not, 2 if it could not compare.
`

var diffFormats = map[string]func(diff.Findings) string{
	"text":   diff.Findings.Text,
	"json":   diff.Findings.JSON,
	"github": diff.Findings.GitHub,
}

// A diffRequest compares a spec with one of an older file, a ref and a server.
type diffRequest struct {
	spec    string
	oldFile string
	ref     string
	exact   bool
	server  *listing.Server

	format, failOn       string
	accept               bool
	acceptedFile, reason string
}

func diffSpecs(args []string, stdout, stderr io.Writer) int {
	r, err := parseDiffRequest(args)
	if err != nil {
		return explain("gen diff", diffUsage, err, stdout, stderr)
	}
	findings, spent, err := r.compare(stderr)
	if err == nil {
		findings, err = r.applyAccepted(findings, spent, stderr)
	}
	if err == nil {
		_, err = io.WriteString(stdout, diffFormats[r.format](findings))
	}
	if err != nil {
		say(stderr, err.Error())
		return noVerdict
	}
	if findings.Failing(diff.Level(r.failOn)) != nil {
		return failed
	}
	return succeeded
}

func parseDiffRequest(args []string) (r diffRequest, err error) {
	flags := newFlags()
	stringFlag(flags, &r.ref, "against", "")
	stringFlag(flags, &r.spec, "spec", "")
	stringFlag(flags, &r.acceptedFile, "accepted", "")
	flags.StringVar(&r.format, "format", "text", "")
	flags.StringVar(&r.failOn, "fail-on", string(diff.Breaking), "")
	flags.StringVar(&r.reason, "reason", "", "")
	flags.BoolVar(&r.accept, "accept", false, "")
	flags.BoolVar(&r.exact, "exact", false, "")
	var files []string
	switch files, r.server, err = parseWithServer(flags, args); {
	case err != nil:
	case diffFormats[r.format] == nil:
		err = fmt.Errorf("unknown format %q", r.format)
	case r.failOn != string(diff.Breaking) && r.failOn != string(diff.Look):
		err = fmt.Errorf("--fail-on takes breaking or look, not %q", r.failOn)
	case r.exact && r.ref == "", r.reason != "" && !r.accept:
		err = errors.New("--exact goes with --against, and --reason with --accept")
	case (r.ref == "") != (r.server == nil) && len(files) == 0:
		r.spec = cmp.Or(r.spec, "tools.yaml")
	case r.ref == "" && r.spec == "" && r.server != nil && len(files) == 1:
		r.spec = files[0]
	case r.ref == "" && r.spec == "" && r.server == nil && len(files) == 2 && !isURL(files[0]):
		r.oldFile, r.spec = filepath.Clean(files[0]), files[1]
	default:
		err = errors.New("give either two files, or --against and a git ref, or a spec and then a server")
	}
	r.spec = filepath.Clean(r.spec)
	r.acceptedFile = cmp.Or(r.acceptedFile, strings.TrimSuffix(r.spec, filepath.Ext(r.spec))+".accepted.yaml")
	return r, err
}

// compare also returns the acceptances that the older side had already.
func (r diffRequest) compare(stderr io.Writer) (findings diff.Findings, spent []diff.Acceptance, err error) {
	current, err := diff.Open(r.spec, spec.ReadFile)
	if err != nil {
		return nil, nil, err
	}
	if r.server != nil {
		findings, err = compareLive(current, r.server, stderr)
		return findings, nil, err
	}
	var before *diff.Source
	if r.ref != "" {
		before, spent, err = r.openCommitted(stderr)
	} else {
		before, err = diff.Open(r.oldFile, spec.ReadFile)
	}
	if err != nil {
		return nil, nil, err
	}
	return diff.Compare(before, current), spent, nil
}

func compareLive(before *diff.Source, server *listing.Server, stderr io.Writer) (diff.Findings, error) {
	l, err := fetch(server)
	say(stderr, l.Notes...)
	if err != nil {
		return nil, err
	}
	live, err := diff.Load("the server", l.Spec.JSON())
	if err != nil {
		return nil, err
	}
	return diff.CompareLive(before, live)
}

func (r diffRequest) openCommitted(stderr io.Writer) (*diff.Source, []diff.Acceptance, error) {
	at, err := commitOf(r.spec, r.ref)
	if err != nil {
		return nil, nil, err
	}
	if !r.exact && !at.moveToMergeBase() {
		say(stderr, fmt.Sprintf(
			"warning: HEAD and %s share no commit here, so what %[1]s gained since counts as removed; in a shallow clone, first run git fetch --unshallow", r.ref))
	}
	before, err := diff.Open(r.spec, at.read)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s at %s: %w", r.spec, r.ref, err)
	}
	data, _ := at.read(r.acceptedFile) // a list that was absent or broken accepted nothing
	spent, _ := diff.ReadAccepted(r.acceptedFile, data)
	return before, spent, nil
}

// applyAccepted marks the findings that are on record, after adding to the record if that was asked for.
func (r diffRequest) applyAccepted(findings diff.Findings, spent []diff.Acceptance, stderr io.Writer) (diff.Findings, error) {
	data, err := spec.ReadFile(r.acceptedFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	recorded, err := diff.ReadAccepted(r.acceptedFile, data)
	if err != nil {
		return nil, err
	}
	marked, unused := findings.Accept(diff.Since(spent, recorded))
	failing := marked.Failing(diff.Level(r.failOn))
	if !r.accept || failing == nil {
		for _, a := range unused {
			say(stderr, fmt.Sprintf("%s accepts %s at %s, which is not among the changes", r.acceptedFile, a.Rule, a.Path))
		}
		return marked, nil
	}
	if data, err = diff.AppendAccepted(data, failing.Acceptances(r.reason)); err != nil {
		return nil, err
	}
	update := project.Update{Changes: []project.Change{{Path: r.acceptedFile, Content: data}}}
	if err := update.Apply(); err != nil {
		return nil, err
	}
	say(stderr, fmt.Sprintf("recorded %s in %s", phrase.Count(len(failing), "change"), r.acceptedFile))
	marked, _ = marked.Accept(failing.Acceptances(""))
	return marked, nil
}
