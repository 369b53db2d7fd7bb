package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/backoff"
	"github.com/h2c/h2c/internal/outputschema"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/runner/policy"
	"github.com/h2c/h2c/internal/runner/warm"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// A run takes one task from the queue to its final event.
type run struct {
	runner   *Runner
	task     *queue.Task
	job      task.Job // the task's, with the owner's caps and its worktree
	ctx      context.Context
	stop     context.CancelCauseFunc // with a *task.Failure
	visits   chan func(*turn)
	endedAs  api.Failure
	unstored string // why its events cannot be stored; guarded by Runner.mu

	session   string
	policy    policy.Policy
	site      site
	worker    warm.Worker
	reusable  bool // the worker is as a follow-up would find a new one
	usedTools bool
	schema    *outputschema.Schema
	snapshot  func() (*workspace.Baseline, error) // until it has become the baseline
	baseline  *workspace.Baseline
	outcome   task.Outcome
}

// execute reports whether this inbox is done with the task. If not, nothing is left of the attempt.
func (r *run) execute() (over bool) {
	// Not at once, since a Claude Code that is starting slows this task down.
	refill := time.AfterFunc(time.Second, r.runner.pool.Fill)
	defer func() {
		refill.Stop()
		if r.runner.Places()[0].Load.Reason == "" {
			r.runner.pool.Fill()
		}
	}()

	began := time.Now()
	err := r.runner.Permit(r.job) // the owner may have tightened the caps while it was queued
	if err == nil {
		err = r.takeWorktree()
	}
	prepared := time.Now() // the owner's set-up is not on the task's clock
	if err == nil {
		err = r.prepare()
	}
	spent := time.Since(prepared) // not what a full disk adds
	if err == nil {
		err = r.recordStart(began)
	}
	if err != nil {
		return r.abandon(failureFrom(err))
	}
	t := newTurn(r, spent)
	t.chargeProbes()
	t.seeThrough(t.open)
	return true
}

// prepare finds the task its place and its worker.
func (r *run) prepare() (err error) {
	r.site, err = siteOf(r.ctx, r.runner.Project, r.job)
	if err == nil {
		r.watch()
		err = r.takeWorker(r.job)
	}
	if err == nil && r.worker.Config.HasAnyHook() { // which may write before any tool does
		r.awaitSnapshot()
	}
	if err := cmp.Or(context.Cause(r.ctx), err); err != nil {
		return err
	}
	for _, file := range r.worker.Config.Skipped {
		r.outcome.Notice("Claude Code skips the settings in %s, and any guards in them.", file)
	}
	r.noteUnapplied(r.worker.Config.Unapplied)
	return nil
}

func (r *run) recordStart(began time.Time) error {
	names, err := r.runner.Store.AttachmentNames(r.task.ID)
	if err != nil {
		return err
	}
	job := r.job
	started := &api.Started{
		Branch: job.Worktree.Branch, Worktree: job.Worktree.Path, Allow: job.Allow, Deny: job.Deny, Attachments: names, Time: began.UnixMilli(),
	}
	if len(job.Allow)+len(job.Deny) > 0 {
		started.Caller = r.task.Caller
	}
	return r.persist(r.ctx, store.Update{Events: []api.Event{{Started: started}}, Worktree: &job.Worktree})
}

// abandon undoes what was prepared for a task that could not start. It fails only if the cause is its own.
func (r *run) abandon(why *task.Failure) (ended bool) {
	r.closeWorker()
	r.awaitSnapshot()
	r.discardBaseline()
	r.runner.unprepare(r.task.ID, r.job)
	r.baseline, r.outcome = nil, task.Outcome{Failure: why}
	switch {
	case why.Recurs:
		r.runner.holdFor(why, r.job.Model)
		return false
	case why == errInterrupted:
		return false
	}
	r.finish()
	return true
}

// finish stores the final event, after which nothing of the task may still be at work.
func (r *run) finish() {
	r.task.Seal(true)
	switch {
	case r.worker.Worker == nil:
	case r.outcome.Failure != nil || r.usedTools && r.worker.HasStrays():
		r.worker.Close()
	case !r.reusable || !r.runner.pool.Keep(r.worker, r.session):
		defer r.worker.Close() // it is idle, so the caller need not wait for that
	}
	r.awaitSnapshot()
	measure(&r.outcome, r.baseline, r.job)
	f := r.outcome.Failure
	if f != nil {
		r.endedAs = f.Code
		r.noteUnread()
	}
	if f != nil && f.Recurs {
		r.runner.holdFor(f, r.job.Model)
	} else {
		r.runner.with(r.runner.recheck.Reset)
	}

	err := r.persist(r.runner.alive, store.End(r.outcome))
	if err != nil && r.runner.alive.Err() == nil { // something in it cannot be stored, and the task has to end all the same
		err = r.persist(r.runner.alive, store.Fail(failureFrom(fmt.Errorf("its end could not be stored: %w", err))))
	}
	if err != nil {
		r.runner.Log.Error("recording a task's end", "task", r.task.ID, "error", err)
		return // the next inbox finds it interrupted, and needs the baseline
	}
	r.runner.Log.Info("task ended", "task", r.task.ID, "failure", r.endedAs)
	r.discardBaseline()
}

// noteUnread says so if a task fails before Claude has taken a message.
func (r *run) noteUnread() {
	_, unread, _ := r.runner.Store.Messages(r.task.ID)
	for _, event := range r.outcome.Events {
		if taken := event.MessageTaken; taken != nil {
			unread = slices.DeleteFunc(unread, func(id string) bool { return id == taken.MessageID })
		}
	}
	if len(unread) > 0 {
		r.outcome.Notice("The task ended before Claude took these messages, which a retry passes on: %s", strings.Join(unread, ", "))
	}
}

func (r *run) discardBaseline() {
	if r.baseline != nil {
		r.baseline.Discard()
		os.Remove(r.runner.deniedFilesPath(r.task.ID))
	}
}

// persist stores an update. While the disk is full it holds the task up, and so loses nothing.
func (r *run) persist(ctx context.Context, update store.Update) error {
	delay := backoff.Delay{First: 50 * time.Millisecond, Longest: 5 * time.Second}
	defer r.setUnstored("")
	for {
		err := r.task.Append(update)
		if !errors.Is(err, api.ErrStorage) {
			return err
		}
		r.setUnstored("Tasks are held up: " + err.Error())
		if err := delay.Wait(ctx); err != nil {
			return err
		}
	}
}

func (r *run) setUnstored(why string) {
	if why != r.unstored { // only this goroutine writes it
		r.runner.with(func() { r.unstored = why })
		r.runner.Queue.Changed()
	}
}
