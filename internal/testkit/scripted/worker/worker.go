// Package worker stands in for the claude executable, so that tests need only
// Go. It speaks stream-json and does what the prompt's directives say (see
// package scripted). A test in e2e holds it to the real one.
//
// It performs Write, Read, Bash, AskUserQuestion and a Sleep of its own, and only asks
// about other tools. It lists permission rules but does not apply them, asks about every
// Bash command, reads no settings file, and retries without the long waits.
package worker

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// Files that change the worker for as long as they exist, named as
// sandbox.Write takes them. Running workers notice too.
const (
	VersionFile   = "~/.claude/scripted/version"    // holds the version to report
	MuteFile      = "~/.claude/scripted/mute"       // initialize gets no answer
	LoggedOutFile = "~/.claude/scripted/logged-out" // there is no login, whatever the environment holds
	ExpiredFile   = "~/.claude/scripted/expired"    // every request fails with 401
	OutageFile    = "~/.claude/scripted/outage"     // holds a status that requests fail with, and perhaps a part of the one model's name
)

// Version is the release of Claude Code that the worker imitates.
const Version = "2.1.358"

// Cost is the price of each message, in dollars.
const Cost = 0.006

const defaultModel = "claude-opus-5-6"

type object = scripted.Object

// Install returns the path of a claude, alone in its folder, that is this test
// binary. TestMain must call Main.
func Install(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "claude")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.Symlink(self, path)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Main takes over a process that was run as claude, and otherwise returns at once.
func Main() {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") != "claude" {
		return
	}
	dir, err := os.Getwd()
	must(err)
	s := &system{
		dir: dir, env: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr,
		terminate: make(chan os.Signal, 1), alive: context.Background(), exit: exit,
	}
	signal.Notify(s.terminate, syscall.SIGTERM)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s.run(os.Args[1:])
}

func (s *system) run(args []string) {
	o, err := parseOptions(args)
	must(err)
	if o.askVersion {
		fmt.Fprintln(s.stdout, s.version(), "(Claude Code)")
		s.exit(0)
	}
	s.exit(s.serve(o))
}

type options struct {
	askVersion, forgetful                 bool
	resume, model, mode, settings, allows string
	maxTurns                              int
	maxBudget                             float64
}

func parseOptions(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("claude", flag.ContinueOnError)
	flags.BoolVar(&o.askVersion, "version", false, "")
	flags.BoolVar(&o.forgetful, "no-session-persistence", false, "")
	flags.StringVar(&o.resume, "resume", "", "")
	flags.StringVar(&o.model, "model", defaultModel, "")
	flags.StringVar(&o.mode, "permission-mode", "default", "")
	flags.StringVar(&o.settings, "settings", "{}", "")
	flags.StringVar(&o.allows, "allowedTools", "", "")
	flags.IntVar(&o.maxTurns, "max-turns", 0, "")
	flags.Float64Var(&o.maxBudget, "max-budget-usd", 0, "")
	// It behaves as if these had the values that h2c gives them.
	for _, name := range []string{"print", "verbose", "include-partial-messages"} {
		flags.Bool(name, false, "")
	}
	for _, name := range []string{
		"input-format", "output-format", "permission-prompt-tool", "disallowedTools", "append-system-prompt", "add-dir",
		"managed-settings", "project-config-root", "effort",
	} {
		flags.String(name, "", "")
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("the stand-in for claude has no command %q", flags.Arg(0))
	}
	return o, nil
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		exit(1)
	}
}

// exit spares tests the second that os.Exit takes under the race detector.
func exit(code int) { syscall.Exit(code) }
