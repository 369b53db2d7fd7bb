package claude

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
)

// MaxLine is the longest line of a worker's that is read.
const MaxLine = 128 << 20

// readLine returns the next line, valid until the next call, and its length.
// A line longer than limit is read past and not returned.
func readLine(r *bufio.Reader, limit int) (line []byte, length int, err error) {
	for {
		part, err := r.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		switch length += len(part); {
		case length > limit:
			line = nil
		case line == nil && !more:
			line = part
		default:
			line = append(line, part...)
		}
		if !more {
			return line, length, err
		}
	}
}

// A frame has the fields that we read, of every type of line.
type frame struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Parent  string `json:"parent_tool_use_id"`
	Session string `json:"session_id"`
	Model   string `json:"model"`
	Error   string `json:"error"`
	Hook    string `json:"hook_event"`
	Attempt int64  `json:"attempt"`
	Call
	Elapsed    float64 `json:"elapsed_time_seconds"`
	RetryDelay float64 `json:"retry_delay_ms"`

	Event struct {
		Delta struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"delta"`
	} `json:"event"`
	Message struct {
		Content []block `json:"content"`
	} `json:"message"`

	RequestID string   `json:"request_id"`
	Request   request  `json:"request"`
	Response  response `json:"response"`

	Turns          *int             `json:"num_turns"`
	IsError        bool             `json:"is_error"`
	Result         string           `json:"result"`
	Errors         []string         `json:"errors"`
	Status         int              `json:"api_error_status"`
	TerminalReason string           `json:"terminal_reason"`
	StartupFailure string           `json:"startup_failure_reason"`
	Denials        []Call           `json:"permission_denials"`
	TurnUsage      map[string]Usage `json:"model_usage_since_last_result"`
	SessionUsage   map[string]Usage `json:"modelUsage"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
	IsError   bool            `json:"is_error"`
}

type request struct {
	Subtype   string          `json:"subtype"`
	Callback  string          `json:"callback_id"`
	Tool      string          `json:"tool_name"`
	ToolUseID string          `json:"tool_use_id"`
	Input     json.RawMessage `json:"input"`
}

type response struct {
	Subtype   string          `json:"subtype"`
	RequestID string          `json:"request_id"`
	Error     string          `json:"error,omitempty"`
	Body      json.RawMessage `json:"response,omitempty"`
}

// unsupported is a request from the worker that we have no answer to.
type unsupported struct{ id, subtype string }

// startHook says that one of the owner's SessionStart hooks has begun.
type startHook struct{}

func (startHook) message()   {}
func (response) message()    {}
func (unsupported) message() {}

// A decoder turns lines into messages.
type decoder struct {
	lastError string // why the model last failed; a result does not always repeat it
}

func (d *decoder) decode(line []byte) Message {
	var f frame
	// One name has different types in different lines. Unmarshal skips such a field and fills the rest.
	var mismatch *json.UnmarshalTypeError
	if err := json.Unmarshal(line, &f); err != nil && !errors.As(err, &mismatch) {
		return Other{}
	}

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
	case "result":
		return f.result(d.lastError)
	}
	return Other{}
}

func (f *frame) system() Message {
	switch f.Subtype {
	case "init":
		return Init{SessionID: f.Session, Model: f.Model}
	case "api_retry":
		return Retry{Attempt: f.Attempt, DelayMS: int64(f.RetryDelay), Cause: f.Error}
	case "hook_started":
		if f.Hook == "SessionStart" {
			return startHook{}
		}
	case "permission_denied":
		return Refused{f.Call}
	}
	return Other{}
}

func (f *frame) assistant() Assistant {
	assistant := Assistant{Text: joinText(f.Message.Content), Error: f.Error, Subagent: f.Parent != ""}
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
	if r.Subtype == "can_use_tool" {
		return Ask{ID: id, Stage: Prompt, Call: Call{ToolUseID: r.ToolUseID, Tool: r.Tool, Input: r.Input}}
	}

	var hook struct {
		Call
		Mode       string `json:"permission_mode"`
		Dir        string `json:"cwd"`
		Transcript string `json:"transcript_path"`
	}
	if r.Subtype != "hook_callback" || json.Unmarshal(r.Input, &hook) != nil {
		return unsupported{id, r.Subtype}
	}
	ask := Ask{ID: id, Stage: BeforeTool, Call: hook.Call, Mode: hook.Mode, Dir: hook.Dir}
	ask.ToolUseID = cmp.Or(r.ToolUseID, ask.ToolUseID)
	if session, ok := strings.CutSuffix(hook.Transcript, ".jsonl"); ok {
		ask.Spills = filepath.Join(session, "tool-results")
	}
	if r.Callback == promptHook {
		ask.Stage = PromptHook
	}
	return ask
}

func (f *frame) result(lastError string) Result {
	result := Result{Ending: f.ending(lastError), Text: f.Result, Refused: f.Denials, SessionID: f.Session}
	if result.Ending != Completed {
		result.Text = cmp.Or(f.Result, strings.Join(f.Errors, "; "), f.TerminalReason, f.Subtype)
	}

	// The totals run on across turns and across --resume, so they are only a last resort.
	models := f.TurnUsage
	if models == nil {
		models = f.SessionUsage
	}
	for _, used := range models {
		result.Usage.CostUSD += used.CostUSD
		result.Usage.InputTokens += used.InputTokens
		result.Usage.OutputTokens += used.OutputTokens
		result.Usage.CacheCreationTokens += used.CacheCreationTokens
		result.Usage.CacheReadTokens += used.CacheReadTokens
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
	case f.Status == http.StatusUnauthorized || AuthFailure(lastError):
		return LoginFailed
	case f.Status == http.StatusTooManyRequests || lastError == "rate_limit":
		return RateLimited
	case lastError == "billing_error":
		return OutOfCredit
	case f.Subtype == "success" || f.TerminalReason == "api_error":
		return APIFailed
	}
	return Aborted
}

// finished reports whether the model was called and had its say.
func (f *frame) finished() bool {
	neverCalled := f.Turns != nil && *f.Turns == 0
	return !neverCalled && slices.Contains([]string{"", "completed", "stop_hook_prevented"}, f.TerminalReason)
}
