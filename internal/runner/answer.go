package runner

import (
	"cmp"
	"context"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// An answer is a task.Answer on its way to a turn.
type answer struct {
	task.Answer
	done chan<- error
}

// Deliver hands an answer to the task's turn.
func (rn *Runner) Deliver(ctx context.Context, t *queue.Task, a task.Answer) error {
	return rn.visit(ctx, t.ID, func(t *turn, done chan<- error) { t.answer(answer{a, done}) })
}

// visit runs a function between the steps of a task's turn, and returns what that sends on done, then or later.
func (rn *Runner) visit(ctx context.Context, id string, do func(t *turn, done chan<- error)) error {
	r := rn.runOf(id)
	if r == nil {
		return queue.ErrNotPending
	}
	done := make(chan error, 1)
	select {
	case r.visits <- func(t *turn) { do(t, done) }:
	case <-r.ctx.Done():
		return queue.ErrNotPending
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-done:
		return err
	case <-r.ctx.Done():
		return queue.ErrNotPending // if it was settled meanwhile, the store says so
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turn) answer(a answer) {
	r := t.find(func(r *request) bool { return r.id == a.Args.RequestID })
	if r == nil {
		a.done <- queue.ErrNotPending
		return
	}
	verdict, err := verdictOn(r.ask.Call, a.Answer)
	switch err := cmp.Or(err, t.checkGrant(a.Answer)); {
	case err != nil:
		a.done <- err
	case verdict.Input != nil && r.ask.Stage == claude.SkillShell:
		a.done <- api.ErrInvalidRequest.Errorf("this command is part of a skill, or is the check, and cannot be changed; allow or deny it as it is")
	case t.needsRecheck(r.ask, verdict) && !t.policy.HoldsPromptHook():
		a.done <- api.ErrInvalidRequest.Errorf("a deny rule may be about this input, and beside the owner's PermissionRequest hook " +
			"Claude Code would not check that; deny the call, with a message that says what to do instead")
	case t.needsRecheck(r.ask, verdict) && r.hook == nil: // a very quick caller can be ahead of it
		r.early = append(r.early, a)
	default:
		a.done <- t.decide(r, verdict, a.Answer)
	}
}

func (t *turn) decide(r *request, verdict claude.Verdict, a task.Answer) error {
	decision := t.decisionOn(r, api.DecisionByCaller, a.Args.Behavior)
	decision.Caller, decision.Address = a.Caller, a.Address
	decision.Message, decision.UpdatedInput = verdict.Message, verdict.Input
	decision.Always, decision.PermissionMode = a.Args.Always, a.Args.PermissionMode
	if verdict.Input != nil {
		decision.Summary = oneLine(claude.Call{Input: verdict.Input}.Subject())
	}
	// One attempt, not persist: the caller is there to be told.
	if err := t.task.Append(store.Update{Events: []api.Event{{Decision: decision}}}); err != nil {
		return err
	}
	t.call(r.ask.ToolUseID).approved = true
	t.grant(*decision)
	if note := noteOn(r.ask.Call, verdict); note != "" {
		about := r.ask.ToolUseID
		if r.ask.Stage == claude.SkillShell { // which has no result of its own
			about = ""
		}
		t.worker.Tell(about, note)
	}
	t.settle(r, t.screen(r.ask, verdict))
	return nil
}

// screen refuses a caller's input as it would have refused Claude's.
func (t *turn) screen(ask claude.Ask, verdict claude.Verdict) claude.Verdict {
	if verdict.Input == nil {
		return verdict
	}
	ask = t.changed(ask, verdict)
	why := t.policy.Refusal(ask)
	if why == "" {
		return verdict
	}
	t.refuse(ask.Call, why)
	return claude.Verdict{Action: claude.Deny, Message: why}
}
