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

// approvals is what a turn knows of its tool calls. Maps are by tool_use_id.
type approvals struct {
	pending   []*request                 // oldest first
	granted   map[string]json.RawMessage // input that the caller allowed at BeforeTool
	denied    map[string]bool
	summaries map[string]string
}

func newApprovals() approvals {
	return approvals{granted: map[string]json.RawMessage{}, denied: map[string]bool{}, summaries: map[string]string{}}
}

// A request is an Ask that waits for the caller.
type request struct {
	id      string
	ask     claude.Ask
	hook    *claude.Ask // the PromptHook that follows a Prompt
	expires time.Time
}

func (t *turn) ask(ask claude.Ask) {
	if ask.Stage == claude.PromptHook {
		if r := t.find(func(r *request) bool { return r.ask.ToolUseID == ask.ToolUseID }); r != nil {
			r.hook = &ask
		} else {
			t.replies = append(t.replies, reply{ask: ask})
		}
		return
	}
	if input, ok := t.granted[ask.ToolUseID]; ok && sameJSON(input, ask.Input) {
		// Claude Code has a reason of its own to ask about this call, but the caller has answered.
		t.replies = append(t.replies, reply{ask, claude.Verdict{Action: claude.Allow, Input: input}})
		return
	}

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
	t.replies = append(t.replies, reply{ask, ruling.Verdict})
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

func (t *turn) decision(call claude.Call, by api.DecisionBy, behavior api.Behavior) *api.Decision {
	return &api.Decision{
		ToolUseID: call.ToolUseID, ToolName: call.Tool, Summary: cmp.Or(oneLine(call.Subject()), t.summaries[call.ToolUseID]),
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
		t.denied[decision.ToolUseID] = true
	}
}

// refused records a call that Claude Code reports as denied, unless that was our doing.
func (t *turn) refused(call claude.Call) {
	if !t.denied[call.ToolUseID] && t.abort == nil {
		t.record(t.decision(call, api.DecisionBySettings, api.BehaviorDeny))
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
}

// settle passes a decision on to the worker.
func (t *turn) settle(r *request, verdict claude.Verdict) {
	t.drop(r)
	if verdict.Action == claude.Deny {
		t.denied[r.ask.ToolUseID] = true
	} else if r.ask.Stage == claude.BeforeTool {
		if verdict.Input == nil {
			verdict.Input = r.ask.Input // what the caller saw, should another hook rewrite it
		}
		t.granted[r.ask.ToolUseID] = verdict.Input
	}

	if r.needsRecheck(verdict) {
		t.replies = append(t.replies, reply{*r.hook, verdict})
		return
	}
	t.replies = append(t.replies, reply{r.ask, verdict})
	if r.hook != nil {
		t.replies = append(t.replies, reply{ask: *r.hook})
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
