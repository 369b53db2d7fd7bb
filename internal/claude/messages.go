package claude

import (
	"encoding/json"
	"strings"
)

// A Message is one line from a worker: one of the types in this file.
type Message any

type (
	// Init opens each turn.
	Init struct {
		SessionID, Model string
		Unguarded        string // a plugin that could allow what our hooks refuse
	}

	// Delta is the next few tokens of Claude's own text. A subagent's are not reported.
	Delta struct{ Text string }

	// Assistant holds whole blocks from the model. With Error set, its text is a report, not an answer.
	Assistant struct {
		ID       string // the same for the blocks of one call to the model
		Text     string
		Calls    []Call
		Error    string
		Subagent bool
	}

	// ToolResults ends tool calls.
	ToolResults []ToolResult

	// ToolProgress says that a tool is still running.
	ToolProgress struct {
		Call
		Seconds float64
	}

	// Refused says that Claude Code's own rules stopped a call.
	Refused struct{ Call }

	// Retry says that a call to the model failed and will be repeated.
	Retry struct {
		Attempt, DelayMS int64
		Cause            string
	}

	// Ask is a question about a tool call. The call waits for Worker.Reply.
	Ask struct {
		ID    string
		Stage Stage
		Call
		// Routine says, at Prompt, that Claude Code's own bypass mode would not have asked.
		Routine bool
		// Suggested are, at Prompt, the rules that Claude Code would offer a person.
		Suggested []string
		// OrdinaryEdit says, at Prompt, that an allow rule would have let this edit through.
		OrdinaryEdit bool

		// Hooks alone know these.
		Mode   string // the permission mode of the agent that calls
		Dir    string // its shell's directory
		Agent  string // its id, if it is a subagent
		Spills string // where Claude Code puts tool output that is too long, for Claude to read
	}

	// Isolated says that a subagent asked for a worktree of its own, and got none from us.
	// One of the owner's hooks may still give it one.
	Isolated struct {
		id    string
		Agent string
	}

	// Used is what the turn has used so far. The cost is rounded, and the Result's figures replace it all.
	Used struct{ Usage }

	// Taken says that Claude has begun on an input.
	Taken struct{ ID string }

	// Dropped says that an input may get no Result.
	Dropped struct{ ID string }

	// Withdrawn says that an Ask needs no reply any more.
	Withdrawn struct{ ID string }

	// Result ends a turn.
	Result struct {
		Ending    Ending
		Text      string // the answer, or what went wrong
		Usage     Usage
		Refused   []Call
		SessionID string
		Answers   []string        // the ids of the inputs that the turn took
		Output    json.RawMessage // for the launch's Schema
		ResetsAt  int64           // with RateLimited, when a plan's usage limit does, in epoch seconds
	}

	// Skipped stands for a line longer than MaxLine.
	Skipped struct{ Bytes int }

	// Other is any other line. It still shows that the worker is alive.
	Other struct{}
)

// A Stage is a point at which Claude Code asks about a call.
type Stage int

const (
	// BeforeTool is our PreToolUse hook. It sees every call first, and no setting gets round its "deny".
	BeforeTool Stage = iota
	// SkillShell is BeforeTool for a command in the text of a skill. It can be refused, but not changed or escalated.
	SkillShell
	// Prompt is where Claude Code would ask a person.
	Prompt
	// PromptHook is our PermissionRequest hook, which follows each Prompt and can settle it instead.
	// Only here is changed input checked against the owner's deny rules.
	PromptHook
)

// An Ending is how a turn ended.
type Ending int

const (
	Completed Ending = iota
	LoginFailed
	RateLimited
	OutOfCredit
	APIDown   // it is overloaded, broken or out of reach
	APIFailed // on this request
	OutOfTurns
	OutOfBudget
	NoOutput // none that fits the schema
	NoSuchSession
	Stopped // before Claude had finished, and with no error: as a rule by one of the owner's hooks
	Aborted
)

// Recurs reports whether the account or the API is at fault, and not the prompt.
func (e Ending) Recurs() bool {
	return e == LoginFailed || e == RateLimited || e == OutOfCredit || e == APIDown
}

// AuthFailure reports whether the cause of a Retry or an Assistant's Error is a bad login.
func AuthFailure(cause string) bool {
	return cause == "authentication_failed" || cause == "oauth_org_not_allowed" || cause == "cloud_credential_error"
}

// Usage is what one turn used. It converts to the API's.
type Usage struct {
	TotalCostUSD             float64 `json:"costUSD"`
	InputTokens              int64   `json:"inputTokens"`
	OutputTokens             int64   `json:"outputTokens"`
	CacheCreationInputTokens int64   `json:"cacheCreationInputTokens"`
	CacheReadInputTokens     int64   `json:"cacheReadInputTokens"`
}

// Add counts more.
func (u *Usage) Add(more Usage) {
	u.TotalCostUSD += more.TotalCostUSD
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CacheCreationInputTokens += more.CacheCreationInputTokens
	u.CacheReadInputTokens += more.CacheReadInputTokens
}

// OutputTool is the tool with which Claude gives the output for a schema.
const OutputTool = "StructuredOutput"

// A Call is one use of a tool.
type Call struct {
	ToolUseID string          `json:"tool_use_id"`
	Tool      string          `json:"tool_name"`
	Input     json.RawMessage `json:"tool_input"`
}

// A ToolResult is what Claude was told of a call.
type ToolResult struct {
	ToolUseID string
	Text      string
	IsError   bool
}

// IsShell reports whether the call runs a command line.
func (c Call) IsShell() bool { return c.Tool == "Bash" || c.Tool == "PowerShell" }

// Arguments are the parts of a call's input that say what it acts on.
type Arguments map[string]any

// Arguments decodes the call's input. Keys match exactly, as they do for the tool.
func (c Call) Arguments() Arguments {
	var arguments Arguments
	_ = json.Unmarshal(c.Input, &arguments) // input that is no object has no arguments
	return arguments
}

// Text returns the first of the named arguments that is a string and not blank.
func (a Arguments) Text(names ...string) string {
	for _, name := range names {
		if text, _ := a[name].(string); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// Subject returns the command, path, query or question that the call is about.
func (c Call) Subject() string {
	arguments := c.Arguments()
	if questions, _ := arguments["questions"].([]any); len(questions) > 0 {
		arguments, _ = questions[0].(map[string]any)
	}
	return arguments.Text("command", "file_path", "notebook_path", "url", "query", "pattern",
		"question", "plan", "skill", "description", "prompt")
}
