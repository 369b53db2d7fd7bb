package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) attach() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach ID [-- CLAUDE_FLAG...]",
		Short: "Go on with a task's conversation in your own Claude Code",
		Long: "Open the conversation of a task that has ended in your own Claude Code, in its directory or worktree.\n" +
			"Follow-ups wait until you leave, and then see your turns. Exits as Claude Code does.",
		Args: cobra.MinimumNArgs(1),
	}
	return a.mayDial(cmd, func(ctx context.Context, r *remote, args []string) error {
		id := args[0]
		p, err := a.owned()
		if err != nil {
			return err
		}
		if p.IsHub() {
			return r.sayWhereToAttach(ctx, id)
		}
		var takeover *runner.Takeover
		err = store.Visit(p.Database(), func(tasks *store.Store) (err error) {
			takeover, err = runner.Attach(ctx, p, tasks, id)
			return err
		})
		switch elsewhere := errors.Is(err, api.ErrNotFound) || errors.Is(err, store.ErrNoTasks); {
		case elsewhere && r.typedAddress() != "":
			return r.sayWhereToAttach(ctx, id)
		case elsewhere:
			return fmt.Errorf("%w\nA hub's task is attached on the node that ran it; with the hub's --url, this command names that", err)
		case err != nil:
			return err
		}
		defer takeover.Release()
		return a.resume(ctx, p, takeover, args[1:])
	})
}

// sayWhereToAttach always returns an error, since a conversation is only on the machine that had it.
func (r *remote) sayWhereToAttach(ctx context.Context, id string) error {
	if err := r.dial(ctx); err != nil {
		return err
	}
	task, err := r.TaskGet(ctx, api.TaskGetArgs{TaskID: id})
	switch {
	case err != nil:
		return err
	case task.Node != "":
		return fmt.Errorf("the conversation is on the node %s; run `h2c attach %s` there, in the project %s", task.Node, id, task.Project)
	case task.Project != "":
		return fmt.Errorf("no node has taken %s, so it has no conversation", id)
	}
	return fmt.Errorf("the conversation is on the machine of %s; run `h2c attach %s` there, in the project", r.address, id)
}

// resume runs the owner's Claude Code on a conversation that is held.
func (a *app) resume(ctx context.Context, p project.Project, takeover *runner.Takeover, flags []string) error {
	settings, err := config.Load(p.Home, p.Dir, nil)
	if err != nil {
		return err
	}
	executable, err := claude.Find(settings.Claude)
	if err != nil {
		return err
	}
	if err := tellIfRunning(ctx, p, control.OpDismiss, takeover.Session); err != nil {
		return err
	}

	args, err := takeover.Flags(ctx, executable)
	if err != nil {
		return err
	}
	cmd := exec.Command(executable, append(args, flags...)...)
	cmd.Dir = takeover.Dir
	cmd.SysProcAttr = endWithParent() // the hold ends with this process, and a follow-up would then share the conversation
	fmt.Fprintf(a.log, "· in %s; follow-ups wait until you leave Claude Code\n", terminal.Line(cmd.Dir))
	return runInTerminal(cmd)
}

// runInTerminal gives a program the terminal and outlives it, whatever is typed. It returns the program's exit code.
func runInTerminal(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for s := range signals {
			if s == syscall.SIGTERM || s == syscall.SIGHUP { // the terminal sends it the others itself
				_ = cmd.Process.Signal(s)
			}
		}
	}()

	err := cmd.Wait()
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return err
	}
	if status, _ := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		return exitCode(128 + status.Signal())
	}
	return exitCode(exit.ExitCode())
}
