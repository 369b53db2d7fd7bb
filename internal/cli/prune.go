package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) prune() *cobra.Command {
	cmd := &cobra.Command{Use: "prune", Short: "Remove old tasks and their worktrees", Args: cobra.NoArgs}
	age := 30 * 24 * time.Hour
	var pruning runner.Pruning
	cmd.Flags().Var(config.Duration(&age), "older-than", "remove tasks that ended this long ago; 0 is all that have ended")
	cmd.Flags().BoolVar(&pruning.Force, "force", false, "remove work that was not brought home, too")
	cmd.Flags().BoolVarP(&pruning.DryRun, "dry-run", "n", false, "only say what would go")

	return a.asOwner(cmd, func(ctx context.Context, p project.Project, _ []string) error {
		return store.Visit(p.Database(), func(tasks *store.Store) error {
			pruning.Project, pruning.Store, pruning.Before = p, tasks, time.Now().Add(-age)
			pruned, err := pruning.Run(ctx)
			if err != nil {
				return err
			}
			verb := "Removed"
			if pruning.DryRun {
				verb = "Would remove"
			}
			lines := []string{fmt.Sprintf("%s %s and %s.", verb, counted(pruned.Tasks, "task"), counted(pruned.Worktrees, "worktree"))}
			if pruned.Undelivered > 0 {
				lines = append(lines, fmt.Sprintf("Tasks that stay until their webhooks are delivered: %d. --force drops them.", pruned.Undelivered))
			}
			for _, kept := range pruned.Kept {
				lines = append(lines, terminal.Line("Kept "+kept.TaskID+": "+kept.Reason))
			}
			if err := a.print(pruned, strings.Join(lines, "\n")); err != nil || len(pruned.Kept) == 0 {
				return err
			}
			return errors.New("some work was kept: `h2c apply ID` brings it home, and `h2c discard ID` or --force drops it")
		})
	})
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
