package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/h2c/h2c/gen/internal/golden"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // as gen does, once its heap is large
	os.Setenv("GOWORK", "off")
	os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" '-gcflags=example.com/...=-N -l -dwarf=false'") // the code hardly runs, so it compiles sooner unoptimised
	os.Setenv("GOGC", "400")
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// moduleFiles returns the go.mod and go.sum of a module that reaches this one through a replace,
// as a user's does. It starts with this one's requirements, so nothing has to be resolved.
func moduleFiles(t testing.TB, path string) map[string]string {
	root, err := filepath.Abs("..")
	must(t, err)
	mod, err := modfile.Parse("go.mod", []byte(golden.Read(t, "../go.mod")), nil)
	must(t, err)
	self := mod.Module.Mod.Path
	must(t, mod.AddModuleStmt(path))
	must(t, mod.AddRequire(self, "v0.0.0"))
	must(t, mod.AddReplace(self, "", root, ""))
	must(t, mod.AddTool(path)) // for compile
	text, err := mod.Format()
	must(t, err)
	return map[string]string{"go.mod": string(text), "go.sum": golden.Read(t, "../go.sum")}
}

// enterModule moves the test into a new module, example.com/user.
func enterModule(t testing.TB) { enterModuleNamed(t, "example.com/user") }

func enterModuleNamed(t testing.TB, path string) {
	files := moduleFiles(t, path)
	t.Chdir(t.TempDir())
	for name, text := range files {
		write(t, name, text)
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func edit(t testing.TB, path, old, replacement string) {
	t.Helper()
	text := golden.Read(t, path)
	wantText(t, text, old)
	write(t, path, strings.Replace(text, old, replacement, 1))
}

// gen runs the generator, which must exit with the code, and returns all that it printed.
func gen(t testing.TB, code int, args ...string) string {
	t.Helper()
	var output strings.Builder
	if got := run(args, &output, &output); got != code {
		t.Fatalf("gen %s exited with %d, want %d:\n%.3000s", strings.Join(args, " "), got, code, &output)
	}
	return filepath.ToSlash(output.String())
}

// goCommand runs go, which must succeed, and returns its standard output.
func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.Command("go", args...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%.3000s%.6000s", strings.Join(args, " "), err, &complaints, output)
	}
	return string(output)
}

func wantText(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

// snapshot returns the content and modification time of every file in the module.
func snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		files[path] = info.ModTime().String() + golden.Read(t, path)
		return nil
	}))
	return files
}
