package worker

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// A turn is the work on one prompt.
type turn struct {
	*process
	prompt input
	ctx    context.Context
	abort  context.CancelFunc

	began      time.Time
	turns      int // as Claude Code counts: the prompt, and each user message since
	messages   int // that were paid for
	counted    int // in usage, which misses a message that was cut short or broke the budget
	stopReason any
	told       string   // by the host's hooks
	denials    []object // guarded by mu
}

// run ends with a result, and reports whether that is an error.
func (t *turn) run() bool {
	defer t.abort()
	t.began = time.Now()
	texts := t.prompt.Message.Content
	text := texts.last()
	t.told = strings.Join(texts[:len(texts)-1], "\n")
	script, err := scripted.Parse(text)
	must(err)
	t.prepare(script)
	t.lifecycle("queued")
	t.lifecycle("started")
	defer t.lifecycle("completed")

	if t.prompt.clears() {
		t.emit(object{"type": "conversation_reset", "trigger": "clear"})
		t.locked(func() { t.session = &session{ID: newID()} })
		t.announce()
		return t.finish(object{"subtype": "success", "is_error": false, "result": "", "local_command": "clear"})
	}
	t.turns = 1
	t.session.Conversation = append(t.session.Conversation, scripted.Turn{Prompt: text})
	t.saveSession()
	t.pause("UserPromptSubmit", object{})
	t.announce()
	for {
		if outcome := t.round(script); outcome != nil {
			return t.finish(outcome)
		}
	}
}

func (t *turn) lifecycle(state string) {
	if t.prompt.UUID != "" {
		t.emit(object{"type": "command_lifecycle", "command_uuid": t.prompt.UUID, "state": state})
	}
}

func (t *turn) announce() {
	now := t.state()
	sources, _ := t.account()
	if sources["apiKeySource"] == nil {
		sources["apiKeySource"] = "none"
	}
	t.emit(object{
		"type": "system", "subtype": "init", "cwd": t.dir, "model": now.model, "permissionMode": now.mode,
		"apiKeySource": sources["apiKeySource"], "claude_code_version": t.version(), "mcp_servers": []string{},
	})
}

// round plays one message and its tool calls. It returns the turn's outcome,
// or nil if there is more to come.
func (t *turn) round(script scripted.Script) object {
	t.emit(object{"type": "system", "subtype": "status", "status": "requesting"})
	if outcome := t.overBudget(); outcome != nil {
		return outcome
	}
	conversation := t.session.Conversation
	steps := script.Next(conversation, t.sent(conversation))
	if outcome := t.request(steps); outcome != nil {
		return outcome
	}
	message := t.newMessage()
	t.sessionMessages.Store(int64(t.session.Messages + 1))
	t.stopReason = message.Play(t.ctx, steps)
	t.paid++
	t.messages++
	t.session.Messages++
	t.saveSession()
	if t.stopReason == nil {
		return t.interrupted("aborted_streaming", "[Request interrupted by user]")
	}
	if outcome := t.overBudget(); outcome != nil {
		return outcome
	}
	t.counted++
	if t.stopReason == "end_turn" {
		return object{"subtype": "success", "is_error": false, "terminal_reason": "completed", "api_error_status": nil, "result": message.Text()}
	}
	results := t.useTools(message.Blocks())
	conversation.Latest().Rounds = append(conversation.Latest().Rounds, results)
	t.turns += len(results)
	t.pause("PostToolBatch", object{"tool_calls": callsIn(message.Blocks())})
	switch {
	case t.ctx.Err() != nil:
		return t.interrupted("aborted_tools", "[Request interrupted by user for tool use]")
	case t.messages == t.maxTurns:
		return failure("error_max_turns", "max_turns", fmt.Sprintf("Reached maximum number of turns (%d)", t.maxTurns))
	}
	return nil
}

// sent is the text that a model would have been given.
func (t *turn) sent(conversation scripted.Conversation) string {
	var text strings.Builder
	for _, turn := range conversation {
		fmt.Fprintf(&text, "%s\n%v\n", turn.Prompt, turn.Rounds)
	}
	return text.String() + t.told
}

func (t *turn) newMessage() *scripted.Message {
	message := &scripted.Message{Model: t.state().model, Perform: t.perform}
	message.Event = func(event object) {
		t.emit(object{"type": "stream_event", "event": event, "parent_tool_use_id": nil})
	}
	message.Block = func(block scripted.Block) {
		said := object{"type": "assistant", "message": message.With([]scripted.Block{block}), "parent_tool_use_id": nil}
		if t.ctx.Err() != nil {
			said["aborted"] = true
		}
		t.emit(said)
	}
	return message
}

func (t *turn) emitUser(block object) {
	t.emit(object{"type": "user", "message": object{"role": "user", "content": []object{block}}, "parent_tool_use_id": nil})
}

func (t *turn) overBudget() object {
	if t.maxBudget == 0 || float64(t.paid)*Cost < t.maxBudget {
		return nil
	}
	return failure("error_max_budget_usd", "budget_exhausted", fmt.Sprintf("Reached maximum budget ($%v)", t.maxBudget))
}

func (t *turn) interrupted(reason, note string) object {
	t.turns++
	t.emitUser(object{"type": "text", "text": note})
	return failure("error_during_execution", reason, "[ede_diagnostic]")
}

func failure(subtype, reason, text string) object {
	return object{"subtype": subtype, "is_error": true, "terminal_reason": reason, "errors": []string{text}}
}

// finish sends the result, and reports whether it is an error.
func (t *turn) finish(outcome object) bool {
	result := object{
		"type": "result", "num_turns": t.turns, "stop_reason": t.stopReason,
		"duration_ms":        time.Since(t.began).Milliseconds(),
		"permission_denials": append([]object{}, t.denials...),
		"total_cost_usd":     float64(t.session.Messages) * Cost,
		"usage":              scripted.Usage(t.counted),
		"modelUsage":         t.modelUsage(t.session.Messages),
	}
	if outcome["startup_failure_reason"] == nil {
		result["model_usage_since_last_result"] = t.modelUsage(t.messages)
	}
	if t.prompt.UUID != "" {
		result["user_message_uuid"], result["user_message_uuids"] = t.prompt.UUID, []string{t.prompt.UUID}
	}
	maps.Copy(result, outcome)
	t.locked(func() { t.unfinished-- })
	t.emit(result)
	return outcome["is_error"] == true
}

func (t *turn) modelUsage(messages int) object {
	if messages == 0 {
		return object{}
	}
	return object{t.state().model: object{
		"inputTokens": messages * scripted.InputTokens, "outputTokens": messages * scripted.OutputTokens,
		"cacheReadInputTokens": 0, "cacheCreationInputTokens": 0, "costUSD": float64(messages) * Cost,
	}}
}
