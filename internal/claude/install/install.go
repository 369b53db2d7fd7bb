// Package install registers h2c with Claude Code, and takes it out again.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/h2c/h2c/internal/claude/statusline"
	"github.com/h2c/h2c/internal/home"
)

// name is that of the program, its MCP server and its skill.
const name = "h2c"

// Options say whose h2c is installed, and into which Claude Code.
type Options struct {
	Home   home.Dir
	Claude string // the executable; "" finds claude on PATH
}

// A report collects what was done, as sentences.
type report []string

func (r *report) add(format string, args ...any) {
	*r = append(*r, fmt.Sprintf(format, args...))
}

// Install registers this program as an MCP server for all the user's projects,
// and adds the /h2c skill. It returns what it did, also beside an error.
func Install(ctx context.Context, opts Options) ([]string, error) {
	servers, err := findRegistry(opts.Claude)
	if err != nil {
		return nil, err
	}
	executable, err := Executable(opts.Home)
	if err != nil {
		return nil, err
	}
	var done report
	if err := register(ctx, servers, executable, &done); err != nil {
		return done, err
	}
	if err := addSkill(&done); err != nil {
		return done, err
	}
	repairBar(opts.Home, executable, &done)
	return done, nil
}

// repairBar points a status bar that is on at executable. The bar is optional,
// so trouble with it does not fail an installation.
func repairBar(h home.Dir, executable string, done *report) {
	attached, err := statusline.Attached()
	if err == nil && attached != "" && attached != filepath.ToSlash(executable) {
		_, err = statusline.Attach(h, executable, "")
		if err == nil {
			done.add("The status bar now runs %s.", executable)
		}
	}
	if err != nil {
		done.add("Could not check the status bar: %v.", err)
	}
}

// Uninstall undoes Install and turns the status bar off. One step's failure
// does not stop the others. It returns what it did, also beside an error.
func Uninstall(ctx context.Context, opts Options) ([]string, error) {
	var done report
	err := errors.Join(removeBar(opts.Home, &done), unregister(ctx, opts.Claude, &done), removeSkill(&done))
	if err == nil && len(done) == 0 {
		done.add("h2c was not installed in Claude Code.")
	}
	if exists(string(opts.Home)) {
		done.add("Your tasks and key stay in %s.", opts.Home)
	}
	// A running inbox, or another CLAUDE_CONFIG_DIR, may still need the copy.
	if kept := copyPath(opts.Home); exists(kept) {
		done.add("The program stays at %s; delete it when you no longer need it.", kept)
	}
	return done, err
}

func removeBar(h home.Dir, done *report) error {
	attached, err := statusline.Attached()
	if err != nil || attached == "" {
		return err
	}
	change, err := statusline.Detach(h, "")
	if err != nil {
		return err
	}
	done.add("Took h2c out of the status line in %s.", change.Settings)
	return nil
}

// A Registration is what Claude Code knows of h2c, the plugin aside.
type Registration struct {
	Command   string // what the user's MCP server named h2c runs, if it is h2c
	Unrelated bool   // another server has that name
	Stale     bool   // Command is missing, or is not this program
	Skill     bool   // /h2c is h2c's own skill
}

// Registered looks at the installation, and changes nothing.
func Registered() (Registration, error) {
	found, serverErr := findServer()
	skill, skillErr := findSkill()
	if err := cmp.Or(serverErr, skillErr); err != nil {
		return Registration{}, err
	}
	r := Registration{Skill: skill.isOurs()}
	switch {
	case found.isOurs():
		r.Command = found.command()
		r.Stale = !isThisProgram(r.Command)
	case found != nil:
		r.Unrelated = true
	}
	return r, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
