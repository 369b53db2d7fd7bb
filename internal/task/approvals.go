package task

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
)

// A call is what a turn knows of one use of a tool.
type call struct {
	summary string
	hooked  bool            // our BeforeTool hook has seen it
	granted json.RawMessage // the input that the caller allowed there
	denied  bool
}

func (t *turn) call(toolUseID string) *call {
	if t.calls[toolUseID] == nil {
		t.calls[toolUseID] = new(call)
	}
	return t.calls[toolUseID]
}

// A request is an Ask that waits for the caller.
type request struct {
	id      string
	ask     claude.Ask
	expires time.Time
	hook    *claude.Ask // the PromptHook that follows a Prompt
	early   []answer    // that need the hook, and came before it
}

func (t *turn) ask(ask claude.Ask) {
	c := t.call(ask.ToolUseID)
	c.hooked = c.hooked || ask.Stage == claude.BeforeTool
	switch {
	case ask.Stage == claude.PromptHook:
		t.hookArrived(ask)
	case c.granted != nil && sameJSON(c.granted, ask.Input):
		// Claude Code has a reason of its own to ask about this call, but the caller has answered.
		t.reply(ask, claude.Verdict{Action: claude.Allow, Input: c.granted})
	default:
		t.rule(ask)
	}
}

func (t *turn) hookArrived(hook claude.Ask) {
	r := t.find(func(r *request) bool { return r.ask.ToolUseID == hook.ToolUseID })
	if r == nil {
		t.reply(hook, claude.Verdict{})
		return
	}
	r.hook = &hook
	early := r.early
	r.early = nil
	for _, a := range early {
		a.Args.RequestID = r.id
		t.answer(a)
	}
}

func (t *turn) rule(ask claude.Ask) {
	ruling := t.policy.Rule(ask)
	if ruling.Caller {
		t.putToCaller(ask)
		return
	}
	if ruling.Record != "" {
		decision := t.decision(ask.Call, api.DecisionByMode, ruling.Record)
		decision.Message = ruling.Verdict.Message
		t.record(decision)
	}
	t.reply(ask, ruling.Verdict)
}

func (t *turn) putToCaller(ask claude.Ask) {
	r := &request{id: "req_" + strings.ToLower(rand.Text()[:10]), ask: ask, expires: time.Now().Add(t.q.Settings.ApprovalTimeout)}
	t.pending = append(t.pending, r)
	t.emit(api.Event{PermissionRequest: &api.PermissionRequest{
		RequestID: r.id, TaskID: t.entry.id, ToolUseID: ask.ToolUseID, ToolName: ask.Tool,
		Summary: oneLine(ask.Subject()), Input: ask.Input, Expires: r.expires.UnixMilli(),
	}})
}

func (t *turn) find(match func(*request) bool) *request {
	if i := slices.IndexFunc(t.pending, match); i >= 0 {
		return t.pending[i]
	}
	return nil
}

func (t *turn) decision(on claude.Call, by api.DecisionBy, behavior api.Behavior) *api.Decision {
	return &api.Decision{
		ToolUseID: on.ToolUseID, ToolName: on.Tool, Summary: cmp.Or(oneLine(on.Subject()), t.call(on.ToolUseID).summary),
		By: by, Behavior: behavior, Time: time.Now().UnixMilli(),
	}
}

func (t *turn) decisionOn(r *request, by api.DecisionBy, behavior api.Behavior) *api.Decision {
	decision := t.decision(r.ask.Call, by, behavior)
	decision.RequestID = r.id
	return decision
}

func (t *turn) record(decision *api.Decision) {
	t.emit(api.Event{Decision: decision})
	if decision.Behavior == api.BehaviorDeny {
		t.call(decision.ToolUseID).denied = true
	}
}

// refused records a call that Claude Code reports as denied, unless that was our doing.
func (t *turn) refused(on claude.Call) {
	if !t.call(on.ToolUseID).denied && t.abort == nil {
		t.record(t.decision(on, api.DecisionBySettings, api.BehaviorDeny))
	}
}

// withdrawn drops a request that was interrupted, or that one of the owner's hooks has answered.
func (t *turn) withdrawn(askID string) {
	if r := t.find(func(r *request) bool { return r.ask.ID == askID }); r != nil {
		t.record(t.decisionOn(r, api.DecisionByWithdrawn, ""))
		t.drop(r)
	}
}

func (t *turn) expire(r *request) {
	decision := t.decisionOn(r, api.DecisionByExpiry, api.BehaviorDeny)
	decision.Message = fmt.Sprintf("Nobody answered within %s, so this was denied.", t.q.Settings.ApprovalTimeout)
	t.record(decision)
	t.settle(r, claude.Verdict{Action: claude.Deny, Message: decision.Message})
}

func (t *turn) drop(r *request) {
	t.pending = slices.DeleteFunc(t.pending, func(other *request) bool { return other == r })
	for _, a := range r.early {
		a.done <- errNotPending
	}
}

// settle passes a decision on to the worker.
func (t *turn) settle(r *request, verdict claude.Verdict) {
	t.drop(r)
	c := t.call(r.ask.ToolUseID)
	if verdict.Action == claude.Deny {
		c.denied = true
	} else if r.ask.Stage == claude.BeforeTool {
		if verdict.Input == nil {
			verdict.Input = r.ask.Input // what the caller saw, should another hook rewrite it
		}
		c.granted = verdict.Input
	}

	if r.needsRecheck(verdict) {
		t.reply(*r.hook, verdict)
		return
	}
	t.reply(r.ask, verdict)
	if r.hook != nil {
		t.reply(*r.hook, claude.Verdict{})
	}
}

// needsRecheck reports whether a verdict must go through the PromptHook: in a
// reply to the Prompt itself, changed input would escape the owner's deny rules.
func (r *request) needsRecheck(verdict claude.Verdict) bool {
	isDialogue := r.ask.Tool == questionTool || r.ask.Tool == planTool
	return r.ask.Stage == claude.Prompt && verdict.Input != nil && !isDialogue
}

// Tools whose input is addressed to the caller, and which act on nothing.
const (
	questionTool = "AskUserQuestion"
	planTool     = "ExitPlanMode"
)
