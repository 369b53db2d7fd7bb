package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) worktreeCommands() group {
	return group{"Their changes", []*cobra.Command{a.diff(), a.commit(), a.apply(), a.discard()}}
}

func (a *app) diff() *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID", Short: "Print what a task changed, as a patch", Args: cobra.ExactArgs(1)}
	whole := cmd.Flags().Bool("whole", false, "all the work in the task's worktree, as commit or apply would bring it")
	return a.client(cmd, func(ctx context.Context, r *remote, args []string) error {
		diff := api.TaskDiffArgs{TaskID: args[0]}
		if *whole {
			diff.Whole = whole
		}
		result, err := r.TaskDiff(ctx, diff)
		switch {
		case err != nil:
		case r.json:
			err = r.print(result, "")
		case terminal.Is(os.Stdout):
			_, err = io.WriteString(os.Stdout, terminal.Exact(result.Patch))
		default: // git apply needs every byte
			_, err = io.WriteString(os.Stdout, result.Patch)
		}
		return err
	})
}

func (a *app) commit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "commit ID",
		Short: "Commit the work in a task's worktree on its branch",
		Long:  "Commit the work in a task's worktree on its branch, with your git identity and hooks. Claude's own commits stay.",
	}
	args := &api.TaskWorktreeArgs{Action: api.TaskWorktreeArgsActionCommit}
	cmd.Flags().StringVarP(&args.Message, "message", "m", "", "the commit's message, if not the task's title")
	return a.worktreeCommand(cmd, args, func(done api.TaskWorktreeResult) error {
		text := listing("Committed:", done.Files) + listing("Left in the worktree, since git does not track them:", done.Left)
		return a.print(done, text+describeTip(done))
	})
}

func (a *app) discard() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discard ID",
		Short: "Delete a task's worktree, with its work",
		Long:  "Delete a task's worktree, with its work and its branch. A branch that you named stays if it has commits.",
	}
	return a.worktreeCommand(cmd, &api.TaskWorktreeArgs{Action: api.TaskWorktreeArgsActionDiscard}, func(done api.TaskWorktreeResult) error {
		if done.Commit == "" {
			return a.print(done, "Discarded the worktree and its branch.")
		}
		return a.print(done, "Discarded the worktree, and kept its branch. "+describeTip(done))
	})
}

func (a *app) apply() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply ID",
		Short: "Bring the work in a task's worktree into the checkout",
		Long:  "Bring whatever the checkout lacks of the work in a task's worktree, as uncommitted changes.\nOn a conflict it changes nothing.",
	}
	guard := cmd.Flags().Bool("guard", false, "stand by to take back an apply in this directory, if that is killed")
	_ = cmd.Flags().MarkHidden("guard")

	apply := a.worktreeCommand(cmd, &api.TaskWorktreeArgs{Action: api.TaskWorktreeArgsActionApply}, func(done api.TaskWorktreeResult) error {
		return a.print(map[string]any{"files": done.Files, "left": done.Left, "worktree": done.Worktree.Path}, describeApplied(done))
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *guard {
			return workspace.Guard(cmd.Context(), os.Stdin, args[0])
		}
		return apply(cmd, args)
	}
	return cmd
}

func (a *app) worktreeCommand(cmd *cobra.Command, action *api.TaskWorktreeArgs, show func(api.TaskWorktreeResult) error) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	return a.mayDial(cmd, func(ctx context.Context, r *remote, args []string) error {
		action.TaskID = args[0]
		done, err := r.actOnWorktree(ctx, *action)
		if err != nil {
			return err
		}
		return show(done)
	})
}

// actOnWorktree does the owner's action in this process, so that it needs no inbox, and git has the terminal and
// the environment that it always has. With an address, or with a key for an inbox that runs, it calls the API.
func (r *remote) actOnWorktree(ctx context.Context, action api.TaskWorktreeArgs) (done api.TaskWorktreeResult, _ error) {
	p, err := r.owned()
	if r.hub || r.typedAddress() != "" || err == nil && os.Getenv("H2C_KEY") != "" && !isStopped(ctx, p) {
		if err := r.dial(ctx); err != nil {
			return done, err
		}
		return r.TaskWorktree(ctx, action)
	}
	if err != nil {
		return done, err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	err = store.Visit(p.Database(), func(tasks *store.Store) (err error) {
		done, err = runner.WorktreeAction{TaskWorktreeArgs: action, Project: p, Store: tasks, Env: os.Environ(), Hooks: true, Attended: true}.Run(ctx)
		return err
	})
	return done, err
}

func describeTip(done api.TaskWorktreeResult) string {
	return terminal.Line(fmt.Sprintf("The branch %s is at %.12s.", done.Worktree.Branch, done.Commit))
}

func describeApplied(done api.TaskWorktreeResult) string {
	changed := listing("Changed in the checkout:", done.Files)
	if len(done.Left) == 0 {
		return strings.TrimSpace(cmp.Or(changed, "The checkout already has this work."))
	}
	left := listing("Left in the worktree, since git does not track them or you have written over them:", done.Left)
	return cmp.Or(changed, "Nothing was changed in the checkout.\n") + left + "The worktree is " + terminal.Line(done.Worktree.Path)
}

func listing(heading string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	lines := []string{heading}
	for _, name := range names {
		lines = append(lines, terminal.Line(name))
	}
	return strings.Join(lines, "\n  ") + "\n"
}
