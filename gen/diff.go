package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/h2c/h2c/gen/internal/diff"
	"github.com/h2c/h2c/gen/internal/doc"
)

const diffUsage = `Usage:
  gen diff OLD NEW         compare two specs, schema.json files or tools/list replies
  gen diff --against REF   compare the spec at a git ref with the working copy

Flags:
  --format FORMAT   text (the default), json or github
  --spec FILE       the spec, with --against (default tools.yaml)

Exits with 0 if the change is compatible, 1 if it is breaking, 2 if it could not compare.
`

// uncompared is the exit code of a diff without a verdict.
const uncompared = 2

var diffFormats = map[string]func(diff.Findings) string{
	"text":   diff.Findings.Text,
	"json":   diff.Findings.JSON,
	"github": diff.Findings.GitHub,
}

// A diffRequest has either an old file or a ref.
type diffRequest struct {
	oldFile, ref, newFile, format string
}

func diffSpecs(args []string, stdout, stderr io.Writer) int {
	request, err := parseDiffRequest(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, diffUsage)
		return succeeded
	}
	if err != nil {
		fmt.Fprintf(stderr, "gen diff: %s\n\n%s", diff.Printable(err.Error()), diffUsage)
		return misused
	}
	findings, err := request.compare()
	if err == nil {
		_, err = io.WriteString(stdout, diffFormats[request.format](findings))
	}
	if err != nil {
		fmt.Fprintln(stderr, diff.Printable(err.Error()))
		return uncompared
	}
	if findings.Count(diff.Breaking) > 0 {
		return failed
	}
	return succeeded
}

func parseDiffRequest(args []string) (r diffRequest, err error) {
	flags := flag.NewFlagSet("gen diff", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&r.ref, "against", "", "")
	flags.StringVar(&r.newFile, "spec", "", "")
	flags.StringVar(&r.format, "format", "text", "")
	var files []string
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		files = append(files, flags.Arg(0))
	}
	switch {
	case err != nil:
	case diffFormats[r.format] == nil:
		err = fmt.Errorf("unknown format %q", r.format)
	case r.ref != "" && len(files) == 0:
		r.newFile = cmp.Or(r.newFile, "tools.yaml")
	case r.ref == "" && r.newFile == "" && len(files) == 2:
		r.oldFile, r.newFile = files[0], files[1]
	default:
		err = errors.New("give either two files, or --against and a git ref")
	}
	return r, err
}

func (r diffRequest) compare() (diff.Findings, error) {
	after, err := loadFile(r.newFile)
	if err != nil {
		return nil, err
	}
	var before *diff.Source
	if r.ref == "" {
		before, err = loadFile(r.oldFile)
	} else {
		before, err = loadCommitted(r.newFile, r.ref)
	}
	if err != nil {
		return nil, err
	}
	return diff.Compare(before, after), nil
}

func loadFile(path string) (*diff.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, doc.MaxSize+1)) // enough for the loader to refuse it
	if err != nil {
		return nil, err
	}
	return diff.Load(filepath.ToSlash(filepath.Clean(path)), data)
}

// loadCommitted reads a file as it was at a ref of the repository that holds it.
func loadCommitted(path, ref string) (*diff.Source, error) {
	target, err := filepath.EvalSymlinks(path) // git keeps a link as the name of its target
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	git := exec.Command("git", "cat-file", "blob", "--", ref+":./"+filepath.Base(target))
	git.Dir, git.Stderr = filepath.Dir(target), &complaint
	data, err := git.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s at %s: %s", path, ref, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return diff.Load(ref+":"+path, data)
}
