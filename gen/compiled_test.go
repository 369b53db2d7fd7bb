package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/internal/golden"
	"github.com/h2c/h2c/gen/toolserver"
)

// A go command takes a third of a second, and a link a whole one. So the modules of all tests are vetted
// together, and linked into one program. Its first argument picks a module's main or a package's tests.

// A batch is the modules that are compiled together.
type batch struct {
	files   map[string]string // by their path below example.com
	once    sync.Once
	program string // empty if it could not be built
}

// waiting is the batch that tests still join. It is compiled once the serial part of every test is over.
var waiting *batch

// A compiled is one test's module, in the program.
type compiled struct {
	*testing.T
	name, program string
}

// compile runs prepare in a new module, example.com/NAME, and makes the test parallel. The module must pass go vet.
func compile(t *testing.T, name string, prepare func(t *testing.T)) compiled {
	if waiting == nil {
		waiting = &batch{files: map[string]string{}}
	}
	b := waiting
	prepared := t.Run("prepare", func(t *testing.T) {
		enterModuleNamed(t, "example.com/"+name)
		prepare(t)
		must(t, fs.WalkDir(os.DirFS("."), ".", func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && file != "go.mod" {
				b.files[path.Join(name, file)] = golden.Read(t, file)
			}
			return err
		}))
	})
	if !prepared {
		t.FailNow()
	}
	t.Parallel()
	b.once.Do(func() {
		waiting = nil
		maps.Copy(b.files, moduleFiles(t, "example.com"))
		root := filepath.Join(strings.TrimSpace(goCommand(t, "env", "GOCACHE")), "h2c-gen-modules")
		goWith(t, root, b.files, "vet", "./...")
		b.program = strings.TrimSpace(goWith(t, root, asOneProgram(b.files), "tool", "-n", "example.com")) // the build cache keeps a tool linked
	})
	if b.program == "" {
		t.Fatal("the modules did not compile; another test says why")
	}
	return compiled{t, name, b.program}
}

const programMain = `package main

import (
	"os"
	"regexp"
	"testing"
%s)

func test(tests ...testing.InternalTest) { testing.Main(regexp.MatchString, tests, nil, nil) }

func main() {
	os.Args = os.Args[1:]
	switch os.Args[0] {
%s	default:
		panic("there is no " + os.Args[0])
	}
}
`

var testFunc = regexp.MustCompile(`(?m)^func (Test.*)\(t \*testing\.T\)`)

// asOneProgram turns each main package into a library and each test file into a plain one, and adds a main that calls them.
func asOneProgram(files map[string]string) map[string]string {
	program := map[string]string{}
	calls, tests := map[string]string{}, map[string]string{} // Go source, by directory
	alias := func(dir string) string { return strings.ReplaceAll(dir, "/", "_") }
	for _, file := range slices.Sorted(maps.Keys(files)) {
		dir, text := path.Dir(file), files[file]
		if head, rest, isMain := strings.Cut(text, "\npackage main\n"); isMain {
			text = head + "\npackage program\n" + rest + "\nfunc Main() { main() }\n"
			calls[dir] = alias(dir) + ".Main()"
		}
		if stem, isTest := strings.CutSuffix(file, "_test.go"); isTest {
			file = stem + "_tests.go"
			for _, found := range testFunc.FindAllStringSubmatch(text, -1) {
				tests[dir] += fmt.Sprintf("testing.InternalTest{Name: %q, F: %s.%[1]s},", found[1], alias(dir))
				calls[dir] = "test(" + tests[dir] + ")"
			}
		}
		program[file] = text
	}
	var imports, cases strings.Builder
	for _, dir := range slices.Sorted(maps.Keys(calls)) {
		fmt.Fprintf(&imports, "\t%s %q\n", alias(dir), "example.com/"+dir)
		fmt.Fprintf(&cases, "\tcase %q:\n\t\t%s\n", dir, calls[dir])
	}
	program["main.go"] = fmt.Sprintf(programMain, &imports, &cases)
	return program
}

// goWith runs go at root, in a module that has the files. Go's build cache knows packages by their directory, so the files
// are laid over directories that are the same in each run. Those stay empty, and runs can share them.
func goWith(t *testing.T, root string, files map[string]string, verb string, args ...string) string {
	store, replace := t.TempDir(), map[string]string{}
	for file, text := range files {
		must(t, os.MkdirAll(filepath.Join(root, path.Dir(file)), 0o777))
		replace[file] = filepath.Join(store, file)
		write(t, replace[file], text)
	}
	overlay, err := json.Marshal(object{"Replace": replace})
	must(t, err)
	write(t, filepath.Join(store, "overlay.json"), string(overlay))
	return goCommand(t, append([]string{verb, "-C", root, "-overlay", filepath.Join(store, "overlay.json")}, args...)...)
}

// command returns the module's own program.
func (c compiled) command(args ...string) *exec.Cmd {
	return exec.Command(c.program, append([]string{c.name}, args...)...)
}

// test runs the tests of one of the module's packages.
func (c compiled) test(pkg string, args ...string) (output string, err error) {
	printed, err := exec.Command(c.program, append([]string{c.name + "/" + pkg}, args...)...).CombinedOutput()
	return string(printed), err
}

func (c compiled) wantPassingTests(pkg string, args ...string) {
	c.Helper()
	if output, err := c.test(pkg, args...); err != nil || output != "PASS\n" {
		c.Errorf("the tests in %s: %v\n%.6000s", pkg, err, output)
	}
}

func (c compiled) wantFailingTests(pkg string, wanted ...string) {
	c.Helper()
	output, err := c.test(pkg)
	if err == nil {
		c.Errorf("the tests in %s pass", pkg)
	}
	wantText(c, output, wanted...)
}

// connect starts the module's program on stdio, and returns a function that calls a tool and returns its text.
func (c compiled) connect(env ...string) func(tool string, args any) string {
	server := c.command()
	server.Env = append(os.Environ(), env...)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(c.Context(), &mcp.CommandTransport{Command: server}, nil)
	must(c, err)
	c.Cleanup(func() { must(c, session.Close()) })
	return func(tool string, args any) string {
		result, err := session.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		must(c, err)
		return toolserver.Content(result.Content).String()
	}
}
