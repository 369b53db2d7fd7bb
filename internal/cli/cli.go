// Package cli is h2c's command line.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/control"
)

// An exitCode ends the program without a message.
type exitCode int

const (
	exitError       exitCode = 1 // of the command itself
	exitFailed      exitCode = 2
	exitWaiting     exitCode = 3 // or, for a run that was left, not ended
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// An app holds the flags that all commands share.
type app struct {
	dir  string
	json bool

	work server.Opener
	hub  bool // the program is h2c-hub, whose commands mean the hub wherever h2c's mean the project

	in fs.File // stdin
	// All that is printed goes through these, since much of it was written by a task.
	out, log io.Writer
}

func newApp(work server.Opener) *app {
	return &app{work: work, in: os.Stdin, out: terminal.Writer{To: os.Stdout}, log: terminal.Writer{To: os.Stderr}}
}

// Main runs the command line and returns the exit code.
func Main() int {
	a := newApp(server.OpenInbox)
	root := &cobra.Command{
		Use:   "h2c",
		Short: "Hand work to Claude Code from another agent, a script or a phone",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if terminal.Is(os.Stdin) {
				return cmd.Help()
			}
			return a.serveMCP(cmd.Context())
		},
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "the project, if not the working directory")
	_ = root.MarkPersistentFlagDirname("directory")

	// Claude Code waits for these to start, so they do not pay for building the others.
	forClaude := group{"Run by Claude Code", []*cobra.Command{a.mcp(), a.statusline()}}
	if args := os.Args[1:]; len(args) == 0 && !terminal.Is(os.Stdin) || len(args) > 0 && (args[0] == "mcp" || args[0] == "statusline") {
		return a.execute(root, forClaude)
	}
	return a.execute(root,
		group{"The inbox", []*cobra.Command{
			a.enable(), a.disable(), a.status("Show the inbox's address, tasks and last client"), a.serve("serve", "Run the inbox in the foreground"),
			a.open(), a.signOut(), a.connect(),
		}},
		a.taskCommands(),
		a.worktreeCommands(),
		group{"With a hub", []*cobra.Command{a.join(), a.leave(), a.nodes()}},
		group{"Set-up and upkeep", []*cobra.Command{a.install(), a.uninstall(), a.statusBar(), a.reopen(), a.notify(), a.doctor(), a.key(), a.prune(), a.adopt()}},
		forClaude,
	)
}

// taskCommands are the same in h2c and h2c-hub.
func (a *app) taskCommands() group {
	return group{"Tasks", []*cobra.Command{
		a.run(), a.commands(), a.wait(), a.logs(), a.tasks(), a.report(), a.approve(), a.deny(), a.say(), a.cancel(), a.retryCommand(), a.attach(),
	}}
}

// A group is some commands under one heading of the help.
type group struct {
	title    string
	commands []*cobra.Command
}

func (a *app) execute(root *cobra.Command, groups ...group) int {
	root.Version, root.SilenceErrors, root.SilenceUsage = control.Version, true, true
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	cobra.EnableCommandSorting = false
	for _, g := range groups {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title + ":"})
		for _, cmd := range g.commands {
			cmd.GroupID = g.title
		}
		root.AddCommand(g.commands...)
	}

	cmd, err := root.ExecuteC()
	if code, silent := errors.AsType[exitCode](err); silent || err == nil {
		return int(code)
	}
	fmt.Fprintln(a.log, root.Name()+":", err)
	if cmd.ValidateArgs(cmd.Flags().Args()) != nil {
		fmt.Fprintln(a.log, "Usage:", cmd.UseLine())
	}
	return int(exitError)
}

// print writes value under --json, and otherwise text.
func (a *app) print(value any, text string) error {
	if a.json {
		encoder := json.NewEncoder(a.out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(a.out, text)
	return err
}

// project returns the one in the directory itself.
func (a *app) project() (project.Project, error) {
	if a.hub {
		return project.Hub()
	}
	return project.Find(a.dir)
}

// nearest returns the known project that the directory lies in.
func (a *app) nearest() (project.Project, error) {
	p, err := a.project()
	if err != nil {
		return p, err
	}
	return p.Nearest(), nil
}

// owned is nearest for what a task must not do.
func (a *app) owned() (project.Project, error) { return handlers.OutsideTask(a.nearest()) }

// asOwner makes cmd a command of the owner's for the nearest project, whether or not its inbox runs.
func (a *app) asOwner(cmd *cobra.Command, run func(ctx context.Context, p project.Project, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.owned()
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args)
	}
	return cmd
}

// untilSignal returns a context that Ctrl-C, SIGTERM or one of the others ends. A second signal ends the process.
func untilSignal(ctx context.Context, others ...os.Signal) (context.Context, context.CancelFunc) {
	others = slices.DeleteFunc(others, signal.Ignored) // as SIGHUP is under nohup
	ctx, stop := signal.NotifyContext(ctx, append(others, os.Interrupt, syscall.SIGTERM)...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
