// Package project brings the files of a Go module in line with a spec.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/emit"
	"github.com/h2c/h2c/gen/internal/parallel"
	"github.com/h2c/h2c/gen/internal/plan"
	"github.com/h2c/h2c/gen/internal/spec"
)

// Paths says where a spec is and where its output goes.
type Paths struct {
	Spec       string
	Out        string
	Handlers   string
	Docs       string
	TypeScript string // a declaration file; may be empty
}

// A Change is a file to write or delete.
type Change struct {
	Path      string
	Content   []byte // nil to delete
	HandOwned bool   // it is created once, and never replaced
}

// An Update is what it takes to bring a project up to date.
type Update struct {
	Changes  []Change
	Warnings doc.Findings // about the spec
	Orphans  []string     // about handlers whose operation is gone

	emitter *emit.Emitter
}

// A target is a file that should exist.
type target struct {
	dir string
	emit.File
	handOwned bool
}

// Plan works out an update, and writes nothing.
func Plan(paths Paths) (*Update, error) {
	handlers := sync.OnceValues(func() (*written, error) { return readHandlers(paths.Handlers) })
	go handlers() //nolint:errcheck // it is asked again below, and reads meanwhile
	s, warnings, err := spec.Open(paths.Spec, spec.ReadFile)
	if err != nil {
		return nil, err
	}
	go s.Normal() // it is remembered, and planning leaves a processor idle
	e := &emit.Emitter{Plan: plan.New(s), Source: filepath.Base(paths.Spec)}
	e.Out, err = packageIn(paths.Out)
	if err != nil {
		return nil, err
	}
	e.Handlers, err = packageIn(paths.Handlers)
	if err != nil {
		return nil, err
	}
	if e.Out.Path == e.Handlers.Path {
		return nil, errors.New("-out and -handlers must be different directories")
	}
	if e.Out.Name == "main" {
		return nil, errors.New("-out must not be the directory of package main, which the handlers could not import")
	}
	if err := checkGoTypes(e, paths.Spec); err != nil {
		return nil, err
	}
	u := &Update{Warnings: warnings, emitter: e}
	w, err := handlers()
	if err != nil {
		return nil, err
	}
	stubs, err := u.scaffold(w, paths.Handlers)
	if err != nil {
		return nil, err
	}
	files := e.Files()
	var targets []target
	for _, f := range files {
		targets = append(targets, target{dir: paths.Out, File: f})
	}
	page := strings.TrimSuffix(e.Source, filepath.Ext(e.Source)) + "-reference.md"
	targets = append(targets, target{dir: paths.Docs, File: emit.TextFile(page, e.Reference)})
	if paths.TypeScript != "" {
		targets = append(targets, target{dir: filepath.Dir(paths.TypeScript), File: emit.TextFile(filepath.Base(paths.TypeScript), e.TypeScript)})
	}
	if err := u.compare(append(targets, stubs...)); err != nil {
		return nil, err
	}
	return u, u.sweep(paths.Out, files)
}

// checkGoTypes refuses a Go type that the generated package could not import.
func checkGoTypes(e *emit.Emitter, specPath string) error {
	report := &doc.Report{File: specPath}
	for _, t := range e.Spec.GoTypes {
		if t.Package == e.Handlers.Path {
			report.Errorf(t.Pos, "%s cannot be in the handlers' package, which imports the generated one; give it a package of its own", t.Name)
		} else if isBareName(t.Package) {
			report.Errorf(t.Pos, "there is no package %s; give its whole import path, as in net/netip.Addr", t.Package)
		}
	}
	return report.Err()
}

// compare renders the targets and keeps those that differ from what is on disk.
func (u *Update) compare(targets []target) error {
	changes := make([]Change, len(targets))
	err := parallel.Try(targets, func(i int, t target) (err error) {
		changes[i], err = t.change()
		return err
	})
	u.Changes = append(u.Changes, slices.DeleteFunc(changes, func(c Change) bool { return c.Path == "" })...)
	return err
}

// change returns the zero Change if the file is current.
func (t target) change() (Change, error) {
	path := filepath.Join(t.dir, t.Name)
	content, err := t.Render()
	if err != nil {
		return Change{}, err
	}
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return Change{}, err
	case bytes.Equal(old, content), bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), content): // git may check text out with CRLF
		return Change{}, nil
	case t.handOwned || !emit.Owns(path, old):
		return Change{}, fmt.Errorf("%s was not generated, and is in the way; move it, or choose another directory", path)
	}
	return Change{path, content, t.handOwned}, nil
}

// sweep deletes the generated files that the spec no longer calls for.
func (u *Update) sweep(dir string, wanted []emit.File) error {
	for _, name := range emit.OptionalFiles {
		path := filepath.Join(dir, name)
		if slices.ContainsFunc(wanted, func(f emit.File) bool { return f.Name == name }) {
			continue
		}
		old, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && emit.Owns(path, old) {
			u.Changes = append(u.Changes, Change{Path: path})
		}
	}
	return nil
}

// Apply makes the changes.
func (u *Update) Apply() error {
	made := map[string]bool{}
	for _, c := range u.Changes {
		if dir := filepath.Dir(c.Path); !made[dir] {
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			made[dir] = true
		}
	}
	return parallel.Try(u.Changes, func(_ int, c Change) error { return c.apply() })
}

func (c Change) apply() error {
	if c.Content == nil {
		return os.Remove(c.Path)
	}
	if c.HandOwned {
		return create(c.Path, c.Content)
	}
	// A half-written file would no longer be recognised as generated.
	temporary := c.Path + ".new~"
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, c.Content, 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, c.Path)
}

// create fails rather than replace a file that has appeared since the update was planned.
func create(path string, content []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
