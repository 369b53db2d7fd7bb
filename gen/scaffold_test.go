package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/h2c/h2c/gen/internal/golden"
)

// notesPackage has its handlers behind a generic type, an alias and an interface.
const notesPackage = `package notebook

import (
	"context"

	"example.com/embedded/generated"
	"github.com/h2c/h2c/gen/toolserver"
)

type Notes = store[string]

type store[T any] struct{ Lister }

func (*store[T]) Get(context.Context, generated.GetArgs) (toolserver.Content, error) { return nil, nil }

type Lister interface {
	List(context.Context, generated.ListArgs) (toolserver.Content, error)
}

type Other struct{}

func (Other) Get(context.Context, generated.GetArgs) (toolserver.Content, error) { return nil, nil }
`

func TestHandlersThatAreEmbedded(t *testing.T) {
	compile(t, "embedded", func(t *testing.T) {
		writeEmbeddedHandlers(t)
		if got, want := gen(t, succeeded), "created handlers/prepare_context.go\n"; !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 3 {
			t.Errorf("got %q, want only %q and its tests", got, want)
		}
	})
}

func writeEmbeddedHandlers(t *testing.T) {
	write(t, "tools.yaml", "tools: [{name: get}, {name: list}, {name: prepare_context}]")
	write(t, "notes/notes.go", notesPackage)
	write(t, "handlers/handlers.go", `package handlers

import (
	"database/sql"

	"example.com/embedded/generated"
	"example.com/embedded/notes"
)

type Handlers struct {
	local
	*sql.DB
}

type local struct{ *notebook.Notes }

var _ generated.Handlers = (*Handlers)(nil)
`)
}

func TestEmbeddedHandlersThatClash(t *testing.T) {
	enterModuleNamed(t, "example.com/embedded")
	writeEmbeddedHandlers(t)
	edit(t, "handlers/handlers.go", "{ *notebook.Notes }", "{ *notebook.Notes; notebook.Other }")
	wantText(t, gen(t, failed), "notes/notes.go:14:18: Handlers gets Get from both store and Other")
	edit(t, "handlers/handlers.go", "notebook.Other }", "Get bool }")
	wantText(t, gen(t, failed), "Handlers gets Get from both store and local")
	edit(t, "handlers/handlers.go", "\tlocal\n", "\tlocal\n\tGet int\n")
	wantText(t, gen(t, failed), `handlers/handlers.go:12:2: the field Get of Handlers has the name of the method for the tool "get"`)
	must(t, os.RemoveAll("notes"))
	wantText(t, gen(t, failed), "cannot find the package notebook")
}

func TestScaffoldedTestsShareTheirHandlers(t *testing.T) {
	module := compile(t, "sharing", func(t *testing.T) {
		write(t, "tools.yaml", "tools: [{name: a}]")
		wantText(t, gen(t, succeeded), "created handlers/handlers_test.go")
		edit(t, "handlers/handlers.go", "struct{}", "struct{ fail func() error }")
		edit(t, "handlers/handlers_test.go", "&Handlers{}", "&Handlers{fail: func() error { return nil }}")
		write(t, "tools.yaml", "tools: [{name: a}, {name: b}]")
		if got, want := gen(t, succeeded), "created handlers/b.go\ncreated handlers/b_test.go\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, file := range []string{"handlers/a.go", "handlers/b.go"} {
			edit(t, file, "toolserver.ErrNotImplemented", "h.fail()")
		}
	})
	module.wantPassingTests("handlers")
}

// TestTheGuide takes the spec and the handler from the guide to adding a tool.
func TestTheGuide(t *testing.T) {
	guide := golden.Read(t, "../docs/adding-a-tool.md")
	block := func(language string) string {
		found := regexp.MustCompile("(?s)   ```" + language + "\n(.*?)   ```").FindStringSubmatch(guide)
		return strings.ReplaceAll("\n"+found[1], "\n   ", "\n")
	}
	module := compile(t, "guide", func(t *testing.T) {
		write(t, "tools.yaml", block("yaml"))
		wantText(t, block("console"), gen(t, succeeded)[len("created handlers/handlers.go\n"):])
		write(t, "handlers/word_count.go", strings.ReplaceAll(block("go"), "github.com/h2c/h2c/generated", "example.com/guide/generated"))
	})
	module.wantPassingTests("generated")
	module.wantPassingTests("handlers")
}
