package store

import (
	"cmp"
	"slices"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
)

// An ending is what the report needs to know of a task that has ended.
type ending struct {
	seq      int64
	failure  api.Failure
	retried  bool
	worktree string
	settled  bool // it has failed, but its work was given up, or done after all
}

// Report sums up the tasks that have ended since a time or have yet to end. It lacks what only the queue knows.
func (s *Store) Report(args api.TaskReportArgs) (api.Report, error) {
	report := api.Report{
		Since:  *cmp.Or(args.Since, new(time.Now().Add(-24*time.Hour).UnixMilli())),
		Counts: map[string]int64{}, Failures: map[string]int64{},
	}
	for _, status := range api.Status("").Values() {
		report.Counts[string(status)] = 0
	}
	err := s.read(func(c *conn) error {
		waiting, err := c.countUnfinished(&report)
		if err != nil {
			return err
		}
		endings, err := c.countEndings(&report)
		if err != nil {
			return err
		}
		byReason, err := c.sortOut(endings)
		if err != nil {
			return err
		}
		byReason[api.AttentionReasonWaiting] = waiting

		for _, reason := range api.AttentionReason("").Values() { // the most urgent first
			tasks, err := c.tasksAt(byReason[reason], args.Limit-int64(len(report.NeedsPerson)))
			if err != nil {
				return err
			}
			for _, task := range tasks {
				report.NeedsPerson = append(report.NeedsPerson, api.Attention{Reason: reason, Task: task})
			}
			report.NeedsPersonCount += int64(len(byReason[reason]))
		}
		slices.Reverse(byReason[noReason])
		report.Finished, err = c.tasksAt(byReason[noReason], args.Limit)
		return err
	})
	return report, err
}

// countUnfinished adds them to a report, and returns the seqs of those that are waiting.
func (c *conn) countUnfinished(report *api.Report) (waiting []int64, err error) {
	err = c.each(func(r row) {
		status := r.ColumnText(1)
		report.Counts[status]++
		report.TotalCostUSD += r.ColumnFloat(2)
		if status == string(api.StatusWaiting) {
			waiting = append(waiting, r.ColumnInt64(0))
		}
	}, "SELECT seq, status, record ->> '$.usage.total_cost_usd' FROM tasks WHERE status IN ('queued', 'running', 'waiting') ORDER BY +seq")
	return waiting, err
}

// countEndings adds them to a report, and returns them, earliest first. A lost task costs what its node has reported since.
func (c *conn) countEndings(report *api.Report) (endings []ending, err error) {
	const late = "(SELECT CAST(body AS TEXT) FROM texts WHERE task = tasks.seq AND part = 'late end')"
	err = c.each(func(r row) {
		e := ending{r.ColumnInt64(0), api.Failure(r.ColumnText(1)), r.ColumnText(2) != "", r.ColumnText(3), r.ColumnBool(6)}
		endings = append(endings, e)
		report.TotalCostUSD += max(r.ColumnFloat(4), r.ColumnFloat(5))
		if e.failure == "" {
			report.Counts[string(api.StatusDone)]++
		} else {
			report.Counts[string(api.StatusFailed)]++
			report.Failures[string(e.failure)]++
		}
	}, `SELECT seq, record ->> 'failure', record ->> 'retried_by', worktree_id, record ->> '$.usage.total_cost_usd',
		iif(record ->> 'failure' = 'lost', `+late+` ->> '$.usage.total_cost_usd'),
		CASE WHEN record ->> 'failure' IS NULL THEN 0
			WHEN record ->> 'failure' = 'cancelled' OR record ->> 'failure' = 'lost' AND `+late+` ->> 'status' = 'done' THEN 1
			ELSE (SELECT state = 'discarded' FROM worktrees WHERE id = worktree_id) END
		FROM tasks INDEXED BY endings WHERE status IN ('done', 'failed') AND record ->> 'ended' >= ? ORDER BY record ->> 'ended'`, report.Since)
	return endings, err
}

// noReason stands for a task that is done and needs nobody.
const noReason api.AttentionReason = ""

// sortOut returns the seqs of tasks by their most urgent reason to need a person, earliest first.
// The last task to end in a worktree stands for it.
func (c *conn) sortOut(endings []ending) (map[api.AttentionReason][]int64, error) {
	denied := map[int64]bool{}
	err := c.each(func(r row) { denied[r.ColumnInt64(0)] = true }, "SELECT task FROM events INDEXED BY decisions WHERE kind = 'denied'")
	if err != nil {
		return nil, err
	}
	lastIn := map[string]int64{}
	for _, e := range endings {
		if e.worktree != "" && !e.retried {
			lastIn[e.worktree] = e.seq
		}
	}

	byReason := map[api.AttentionReason][]int64{}
	for _, e := range endings {
		reason := noReason
		switch {
		case e.failure != "" && !e.retried && !e.settled:
			reason = api.AttentionReasonFailed
		case e.failure == "" && denied[e.seq]:
			reason = api.AttentionReasonDenied
		case lastIn[e.worktree] == e.seq:
			open, err := c.hasOpenWork(e.worktree)
			if err != nil {
				return nil, err
			}
			if open {
				reason = api.AttentionReasonOpenWorktree
			}
		}
		if reason != noReason || e.failure == "" {
			byReason[reason] = append(byReason[reason], e.seq)
		}
	}
	return byReason, nil
}

// hasOpenWork reports whether a worktree was made, is open, and has no task left to run in it.
func (c *conn) hasOpenWork(worktreeID string) (bool, error) {
	open, err := c.number(`SELECT NOT EXISTS (SELECT 1 FROM worktrees WHERE id = ?1) AND min(status IN ('done', 'failed'))
		AND max(record ->> 'branch' IS NOT NULL) FROM tasks WHERE worktree_id = ?1`, worktreeID)
	return open != 0, err
}

// tasksAt returns the first tasks of those with these seqs.
func (c *conn) tasksAt(seqs []int64, limit int64) ([]api.Task, error) {
	tasks := make([]api.Task, min(int64(len(seqs)), limit))
	for i := range tasks {
		if err := c.listed(seqs[i], &tasks[i]); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}
