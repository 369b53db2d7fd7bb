package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/h2c/h2c/gen/internal/golden"
)

const addedTool = "tools:\n  - {name: wave, http: {method: POST, path: /wave}}\n"

func TestFromAnEmptyModuleToARunningServer(t *testing.T) {
	module := compile(t, "first", func(t *testing.T) {
		wantText(t, gen(t, succeeded, "init"), "created main.go", "created handlers/greet.go")
		edit(t, "handlers/greet.go", "nil, toolserver.ErrNotImplemented", `toolserver.Text("Hello, " + args.Name), nil`)
		edit(t, "tools.yaml", "tools:\n", addedTool)
		goCommand(t, "generate", "./...")
	})
	module.wantPassingTests("handlers", "-test.run", "TestGreet")
	call := module.connect()
	wantText(t, call("greet", map[string]string{"name": "Ada"}), "Hello, Ada")
	wantText(t, call("greet", nil), "name is required")
	wantText(t, call("wave", nil), "not implemented")
}

func TestScaffoldedTestsFailUntilTheHandlerIsWritten(t *testing.T) {
	module := compile(t, "unwritten", func(t *testing.T) { gen(t, succeeded, "init") })
	module.wantFailingTests("handlers", "--- FAIL: TestGreet", "not implemented")
}

func TestGeneratedTestsCatchABrokenCodec(t *testing.T) {
	module := compile(t, "broken", func(t *testing.T) {
		gen(t, succeeded, "init")
		edit(t, "generated/codecs.go", "wire.MinLength(c, *v, 1)", `*v = "other"`)
		edit(t, "generated/codecs.go", `c.ClosedInput("name")`, "")
	})
	module.wantFailingTests("generated", "name_minLength", "undeclared_member", "it reached the handler, but is invalid", `the handler got {"name":"other"}`)
}

func TestTheEditLoop(t *testing.T) {
	enterModule(t)
	wantText(t, gen(t, failed), "there is no tools.yaml")
	gen(t, succeeded, "init")
	unchanged := func(what string, step func()) {
		t.Helper()
		before := snapshot(t)
		step()
		if diff := cmp.Diff(before, snapshot(t)); diff != "" {
			t.Errorf("%s changed files:\n%s", what, diff)
		}
	}
	write(t, "generated/types.go", strings.ReplaceAll(golden.Read(t, "generated/types.go"), "\n", "\r\n"))
	unchanged("running again", func() { gen(t, succeeded); gen(t, succeeded, "init"); gen(t, succeeded, "check") })

	edit(t, "tools.yaml", "tools:\n", addedTool)
	unchanged("check", func() {
		wantText(t, gen(t, failed, "check"), "generated/server.go is out of date", "handlers/wave.go is out of date", "run: go tool gen")
	})
	edit(t, "tools.yaml", "minLength", "minLenght")
	unchanged("a wrong spec", func() { wantText(t, gen(t, failed), `unknown keyword "minLenght"`) })
	edit(t, "tools.yaml", "minLenght", "minLength")

	write(t, "generated/client.go", "package generated // mine\n")
	unchanged("a file in the way", func() { wantText(t, gen(t, failed), "generated/client.go was not generated") })
	must(t, os.Remove("generated/client.go"))

	// The method counts, not the file that it is in.
	must(t, os.Rename("handlers/greet.go", "handlers/wave.go"))
	if got, want := gen(t, succeeded), "created handlers/wave_2.go\ncreated handlers/wave_2_test.go\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	edit(t, "tools.yaml", addedTool, "tools:\n")
	wantText(t, gen(t, succeeded), "Wave handles nothing in tools.yaml any more; delete handlers/wave_2.go and handlers/wave_2_test.go")
	for path, want := range map[string]bool{"handlers/wave_2.go": true, "generated/client.go": false, "generated/openapi.json": false} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAToolNeverInheritsAnothersHandler(t *testing.T) {
	enterModule(t)
	write(t, "tools.yaml", "tools: [{name: a-b}]")
	gen(t, succeeded)
	write(t, "tools.yaml", "tools: [{name: a-b}, {name: a_b}]")
	wantText(t, gen(t, failed), `AB handles the tool "a-b", whose method is now AB2`)
	edit(t, "handlers/a_b.go", "// AB ", "// AB2 ")
	edit(t, "handlers/a_b.go", ") AB(", ") AB2(")
	wantText(t, gen(t, succeeded), "created handlers/a_b_2.go")
	write(t, "tools.yaml", "tools: [{name: a-b}]")
	wantText(t, gen(t, failed), `AB2 handles the tool "a-b", whose method is now AB,`)
}

func TestMisuse(t *testing.T) {
	t.Chdir(t.TempDir())
	wantText(t, gen(t, misused, "chekc"), `unknown command "chekc"`)
	wantText(t, gen(t, misused, "check", "tools.yaml"), `unexpected argument "tools.yaml"`)
	wantText(t, gen(t, misused, "-spec", "a.yaml", "--spec=b.yaml"), "given twice; to join specs")
	wantText(t, gen(t, misused, "init", "-out", "a", "-out", "b"), "given twice")
	wantText(t, gen(t, succeeded, "-h"), "Usage:")
	wantText(t, gen(t, succeeded, "schema"), `"inputSchema"`)
	wantText(t, gen(t, failed, "init"), "run go mod init first")
	if files := snapshot(t); len(files) > 0 {
		t.Errorf("left behind: %v", files)
	}
}

func TestPackageMainIsNoPlaceForOutput(t *testing.T) {
	enterModule(t)
	wantText(t, gen(t, failed, "init", "-out", "."), "must name others")
	wantText(t, gen(t, failed, "init", "-handlers", "."), "must name others")
	gen(t, succeeded, "init")
	wantText(t, gen(t, failed, "-out", "."), "package main")
}

// TestCases compiles the output for each spec in testdata/gen/cases, and runs its generated tests.
func TestCases(t *testing.T) {
	specs := map[string]string{}
	for _, path := range golden.Files(t, "../testdata/gen/cases/*") {
		specs[filepath.Base(path)] = golden.Read(t, path)
	}
	dir := func(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }
	module := compile(t, "cases", func(t *testing.T) {
		for file, text := range specs {
			write(t, file, text)
			gen(t, succeeded, "-spec", file, "-out", dir(file)+"/api", "-handlers", dir(file)+"/handlers")
		}
	})
	for file := range specs {
		module.wantPassingTests(dir(file) + "/api")
	}
}

func TestTheFixtureIsCurrent(t *testing.T) {
	t.Chdir("internal/fixture")
	gen(t, succeeded, "check", "-handlers", ".", "-docs", ".")
}
