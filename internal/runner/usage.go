package runner

import (
	"fmt"
	"strconv"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/task"
)

var errOutOfTurns = task.Failf(api.FailureMaxTurns, "The task used up its max_turns.")

// outOfTurns counts over all of a task's turns. Claude Code counts each by itself.
func (t *turn) outOfTurns() bool { return t.job.MaxTurns > 0 && t.turns >= t.job.MaxTurns }

// use notes what the turn in progress has used, on top of the earlier ones.
func (t *turn) use(current claude.Usage) {
	current.Add(t.earlier)
	t.used = new(api.Usage(current))
	t.outcome.Usage = t.used
}

// chargeProbes counts with this task what it cost to find that a hold was over, so that every cost is some task's.
func (t *turn) chargeProbes() {
	var probes claude.Usage
	t.runner.with(func() { probes, t.runner.probes = t.runner.probes, claude.Usage{} })
	if probes != (claude.Usage{}) {
		t.outcome.Notice("The task's cost includes $%.4f for asking the model whether it worked again.", probes.TotalCostUSD)
		t.earlier.Add(probes)
		t.use(claude.Usage{})
	}
}

// budgetHold holds every task from when the day's budget is spent until midnight.
func (rn *Runner) budgetHold() task.Hold {
	const rounding = 1e-9
	budget, now := rn.Settings.DailyBudgetUSD, time.Now()
	if budget == 0 {
		return task.Hold{}
	}
	if spent, _ := rn.Store.Spent(now); spent+rounding < budget { // a store that cannot be read starts no task either
		return task.Hold{}
	}
	midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
	return task.Hold{Reason: fmt.Sprintf("Today's budget of $%s (daily_budget_usd) is spent. Tasks wait until midnight.", strconv.FormatFloat(budget, 'f', -1, 64)), Until: midnight.UnixMilli()}
}
