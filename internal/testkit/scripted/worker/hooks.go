package worker

import (
	"maps"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// hook calls the host's hook for an event, if it has one.
func (t *turn) hook(event, toolUseID string, input object) (question, bool) {
	var ids []string
	t.locked(func() {
		for _, matcher := range t.hooks[event] {
			ids = append(ids, matcher.HookCallbackIDs...)
		}
	})
	if ids == nil {
		return question{}, false
	}
	now := t.state()
	maps.Copy(input, object{
		"hook_event_name": event, "session_id": now.sessionID, "transcript_path": t.transcript(), "cwd": t.dir, "permission_mode": now.mode,
	})
	return t.host.ask(t.ctx, object{"subtype": "hook_callback", "callback_id": ids[0], "input": input, "tool_use_id": toolUseID}), true
}

// pause lets the host's hook for an event tell the model something.
func (t *turn) pause(event string, input object) {
	q, ok := t.hook(event, newID(), input)
	if !ok {
		return
	}
	select {
	case a := <-q.answer:
		t.told += a.HookSpecificOutput.AdditionalContext
	case <-t.host.gone:
	case <-t.ctx.Done():
	}
}

func callsIn(blocks []scripted.Block) (calls []object) {
	for _, block := range blocks {
		if block.Type == "tool_use" {
			calls = append(calls, object{"tool_use_id": block.ID})
		}
	}
	return calls
}
