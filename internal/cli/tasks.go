package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
)

func (a *app) tasks() *cobra.Command {
	cmd := &cobra.Command{Use: "tasks", Short: "List or search tasks, newest first", Args: cobra.NoArgs}
	var list api.TaskListArgs
	cmd.Flags().Func("search", "only those with all of these `words` in their title, prompt or answer", func(words string) error {
		list.Search = &words
		return nil
	})
	sinceFlag(cmd, &list.Since, "only those created since this `time`")
	choice(cmd, &list.Status, "status", "only these")
	cmd.Flags().StringVar(&list.SessionID, "session", "", "only those of this conversation")
	cmd.Flags().StringVar(&list.Project, "project", "", "only those of this project")
	cmd.Flags().Int64VarP(&list.Limit, "limit", "n", 20, "how many")
	cmd.Flags().StringVar(&list.Cursor, "cursor", "", "go on where a listing ended")

	var all bool
	a.mayDial(cmd, func(ctx context.Context, r *remote, _ []string) error {
		if all {
			return a.tasksOfAll(ctx, list)
		}
		if err := r.dial(ctx); err != nil {
			return err
		}
		page, err := r.TaskList(ctx, list)
		if err != nil {
			return err
		}
		return a.printTasks(page)
	})
	if !a.hub {
		cmd.Flags().BoolVar(&all, "all", false, "list the tasks of every project on this machine, whether or not its inbox runs")
		cmd.MarkFlagsMutuallyExclusive("all", "url")
	}
	return cmd
}

func (a *app) printTasks(page api.TaskListResult) error {
	rows := [][]string{{"ID", "STATUS", "CREATED", "COST", "PROMPT"}}
	for _, task := range page.Tasks {
		cost := "-"
		if task.Usage != nil {
			cost = fmt.Sprintf("$%.4f", task.Usage.TotalCostUSD)
		}
		rows = append(rows, []string{task.ID, statusOf(task), time.UnixMilli(task.Created).Format(time.DateTime), cost, titleOf(task, 60)})
	}
	text := table(rows)
	if page.NextCursor != nil {
		text += "\nThere are more: --cursor " + *page.NextCursor
	}
	return a.print(page, text)
}

func statusOf(task api.Task) string {
	status := string(task.Status)
	if task.Failure != "" {
		status += ": " + string(task.Failure)
	}
	if task.DeniedCount > 0 {
		status += fmt.Sprintf(", %d denied", task.DeniedCount)
	}
	return status
}

// titleOf returns so many characters of a task's title, after its project if it names one.
func titleOf(task api.Task, width int) string {
	title := fmt.Sprintf("%.*s", width, task.Title)
	if task.Project == "" {
		return title
	}
	return fmt.Sprintf("[%s] %s", strings.TrimSuffix(task.Project+" on "+task.Node, " on "), title)
}

func table(rows [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = terminal.Line(cell)
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}
