// Gen generates an MCP and REST server in Go from a spec of its tools.
// Run `go tool gen help` for its commands.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
)

const usage = `Usage:
  gen [flags]         generate code and docs from the spec, and add missing handlers
  gen check [flags]   write nothing; exit 1 if the spec is wrong or the output is stale
  gen diff OLD NEW    exit 1 if NEW, a file or a live server, breaks the callers of OLD; see gen diff -h
  gen import SOURCE   write a spec from an MCP server or an OpenAPI document; see gen import -h
  gen init [flags]    add a starter spec and a main.go to a Go module, then generate
  gen lint            exit 1 if clients or models would have trouble with the tools; see gen lint -h
  gen schema          print the JSON Schema of the spec format, for editors

Flags:
  -spec FILE      the spec (default tools.yaml)
  -out DIR        where generated code goes (default generated)
  -handlers DIR   where the handlers are (default handlers)
  -docs DIR       where the reference page goes (default docs)
  -ts FILE        also declare the types for TypeScript, in this .d.ts file
`

// Exit codes.
const (
	succeeded = 0
	failed    = 1
	misused   = 2
	noVerdict = 2 // diff or lint could not do its work
)

// A command gets the arguments after its name, and returns the exit code.
type command func(args []string, stdout, stderr io.Writer) int

var commands = map[string]command{
	"":       generate,
	"check":  check,
	"diff":   diffSpecs,
	"import": importSpec,
	"lint":   lintSpec,
	"init":   initialize,
	"schema": printSchema,
	"help":   help,
}

func main() {
	collectSeldom()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// collectSeldom suits the garbage collector to a short run, in which much of what is allocated lives to the end.
// Go first collects at 4 MB for each 100 percent, so at 128 MB here, which most runs never reach.
func collectSeldom() {
	const first, later = 3200, 400
	debug.SetGCPercent(first)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, later)
}

func run(args []string, stdout, stderr io.Writer) int {
	name := ""
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		name, args = args[0], args[1:]
	}
	if commands[name] == nil {
		return explain("gen", usage, fmt.Errorf("unknown command %q", name), stdout, stderr)
	}
	return commands[name](args, stdout, stderr)
}

func help(_ []string, stdout, _ io.Writer) int {
	fmt.Fprint(stdout, usage)
	return succeeded
}
