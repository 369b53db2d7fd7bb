package project

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/emit"
	"github.com/h2c/h2c/gen/internal/phrase"
	"github.com/h2c/h2c/gen/internal/plan"
	"github.com/h2c/h2c/gen/internal/unique"
)

// written is what a handlers package already has.
type written struct {
	fset     *token.FileSet
	parsed   []*ast.File     // apart from tests
	files    unique.Names    // in lower case, for file systems that ignore it
	declared map[string]bool // types and functions, tests included
	methods  map[string]bool // of Handlers
	handlers []handler       // the methods that look like an operation's
}

type handler struct {
	name  string
	doc   string // its comment, on one line
	at    token.Position
	alone bool // its file declares nothing else
}

// scaffold returns the hand-owned files that are missing, and notes the handlers that are left over.
func (u *Update) scaffold(w *written, dir string) (targets []target, err error) {
	e := u.emitter
	if err := w.checkOwners(e.Methods()); err != nil {
		return nil, err
	}
	if !w.declared["Handlers"] {
		f := e.HandlersType()
		f.Name = w.freeName("handlers", ".go")
		targets = append(targets, target{dir, f, true})
	}
	unwritten, err := w.unwritten(e, dir)
	if err != nil {
		return nil, err
	}
	for _, m := range unwritten {
		name := w.freeName(m.File, ".go")
		targets = append(targets, target{dir, e.Stub(m, name), true})
		test := testFile(name)
		if w.declared[m.TestName()] || w.files.Has(test) {
			continue
		}
		targets = append(targets, target{dir, e.StubTest(m, w.files.Take(test)), true})
		if !w.declared[emit.TestHandlersFunc] {
			targets = append(targets, target{dir, e.TestHandlers(w.freeName("handlers", "_test.go")), true})
			w.declared[emit.TestHandlersFunc] = true
		}
	}
	wanted := map[string]bool{}
	for _, m := range e.Methods() {
		wanted[m.Name] = true
	}
	for _, h := range w.handlers {
		if !wanted[h.name] {
			u.Orphans = append(u.Orphans, w.orphan(h, e.Source))
		}
	}
	return targets, nil
}

// unwritten returns the methods that Handlers neither has nor gets from a type that it embeds.
func (w *written) unwritten(e *emit.Emitter, dir string) ([]*plan.Method, error) {
	methods := slices.DeleteFunc(e.Methods(), func(m *plan.Method) bool { return w.methods[m.Name] })
	if len(methods) == 0 {
		return nil, nil
	}
	members, err := findMembers(w.fset, e, dir, w.parsed)
	if err != nil {
		return nil, err
	}
	var clashes []error
	methods = slices.DeleteFunc(methods, func(m *plan.Method) bool {
		handled, clash := findHandler(m, members[m.Name])
		clashes = append(clashes, clash)
		return handled || m.CallsAPI
	})
	return methods, errors.Join(clashes...)
}

// checkOwners keeps an operation's calls from going to another's handler. Names that clash in Go
// differ only by a number, which shifts when one comes or goes. A stub's comment says whose it is.
func (w *written) checkOwners(methods []*plan.Method) error {
	bySubject := map[string]*plan.Method{}
	for _, m := range methods {
		bySubject[m.Subject] = m
	}
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	var moved []error
	for _, h := range w.handlers {
		subject, _, _ := strings.Cut(strings.TrimPrefix(h.doc, h.name+" handles "), `".`)
		if m := bySubject[subject+`"`]; m != nil && m.Name != h.name && stem(m.Name) == stem(h.name) {
			moved = append(moved, fmt.Errorf("%s: %s handles %s, whose method is now %s, since names that clash in Go are numbered; rename it", h.at, h.name, m.Subject, m.Name))
		}
	}
	return errors.Join(moved...)
}

// freeName takes the name of a new file. Its suffix is .go or _test.go.
func (w *written) freeName(base, suffix string) string {
	return w.files.TakeOr(base+suffix, func(number string) string { return base + "_" + number + suffix })
}

func testFile(file string) string { return strings.TrimSuffix(file, ".go") + "_test.go" }

func (w *written) orphan(h handler, source string) string {
	remove := "the method"
	if test := testFile(h.at.Filename); h.alone && w.files.Has(strings.ToLower(filepath.Base(test))) {
		remove = h.at.Filename + " and " + test
	} else if h.alone {
		remove = h.at.Filename
	}
	return fmt.Sprintf("%s: %s handles nothing in %s any more; delete %s", h.at, h.name, source, remove)
}

func readHandlers(dir string) (*written, error) {
	w := &written{files: unique.Names{}, declared: map[string]bool{}, methods: map[string]bool{}}
	w.fset = token.NewFileSet()
	for _, path := range goFiles(dir) {
		w.files.Take(strings.ToLower(filepath.Base(path)))
		file, err := parseGo(w.fset, path)
		if err != nil {
			return nil, err
		}
		isTest := strings.HasSuffix(path, "_test.go")
		if !isTest {
			w.parsed = append(w.parsed, file)
		}
		w.read(file, isTest)
	}
	return w, nil
}

func (w *written) read(file *ast.File, isTest bool) {
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.GenDecl:
			for _, s := range d.Specs {
				if t, ok := s.(*ast.TypeSpec); ok {
					w.declared[t.Name.Name] = true
				}
			}
		case *ast.FuncDecl:
			if d.Recv == nil {
				w.declared[d.Name.Name] = true
			} else if !isTest && d.Recv.NumFields() == 1 && strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") == "Handlers" {
				w.methods[d.Name.Name] = true
				if looksLikeHandler(d) {
					w.handlers = append(w.handlers, handler{d.Name.Name, phrase.OneLine(d.Doc.Text()), w.fset.Position(d.Name.Pos()), exportsOnly(file, d)})
				}
			}
		}
	}
}

// looksLikeHandler tells an operation's method from a helper, by its parameters and results.
func looksLikeHandler(d *ast.FuncDecl) bool {
	params := d.Type.Params.List
	if !d.Name.IsExported() || len(params) != 2 || d.Type.Results.NumFields() < 2 {
		return false
	}
	args := types.ExprString(params[1].Type)
	isArgs := strings.HasSuffix(args, "Args") || args == "toolserver.Completion" || len(params[1].Names) == 1 && params[1].Names[0].Name == "args"
	return types.ExprString(params[0].Type) == "context.Context" && isArgs
}

// exportsOnly reports whether method is the only exported function or type of its file.
func exportsOnly(file *ast.File, method *ast.FuncDecl) bool {
	only := true
	ast.Inspect(file, func(n ast.Node) bool {
		switch d := n.(type) {
		case *ast.FuncDecl:
			only = only && (d == method || !d.Name.IsExported())
			return false
		case *ast.TypeSpec:
			only = only && !d.Name.IsExported()
		}
		return true
	})
	return only
}
