package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/backoff"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// errSuspended ends the run of a task that is paused, and not the task. The next inbox takes it up.
var errSuspended = errors.New("the inbox stopped during a pause")

// metLimit reports whether the turn ended on a plan's usage limit, which resets at a known time.
func (t *turn) metLimit() bool {
	return t.abort == nil && t.result != nil && t.result.Ending == claude.RateLimited && t.result.ResetsAt != 0
}

// sitOutLimit stores all that the task needs to go on, so that it does so in the same way after a restart.
func (t *turn) sitOutLimit() error {
	const soonest = 2 * time.Second // the clocks may differ
	paused := &api.Paused{
		Reason: t.result.Text, ResumesAt: max(t.result.ResetsAt*1000, time.Now().Add(soonest).UnixMilli()),
		Seconds: (t.allowedTime() - t.timeLeft).Seconds(), Turns: t.turns, Time: time.Now().UnixMilli(),
	}
	t.runner.holdUntil(paused, t.job.Model)
	t.awaitSnapshot()
	t.closeWorker()
	t.emit(api.Event{Paused: paused})
	if err := t.flush(); err != nil {
		return err
	}
	return t.resumeAfterHold()
}

// resumeAfterHold gives a new worker the conversation, once the task's model is free of every hold.
func (t *turn) resumeAfterHold() error {
	t.job.SessionID = t.session
	for t.worker.Worker == nil {
		var err error
		for err == nil && t.runner.keeps(t.job.Model) {
			err = backoff.Sleep(t.ctx, tick/4)
		}
		if err == nil {
			err = t.replaceWorker()
		}
		switch {
		case errors.Is(context.Cause(t.ctx), errInterrupted):
			return errSuspended
		case err != nil && !failureFrom(err).Recurs:
			return err
		case err != nil:
			t.runner.holdFor(failureFrom(err), t.job.Model)
		}
	}

	t.emit(api.Event{Resumed: &api.Resumed{Time: time.Now().UnixMilli()}})
	t.chargeProbes()
	if err := t.flush(); err != nil {
		return err
	}
	clear(t.given)
	clear(t.carried)
	clear(t.unanswered)
	t.expanding = false
	_, err := t.send(continuePrompt)
	return err
}

// replaceWorker starts one with what is left of the task's limits.
func (t *turn) replaceWorker() (err error) {
	job := t.job
	if job.MaxBudgetUSD > 0 {
		job.MaxBudgetUSD -= t.earlier.TotalCostUSD
		if job.MaxBudgetUSD <= 0 {
			return task.Failf(api.FailureBudget, "The task used up its max_budget_usd.")
		}
	}
	t.site, err = siteOf(t.ctx, t.runner.Project, job)
	if err := cmp.Or(err, t.runner.Permit(job)); err != nil {
		return err
	}
	return t.takeWorker(job)
}

// resume takes up a task that the last inbox left paused.
func (rn *Runner) resume(ctx context.Context, queued *queue.Task, record store.Record) error {
	paused, err := rn.Store.LastPause(queued.ID)
	if err != nil {
		return fmt.Errorf("resuming %s: %w", queued.ID, err)
	}
	r := rn.newRun(queued, record.Job.AsNow(record.Task))
	r.session, r.baseline = record.Task.SessionID, rn.lastBaseline(ctx, queued.ID)
	t := newTurn(r, time.Duration(paused.Seconds*float64(time.Second)))
	t.turns, t.earlierTurns, t.spoke = paused.Turns, paused.Turns, true
	t.failedChecks = cmp.Or(record.Task.Check, new(api.Check)).Attempts
	t.earlier = claude.Usage(*cmp.Or(record.Task.Usage, new(api.Usage)))
	t.trusted = rn.trusts(rn.Store.OnlyApproversDirected(record))

	rn.holdUntil(paused, r.job.Model)
	rn.goroutines.Go(func() {
		t.seeThrough(t.resumeAfterHold)
		rn.retire(r, true, true)
	})
	return nil
}
