package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) report() *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Say what has finished, what it cost, and what needs you", Args: cobra.NoArgs}
	var args api.TaskReportArgs
	sinceFlag(cmd, &args.Since, "go back to this `time` and not 24 hours")
	cmd.Flags().Int64VarP(&args.Limit, "limit", "n", 50, "the most tasks in each list; without it, text is cut to one screen")

	return a.mayDial(cmd, func(ctx context.Context, r *remote, _ []string) error {
		if err := checkLimit(args.Limit); err != nil {
			return err
		}
		view := &reportView{inbox: r}
		lines := view.lines
		if !a.json && !cmd.Flags().Changed("limit") {
			args.Limit, lines = maxLimit, view.oneScreen // with fewer, many failures would hide every worktree
		}
		if args.Since != nil {
			view.retryFlags = []string{"--since", time.UnixMilli(*args.Since).Format("2006-01-02T15:04:05")}
		}
		if err := view.load(ctx, args); err != nil {
			return err
		}
		return a.print(view.Report, strings.Join(lines(), "\n"))
	})
}

// load asks the inbox, or reads the database of one that is stopped.
func (v *reportView) load(ctx context.Context, args api.TaskReportArgs) error {
	p, err := v.inbox.owned()
	v.stopped = err == nil && v.inbox.typedAddress() == "" && isStopped(ctx, p)
	if v.stopped {
		v.Report, err = stoppedReport(p, args)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Dir, err)
		}
		return nil
	}
	if err := v.inbox.dial(ctx); err != nil {
		return err
	}
	v.Report, err = v.inbox.TaskReport(ctx, args)
	return err
}

// stoppedReport reads the database. It has the tasks that died with an inbox as the next one will record them.
func stoppedReport(p project.Project, args api.TaskReportArgs) (report api.Report, err error) {
	var unfinished []store.Record
	err = store.Visit(p.Database(), func(tasks *store.Store) (err error) {
		report, err = tasks.Report(args)
		if err == nil {
			unfinished, err = tasks.Unfinished()
		}
		return err
	})
	if p.IsHub() { // whose tasks run on, on its nodes
		report.Paused = "The hub is not running. `h2c-hub` starts it."
		return report, err
	}
	report.Paused = "The inbox is not running. `h2c enable` starts it."

	var died []api.Attention
	for _, record := range unfinished {
		if record.DiesWithInbox() {
			died = append(died, api.Attention{Reason: api.AttentionReasonFailed, Task: asInterrupted(record.Task)})
			report.Counts[string(record.Task.Status)]--
			report.Counts[string(api.StatusFailed)]++
			report.Failures[string(api.FailureInterrupted)]++
			if record.Task.Status != api.StatusWaiting { // which is counted already
				report.NeedsPersonCount++
			}
		}
	}
	isWaiting := func(need api.Attention) bool { return need.Reason == api.AttentionReasonWaiting }
	needs := slices.Concat(died, slices.DeleteFunc(report.NeedsPerson, isWaiting))
	report.NeedsPerson = needs[:min(len(needs), int(args.Limit))]
	return report, err
}

func asInterrupted(task api.Task) api.Task {
	task.Status, task.Failure, task.ExitCode = api.StatusFailed, api.FailureInterrupted, new(int64(1))
	return task
}
