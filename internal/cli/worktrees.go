package cli

import (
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
				files, err := task.Apply(cmd.Context(), p, tasks, args[0])
				if err != nil {
					return err
				}
				lines := []string{"The checkout already has this work."}
				if len(files) > 0 {
					lines[0] = "Changed in the checkout:"
				}
				for _, file := range files {
					lines = append(lines, "  "+terminal.Line(file))
				}
				return a.print(map[string]any{"files": append([]string{}, files...)}, strings.Join(lines, "\n"))
			})
		},
	}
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
			text := fmt.Sprintf("%s %d tasks and %d worktrees.", verb, pruned.Tasks, pruned.Worktrees)
			for _, kept := range pruned.Kept {
				text += "\n" + terminal.Line("Kept "+kept.TaskID+": "+kept.Reason)
			}
			if err := a.print(pruned, text); err != nil || len(pruned.Kept) == 0 {
				return err
			}
			return errors.New("some work was kept: `h2c apply ID` brings it home, and --force drops it")
		})
	}
	return cmd
}
