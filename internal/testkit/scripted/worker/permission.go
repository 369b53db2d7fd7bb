package worker

import (
	"path/filepath"
	"slices"
)

// A call is one use of a tool.
type call struct {
	id, tool string
	input    object
}

func (c call) text(field string) string {
	value, _ := c.input[field].(string)
	return value
}

func (c call) readOnly() bool { return slices.Contains([]string{"Read", "Grep", "Glob"}, c.tool) }

func (c call) in(dir string) bool {
	relative, err := filepath.Rel(dir, c.text("file_path"))
	return c.text("file_path") == "" || err == nil && filepath.IsLocal(relative)
}

func (c *call) update(input object) {
	if input != nil {
		c.input = input
	}
}

const rejected = "The user doesn't want to proceed with this tool use."

// permit decides on a call, whose input the host may change. It returns why
// the call must not run, or "".
func (t *turn) permit(c *call) string {
	var hook answer
	if q, ok := t.callHook("PreToolUse", *c); ok {
		select {
		case hook = <-q.answer:
		case <-t.host.gone:
		case <-t.ctx.Done():
			return rejected
		}
	}
	verdict := hook.HookSpecificOutput
	c.update(verdict.UpdatedInput)
	switch {
	case verdict.PermissionDecision == "deny":
		return t.deny(*c, "PreToolUse:"+c.tool+" hook error: "+verdict.PermissionDecisionReason)
	case !t.mustAsk(*c, verdict.PermissionDecision):
		return ""
	case t.state().mode == "dontAsk":
		why := "Permission to use " + c.tool + " has been denied because Claude Code is running in don't ask mode."
		t.emit(object{
			"type": "system", "subtype": "permission_denied", "tool_name": c.tool, "tool_use_id": c.id, "message": why,
		})
		return t.deny(*c, why)
	}
	switch d := t.askPermission(*c); {
	case d.Behavior == "allow":
		c.update(d.UpdatedInput)
		return ""
	case d.Interrupt:
		t.host.withdrawAll(t.abort)
		return t.deny(*c, rejected)
	case d.Message == "":
		return t.deny(*c, "The host's answer neither allows nor gives a message.")
	default:
		return t.deny(*c, d.Message)
	}
}

func (t *turn) mustAsk(c call, hookDecision string) bool {
	switch {
	case hookDecision == "ask" || c.tool == "AskUserQuestion":
		return true
	case hookDecision == "allow":
		return false
	case c.readOnly(), t.state().mode == "acceptEdits" && (c.tool == "Write" || c.tool == "Edit"):
		return !c.in(t.dir)
	}
	return true
}

// askPermission asks in both ways at once, and takes the first decision.
func (t *turn) askPermission(c call) decision {
	request := object{"subtype": "can_use_tool", "tool_name": c.tool, "display_name": c.tool, "input": c.input, "tool_use_id": c.id}
	if c.tool == "AskUserQuestion" {
		request["requires_user_interaction"] = true
	}
	direct := t.host.ask(t.ctx, request)
	hook, _ := t.callHook("PermissionRequest", c)
	for {
		select {
		case a := <-direct.answer:
			if !a.Interrupt {
				t.host.forget(hook.id)
			}
			return a.decision
		case a := <-hook.answer:
			if d := a.HookSpecificOutput.Decision; d.Behavior != "" {
				t.host.withdraw(direct.id)
				return d
			}
		case <-t.host.gone:
			return decision{Message: "Tool permission request failed: the stream closed."}
		case <-t.ctx.Done():
			return decision{Message: rejected}
		}
	}
}

// callHook calls the host's hook for an event about a call, if it has one.
func (t *turn) callHook(event string, c call) (question, bool) {
	input := object{"model": t.state().model, "tool_name": c.tool, "tool_input": c.input}
	if event == "PreToolUse" {
		input["tool_use_id"] = c.id
	}
	return t.hook(event, c.id, input)
}

func (t *turn) deny(c call, why string) string {
	t.locked(func() {
		t.denials = append(t.denials, object{"tool_name": c.tool, "tool_use_id": c.id, "tool_input": c.input})
	})
	return why
}
