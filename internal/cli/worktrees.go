package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/terminal"
)

func (a *app) withStore(use func(project.Project, *store.Store) error) error {
	p, err := a.owned()
	if err != nil {
		return err
	}
	return store.Visit(p.Database(), func(tasks *store.Store) error { return use(p, tasks) })
}

func (a *app) apply() *cobra.Command {
	return &cobra.Command{
		Use:               "apply ID",
		Short:             "Bring the work in a task's worktree into the checkout",
		Long:              "Bring the work in a task's worktree into the checkout, as uncommitted changes.\nOn a conflict it changes nothing.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: (&remote{app: a}).completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withStore(func(p project.Project, tasks *store.Store) error {
				applied, err := task.Apply(cmd.Context(), p, tasks, args[0])
				if err != nil {
					return err
				}
				text := cmp.Or(listing("Changed in the checkout:", applied.Files), "The checkout already has this work.\n")
				return a.print(applied, strings.TrimSpace(text+listing("Left in the worktree, since git does not track them:", applied.Left)))
			})
		},
	}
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

func (a *app) prune() *cobra.Command {
	cmd := &cobra.Command{Use: "prune", Short: "Remove old tasks and their worktrees", Args: cobra.NoArgs}
	age := 30 * 24 * time.Hour
	var pruning task.Pruning
	cmd.Flags().Var(config.Duration(&age), "older-than", "remove tasks that ended this long ago; 0 is all that have ended")
	cmd.Flags().BoolVar(&pruning.Force, "force", false, "remove work that was not brought home, too")
	cmd.Flags().BoolVarP(&pruning.DryRun, "dry-run", "n", false, "only say what would go")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withStore(func(p project.Project, tasks *store.Store) error {
			pruning.Project, pruning.Store, pruning.Before = p, tasks, time.Now().Add(-age)
			pruned, err := pruning.Run(cmd.Context())
			if err != nil {
				return err
			}
			verb := "Removed"
			if pruning.DryRun {
				verb = "Would remove"
			}
			lines := []string{fmt.Sprintf("%s %d tasks and %d worktrees.", verb, pruned.Tasks, pruned.Worktrees)}
			for _, kept := range pruned.Kept {
				lines = append(lines, terminal.Line("Kept "+kept.TaskID+": "+kept.Reason))
			}
			if err := a.print(pruned, strings.Join(lines, "\n")); err != nil || len(pruned.Kept) == 0 {
				return err
			}
			return errors.New("some work was kept: `h2c apply ID` brings it home, and --force drops it")
		})
	}
	return cmd
}
