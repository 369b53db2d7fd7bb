package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/mod/modfile"

	"github.com/h2c/h2c/gen/internal/golden"
	"github.com/h2c/h2c/gen/toolserver"
)

func TestMain(m *testing.M) {
	collectSeldom()
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterModule moves the test into a new module that reaches this one through a replace,
// as a user's does. It starts with this one's requirements, so nothing has to be resolved.
func enterModule(t testing.TB) {
	root, err := filepath.Abs("..")
	must(t, err)
	mod, err := modfile.Parse("go.mod", []byte(golden.Read(t, "../go.mod")), nil)
	must(t, err)
	sums, self := golden.Read(t, "../go.sum"), mod.Module.Mod.Path
	must(t, mod.AddModuleStmt("example.com/user"))
	must(t, mod.AddRequire(self, "v0.0.0"))
	must(t, mod.AddReplace(self, "", root, ""))
	must(t, mod.AddTool("example.com/user")) // for buildServer
	text, err := mod.Format()
	must(t, err)
	t.Chdir(moduleDir(t, root))
	t.Setenv("GOWORK", "off")
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" '-gcflags=example.com/user/...=-N -l -dwarf=false'") // the code hardly runs, so it compiles sooner unoptimised
	t.Setenv("GOGC", "400")
	write(t, "go.mod", string(text))
	write(t, "go.sum", sums)
}

var buildCache = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOCACHE").Output() })

// moduleDir is an empty directory with the same path in each run, since Go's build cache knows packages by their path.
// It is inside that cache, which stays where it is when TMPDIR changes.
func moduleDir(t testing.TB, root string) string {
	cache, err := buildCache()
	must(t, err)
	dir := filepath.Join(strings.TrimSpace(string(cache)), "h2c-gen-tests", fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(root+t.Name()))))
	must(t, os.MkdirAll(filepath.Dir(dir), 0o777))
	lock := flock.New(dir + ".lock")
	locked, err := lock.TryLock()
	must(t, err)
	if !locked {
		return t.TempDir() // another run is using it
	}
	t.Cleanup(func() { must(t, errors.Join(os.RemoveAll(dir), lock.Unlock())) })
	must(t, os.RemoveAll(dir)) // what a killed run left
	must(t, os.Mkdir(dir, 0o700))
	return dir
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

// startServer builds the module's program and connects to it.
func startServer(t *testing.T) func(tool string, args any) string { return connect(t, buildServer(t)) }

// buildServer builds the module's program as a tool, since Go's build cache keeps those linked.
func buildServer(t *testing.T) (program string) {
	return strings.TrimSpace(goCommand(t, "tool", "-n", "example.com/user"))
}

// connect starts a program on stdio, and returns a function that calls a tool and returns its text.
func connect(t *testing.T, program string) func(tool string, args any) string {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(program)}, nil)
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return func(tool string, args any) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		must(t, err)
		return toolserver.Content(result.Content).String()
	}
}
