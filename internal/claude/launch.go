package claude

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Launch is everything that is fixed when a worker starts.
type Launch struct {
	Executable string
	Dir        string
	Env        []string // from Environment
	Lock       string   // held until the worker and all that it started are gone

	Resume    string
	Model     string
	MaxTurns  int64
	BudgetUSD float64
	Ephemeral bool // leave no transcript

	Guards Guards
	// Patience is how long a call may wait for a Reply before Claude Code refuses it.
	Patience time.Duration
}

// Guards are settings that are added to those that Claude Code finds.
type Guards struct {
	Rules   Rules
	Hooks   map[string][]any
	Sandbox map[string]any
}

func (g Guards) empty() bool {
	return len(g.Rules.Deny)+len(g.Rules.Ask)+len(g.Hooks)+len(g.Sandbox) == 0
}

// Rules are permission rules, in Claude Code's syntax.
type Rules struct {
	Deny []string `json:"deny,omitempty"`
	Ask  []string `json:"ask,omitempty"`
}

// InboxServer is the name under which a Claude Code is given another's inbox.
const InboxServer = "h2c-inbox"

// withheldTools would take work out of a task's sight.
var withheldTools = []string{
	"Monitor", "Workflow", "ScheduleWakeup", // they go on after the result
	"EnterWorktree", "ExitWorktree", // edits there are in no diff
	"ListAgents", "SendMessage", // they reach the owner's own sessions
}

func (l Launch) settings() string {
	rules := l.Guards.Rules
	rules.Deny = slices.Concat(stateRules, rules.Deny)
	settings := object{
		"permissions":           rules,
		"deniedMcpServers":      []object{{"serverName": "h2c"}, {"serverName": "plugin:h2c:h2c"}, {"serverName": InboxServer}},
		"useAutoModeDuringPlan": false, // or, while Claude plans, a classifier would answer in the caller's place
		"env":                   fixedVariables(),
	}
	if l.Guards.Hooks != nil {
		settings["hooks"] = l.Guards.Hooks
	}
	if l.Guards.Sandbox != nil {
		settings["sandbox"] = l.Guards.Sandbox
	}
	text, _ := json.Marshal(settings)
	return string(text)
}

// fixedVariables go into the environment, and into settings too, where the owner's could change them.
func fixedVariables() map[string]string {
	return map[string]string{
		"CLAUDE_CODE_SIMPLE": "0", // 1 switches our hook off
		// Background work would go on, and ask for approvals, after the task has reported its result.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
		"CLAUDE_CODE_DISABLE_CRON":             "1",
	}
}

func (l Launch) args() []string {
	args := []string{
		"--print", "--verbose", "--include-partial-messages",
		"--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-prompt-tool", "stdio",
		"--permission-mode", "default", // whatever the owner's defaultMode is
		"--settings", l.settings(),
		"--allowedTools", "Grep(./**),Glob(./**)", // these tools exist only when a rule names them
		"--disallowedTools", strings.Join(withheldTools, ","),
	}
	if l.Resume != "" {
		args = append(args, "--resume", l.Resume)
	}
	if l.Model != "" {
		args = append(args, "--model", l.Model)
	}
	if l.MaxTurns > 0 {
		args = append(args, "--max-turns", strconv.FormatInt(l.MaxTurns, 10))
	}
	if l.BudgetUSD > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(l.BudgetUSD, 'f', -1, 64))
	}
	if l.Ephemeral {
		args = append(args, "--no-session-persistence")
	}
	return args
}

// stateRules keep a task's tools from the keys with which it could approve itself.
var stateRules = []string{"Read(~/.h2c/**)", "Edit(~/.h2c/**)"}

// HidesFiles reports whether any of the owner's deny rules is about reading.
func HidesFiles(deny []string) bool {
	return slices.ContainsFunc(deny, func(rule string) bool { return strings.HasPrefix(rule, "Read") && !slices.Contains(stateRules, rule) })
}

// sessionVariables tie a process to the Claude Code window that started it.
var sessionVariables = []string{
	"CLAUDECODE", "AI_AGENT", "CLAUDE_PROJECT_DIR", "CLAUDE_PID", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA",
	"CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS",
	"CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_SSE_PORT",
	"PWD", "OLDPWD",
}

// Environment returns a worker's environment: the inbox's own, less h2c's
// settings, the window that started it, and whatever withhold reports.
func Environment(inherited []string, withhold func(name, value string) bool) []string {
	env := slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "H2C_") || slices.Contains(sessionVariables, name) || withhold(name, value)
	})
	for name, value := range fixedVariables() {
		env = append(env, name+"="+value) // of two entries, the later counts
	}
	return env
}
