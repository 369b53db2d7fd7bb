// Package cli is h2c's command line.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/control"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/supervisor"
	"github.com/h2c/h2c/internal/terminal"
)

// An exitCode ends the program without a message.
type exitCode int

const (
	exitError       exitCode = 1 // of the command itself
	exitFailed      exitCode = 2
	exitWaiting     exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// An app holds the flags that all commands share.
type app struct {
	dir  string
	json bool

	// All that is printed goes through these, since much of it was written by a task.
	out, log io.Writer
}

// Main runs the command line and returns the exit code.
func Main() int {
	a := &app{out: terminal.Writer{To: os.Stdout}, log: terminal.Writer{To: os.Stderr}}
	err := a.root().Execute()
	if code, silent := errors.AsType[exitCode](err); silent || err == nil {
		return int(code)
	}
	fmt.Fprintln(a.log, "h2c:", err)
	return int(exitError)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "h2c",
		Short:         "Hand work to Claude Code from another agent, a script or a phone",
		Version:       control.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if terminal.Is(os.Stdin) {
				return cmd.Help()
			}
			return a.serveMCP(cmd.Context())
		},
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "the project, if not the working directory")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	_ = root.MarkPersistentFlagDirname("directory")

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("The inbox", a.enable(), a.disable(), a.status(), a.serve(), a.open(), a.connect())
	group("Tasks", a.run(), a.wait(), a.tasks(), a.logs(), a.approve(), a.deny(), a.cancel(), a.diff(), a.apply())
	group("Set-up and upkeep", a.install(), a.uninstall(), a.statusBar(), a.doctor(), a.key(), a.prune())
	group("Run by Claude Code", a.mcp(), a.statusline())
	return root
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

// nearest returns the known project that the directory lies in.
func (a *app) nearest() (project.Project, error) {
	p, err := project.At(a.dir)
	return p.Nearest(), err
}

// owned is nearest for what a task must not do.
func (a *app) owned() (project.Project, error) {
	p, err := a.nearest()
	if err == nil && supervisor.Inside(string(p.Home)) {
		err = handlers.ErrInsideTask
	}
	return p, err
}

// untilSignal returns a context that the first signal ends. A second one ends the process.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup it is
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
