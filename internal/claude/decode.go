package claude

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// unsupported is a request from the worker that we have no answer to.
type unsupported struct{ id, subtype string }

// A decoder turns lines into messages.
type decoder struct {
	lastError string // why the model last failed; a result does not always repeat it
	resetsAt  int64  // of the usage limit that has been reached; only a change is announced
}

func (d *decoder) decode(f *frame) Message {
	switch f.Type {
	case "stream_event":
		if delta := f.Event.Delta; delta.Type == "text_delta" && f.Parent == "" {
			return Delta{delta.Text}
		}
	case "assistant":
		d.lastError = f.Error
		return f.assistant()
	case "user":
		return f.toolResults()
	case "tool_progress":
		return ToolProgress{f.Call, f.Elapsed}
	case "system":
		return f.system()
	case "control_request":
		return f.Request.ask(f.RequestID)
	case "control_cancel_request":
		return Withdrawn{f.RequestID}
	case "control_response":
		return f.Response
	case "command_lifecycle":
		switch f.State {
		case "started":
			return Taken{f.InputID}
		case "cancelled":
			return Dropped{f.InputID}
		}
	case "rate_limit_event":
		d.resetsAt = 0
		if f.Limit.Status == "rejected" {
			d.resetsAt = int64(f.Limit.ResetsAt)
		}
	case "result":
		return d.result(f)
	}
	return Other{}
}

func (f *frame) system() Message {
	switch f.Subtype {
	case "init":
		return Init{SessionID: f.Session, Model: f.Model, Unguarded: unguarded(f.Plugins)}
	case "api_retry":
		return Retry{Attempt: f.Attempt, DelayMS: int64(f.RetryDelay), Cause: f.Error}
	case "permission_denied":
		return Refused{f.Call}
	}
	return Other{}
}

func (f *frame) assistant() Assistant {
	assistant := Assistant{ID: f.Message.ID, Text: joinText(f.Message.Content), Error: f.Error, Subagent: f.Parent != ""}
	for _, b := range f.Message.Content {
		if b.Type == "tool_use" {
			assistant.Calls = append(assistant.Calls, Call{ToolUseID: b.ID, Tool: b.Name, Input: b.Input})
		}
	}
	return assistant
}

func (f *frame) toolResults() ToolResults {
	var results ToolResults
	for _, b := range f.Message.Content {
		if b.Type != "tool_result" {
			continue
		}
		result := ToolResult{ToolUseID: b.ToolUseID, IsError: b.IsError}
		var parts []block
		if json.Unmarshal(b.Content, &result.Text) != nil && json.Unmarshal(b.Content, &parts) == nil {
			result.Text = joinText(parts)
		}
		results = append(results, result)
	}
	return results
}

func joinText(blocks []block) string {
	var texts []string
	for _, b := range blocks {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (r request) ask(id string) Message {
	switch r.Subtype {
	case "can_use_tool":
		// Several reasons in one command ("subcommandResults") may hide an ask rule.
		routine := r.Reason == "safetyCheck" && r.Approvable || r.Reason == "sandboxOverride"
		call := Call{ToolUseID: r.ToolUseID, Tool: r.Tool, Input: r.Input}
		ask := Ask{ID: id, Stage: Prompt, Call: call, Routine: routine && r.AskRule == nil && !r.Personal}
		for _, s := range r.Suggestions {
			ask.Suggested = append(ask.Suggested, s.allowRules()...)
			ask.OrdinaryEdit = ask.OrdinaryEdit || s.Type == "setMode" && r.Reason != "safetyCheck"
		}
		return ask
	case "hook_callback":
		return r.hook(id)
	}
	return unsupported{id, r.Subtype}
}

func (s suggestion) allowRules() (texts []string) {
	for _, rule := range s.Rules {
		switch {
		case s.Type != "addRules" || s.Behavior != "allow":
		case rule.Pattern == "":
			texts = append(texts, rule.Tool)
		default:
			texts = append(texts, rule.Tool+"("+strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(rule.Pattern)+")")
		}
	}
	return texts
}

func (d *decoder) result(f *frame) Result {
	result := Result{
		Ending: f.ending(d.lastError), Text: f.Result, Refused: f.Denials, SessionID: f.Session, Answers: f.Answers, Output: f.Output, ResetsAt: d.resetsAt,
	}
	if result.Ending != Completed {
		result.Text = cmp.Or(f.Result, strings.Join(f.Errors, "; "), f.TerminalReason, f.Subtype)
	}

	// The totals run on across turns and across --resume, so they are only a last resort.
	models := f.TurnUsage
	if models == nil {
		models = f.SessionUsage
	}
	for _, used := range models {
		result.Usage.Add(used)
	}
	return result
}

// ending goes by is_error, because an API error has the subtype "success".
func (f *frame) ending(lastError string) Ending {
	switch {
	case f.Subtype == "success" && !f.IsError && f.finished():
		return Completed
	case f.Subtype == "success" && !f.IsError:
		return Stopped
	case f.StartupFailure == "resume_target_not_found":
		return NoSuchSession
	case f.Subtype == "error_max_turns":
		return OutOfTurns
	case f.Subtype == "error_max_budget_usd":
		return OutOfBudget
	case f.Subtype == "error_max_structured_output_retries":
		return NoOutput
	case f.Status == http.StatusUnauthorized || AuthFailure(lastError):
		return LoginFailed
	case f.Status == http.StatusTooManyRequests || lastError == "rate_limit":
		return RateLimited
	case lastError == "billing_error" || lastError == "account_on_hold":
		return OutOfCredit
	case f.Status >= http.StatusInternalServerError || lastError == "server_error" || lastError == "overloaded",
		f.Status == 0 && lastError == "unknown": // no answer came
		return APIDown
	case f.Subtype == "success" || f.TerminalReason == "api_error":
		return APIFailed
	}
	return Aborted
}

// finished reports whether the model was called and had its say.
func (f *frame) finished() bool {
	neverCalled := f.Turns != nil && *f.Turns == 0 && len(f.TurnUsage) == 0 // a forked skill counts no turn
	return !neverCalled && slices.Contains([]string{"", "completed", "stop_hook_prevented"}, f.TerminalReason)
}
