package claude

import (
	"bufio"
	"encoding/json"
	"errors"
)

// MaxLine is the longest line of a worker's that is read.
const MaxLine = 128 << 20

// readLine returns the next line, valid until the next call, and its length.
// A line longer than limit is read past and not returned.
func readLine(r *bufio.Reader, limit int) (line []byte, length int, err error) {
	for {
		part, err := r.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		length += len(part)
		switch {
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
	UUID    string `json:"uuid"`
	Attempt int64  `json:"attempt"`
	Call
	Elapsed    float64 `json:"elapsed_time_seconds"`
	RetryDelay float64 `json:"retry_delay_ms"`

	InputID string `json:"command_uuid"`
	State   string `json:"state"`
	Limit   struct {
		Status   string  `json:"status"`
		ResetsAt float64 `json:"resetsAt"`
	} `json:"rate_limit_info"`

	Plugins []plugin `json:"plugins"`
	Memory  struct {
		Auto string `json:"auto"`
	} `json:"memory_paths"`

	Event struct {
		Type  string `json:"type"`
		Delta struct {
			Type       string `json:"type"`
			Text       string `json:"text"`
			StopReason string `json:"stop_reason"`
		} `json:"delta"`
		Usage tokens `json:"usage"`
	} `json:"event"`
	Message struct {
		ID      string  `json:"id"`
		Content []block `json:"content"`
		Usage   tokens  `json:"usage"`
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
	SessionCost    float64          `json:"total_cost_usd"`
	Answers        []string         `json:"user_message_uuids"`
	Output         json.RawMessage  `json:"structured_output"`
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

	Reason     string    `json:"decision_reason_type"`
	Approvable bool      `json:"classifier_approvable"`
	AskRule    *struct{} `json:"matched_ask_rule"`
	Personal   bool      `json:"requires_user_interaction"`

	Suggestions []suggestion `json:"permission_suggestions"`
}

type suggestion struct {
	Type     string `json:"type"`
	Behavior string `json:"behavior"`
	Rules    []struct {
		Tool    string `json:"toolName"`
		Pattern string `json:"ruleContent"`
	} `json:"rules"`
}

type response struct {
	Subtype   string          `json:"subtype"`
	RequestID string          `json:"request_id"`
	Error     string          `json:"error,omitempty"`
	Body      json.RawMessage `json:"response,omitempty"`
}

// parse returns an empty frame for a line that is no JSON.
func parse(line []byte) *frame {
	var f frame
	// One name has different types in different lines. Unmarshal skips such a field and fills the rest.
	_ = json.Unmarshal(line, &f)
	return &f
}
