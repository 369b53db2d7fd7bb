package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// The events of our hooks, which are also their callback ids.
const (
	beforeToolHook = "PreToolUse"
	skillShellHook = "PreSkillShellCommand"
	promptHook     = "PermissionRequest"
	submitHook     = "UserPromptSubmit"
	batchHook      = "PostToolBatch"
	worktreeHook   = "WorktreeCreate"
)

func hooks(patience time.Duration) object {
	all := object{}
	for _, event := range []string{beforeToolHook, skillShellHook, promptHook, submitHook, batchHook, worktreeHook} {
		hook := object{"hookCallbackIds": []string{event}, "timeout": int(patience.Seconds())}
		if event != promptHook { // or the owner's hook, which may answer first, would wait for ours
			hook["onFailure"] = "block"
		}
		all[event] = []object{hook}
	}
	return all
}

type hookInput struct {
	Call
	Mode       string `json:"permission_mode"`
	Dir        string `json:"cwd"`
	Agent      string `json:"agent_id"`
	Transcript string `json:"transcript_path"`
	Batch      []struct {
		ToolUseID string `json:"tool_use_id"`
	} `json:"tool_calls"`
	Worktree string `json:"name"`
}

// A pause is a point at which Claude can be told something: before a prompt, or after some tool calls.
type pause struct {
	id, event  string
	calls      []string
	transcript string
}

func (r request) hook(id string) Message {
	var in hookInput
	if json.Unmarshal(r.Input, &in) != nil {
		return unsupported{id, r.Callback}
	}
	switch r.Callback {
	case worktreeHook:
		return Isolated{id: id, Agent: strings.TrimPrefix(in.Worktree, "agent-")}
	case submitHook, batchHook:
		p := pause{id: id, event: r.Callback, transcript: in.Transcript}
		for _, call := range in.Batch {
			p.calls = append(p.calls, call.ToolUseID)
		}
		return p
	}

	stage := map[string]Stage{beforeToolHook: BeforeTool, skillShellHook: SkillShell, promptHook: PromptHook}[r.Callback]
	ask := Ask{ID: id, Stage: stage, Call: in.Call, Mode: in.Mode, Dir: in.Dir, Agent: in.Agent}
	ask.ToolUseID = cmp.Or(r.ToolUseID, ask.ToolUseID)
	if session, ok := strings.CutSuffix(in.Transcript, ".jsonl"); ok {
		ask.Spills = filepath.Join(session, "tool-results")
	}
	return ask
}

// notes wait for the pause at which Claude will be told them.
type notes struct {
	mu      sync.Mutex
	waiting []note
}

type note struct{ toolUseID, text string }

// Tell gives Claude a note with the result of a call. With no id, it comes with the next prompt or result.
func (w *Worker) Tell(toolUseID, text string) {
	w.notes.mu.Lock()
	defer w.notes.mu.Unlock()
	w.notes.waiting = append(w.notes.waiting, note{toolUseID, text})
}

// take returns the reply to a pause.
func (n *notes) take(p pause) object {
	n.mu.Lock()
	defer n.mu.Unlock()
	var texts []string
	n.waiting = slices.DeleteFunc(n.waiting, func(each note) bool {
		due := each.toolUseID == "" || slices.Contains(p.calls, each.toolUseID)
		if due {
			texts = append(texts, each.text)
		}
		return due
	})
	if texts == nil {
		return object{}
	}
	return object{"hookSpecificOutput": object{"hookEventName": p.event, "additionalContext": strings.Join(texts, "\n\n")}}
}
