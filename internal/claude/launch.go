package claude

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/claude/rules"
)

// A Launch is everything that is fixed when a worker starts. Claude Code finds the owner's settings by itself.
type Launch struct {
	Executable string
	Dir        string   // the top of the project, or its counterpart in the Worktree
	Env        []string // from Environment
	Lock       string   // held until the worker and all that it started are gone
	State      string   // h2c's own folder, whose keys would let a task approve itself

	Worktree rules.Worktree // zero in the project itself
	// Unfound is a settings file that Claude Code reads in the project, and misses when it is in a Worktree.
	Unfound map[string]any

	Resume    string
	MaxTurns  int64
	BudgetUSD float64
	Ephemeral bool // leave no transcript
	Plan      bool
	Schema    string // of the turn's output, in draft-07

	// Instructions are added to the system prompt of a new conversation.
	Instructions string

	// A running worker can still take these; see Worker.Adopt.
	Model, Effort string
	Allow, Deny   []string

	// Patience is how long a call may wait for a Reply before Claude Code refuses it.
	Patience time.Duration

	deny []string // rules for the command line, which count even where only managed settings may have any
}

// Plain returns the launch without what a running worker can still take.
func (l Launch) Plain() Launch {
	l.Model, l.Effort, l.Allow, l.Deny = "", "", nil, nil
	return l
}

// InboxServer is the name under which a Claude Code is given another's inbox, and the query of that inbox's URL, whatever its name.
const InboxServer = "h2c-inbox"

// withheldTools would take work out of a task's sight.
var withheldTools = []string{
	"Monitor", "Workflow", "ScheduleWakeup", "RemoteTrigger", // they go on after the result
	"EnterWorktree", "ExitWorktree", // edits there are in no diff
	"ListAgents", "SendMessage", "PushNotification", "ReadNotifications", // they reach the owner's own sessions and phone
}

// The rules that keep Claude Code's tools from h2c's state. Any Read rule makes it ask about commands
// such as `cd sub && cat a.txt`, so that one is only for a project that holds the state. Elsewhere our hook does its work.
const (
	stateWriteRule = "Edit(~/.h2c/**)"
	stateReadRule  = "Read(~/.h2c/**)"
)

// IsOwn reports whether every worker has this rule from h2c, and not from the owner.
func IsOwn(rule rules.Rule) bool {
	return rule.Text == stateWriteRule || slices.Contains(withheldTools, rule.Text)
}

// managedSettings can be anything that restricts. With some, Claude Code loads the built-in guardPlugin.
const managedSettings = `{"permissions":{"deny":["` + stateWriteRule + `"]}}`

// settings returns what h2c adds to the owner's. None of it allows anything.
func (l Launch) settings() object {
	own := object{
		"deniedMcpServers": []any{
			object{"serverName": "h2c"}, object{"serverName": "plugin:h2c:h2c"}, object{"serverName": InboxServer}, object{"serverUrl": "*://*/*?" + InboxServer},
		},
		"useAutoModeDuringPlan": false, // or, while Claude plans, a classifier would answer in the caller's place
		"sandbox":               object{"filesystem": object{"denyRead": []any{"~/.h2c"}}},
		"env":                   fixedVariables(),
	}
	if l.Plan {
		own["plansDirectory"] = "" // the owner's may be in the checkout, where nothing may change yet
	}
	return merged(l.Unfound, own)
}

// merged joins two sets of settings as Claude Code does: lists add up, and otherwise the later value counts.
func merged(earlier, later object) object {
	all := object{}
	maps.Copy(all, earlier)
	for key, value := range later {
		switch value := value.(type) {
		case object:
			before, _ := all[key].(object)
			all[key] = merged(before, value)
		case []any:
			before, _ := all[key].([]any)
			all[key] = slices.Concat(before, value)
		default:
			all[key] = value
		}
	}
	return all
}

// fixedVariables go into the environment, and into settings too, where the owner's could change them.
func fixedVariables() object {
	return object{
		"CLAUDE_CODE_SIMPLE":                  "0", // 1 switches our hooks off
		"CLAUDE_CODE_SKIP_PROMPT_HISTORY":     "0", // a follow-up needs the transcript
		"CLAUDE_CODE_RESUME_INTERRUPTED_TURN": "0", // a follow-up would first run the interrupted task again
		// Background work would go on, and ask for approvals, after the task has reported its result.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
		"CLAUDE_CODE_DISABLE_CRON":             "1",
	}
}

func (l Launch) args() []string {
	mode := "default" // whatever the owner's defaultMode is
	if l.Plan {
		mode = "plan"
	}
	args := []string{
		"--print", "--verbose", "--include-partial-messages",
		"--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-prompt-tool", "stdio",
		"--permission-mode", mode,
		"--managed-settings", managedSettings,
		"--allowedTools", "Grep(./**),Glob(./**)", // these tools exist only when a rule names them
		"--disallowedTools", strings.Join(slices.Concat(withheldTools, l.denyRules()), ","),
	}
	if l.Unfound == nil {
		settings, _ := json.Marshal(l.settings())
		args = append(args, "--settings", string(settings))
	} else { // the owner's file may hold secrets, and every user can read a command line
		args = append(args, "--await-initialize", "--initialize-fields=settings")
	}
	optional := func(flag, value string) {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	optional("--project-config-root", l.Worktree.Project)
	optional("--resume", l.Resume)
	optional("--model", l.Model)
	optional("--effort", l.Effort)
	optional("--json-schema", l.Schema) // in initialize, one that it dislikes would be dropped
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

func (l Launch) denyRules() []string {
	deny := append([]string{stateWriteRule}, l.deny...)
	if rules.Folder(l.Dir).Covers(l.State) {
		deny = append(deny, stateReadRule)
	}
	return deny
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
		env = append(env, name+"="+value.(string)) // of two entries, the later counts
	}
	return env
}
