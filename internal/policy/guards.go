package policy

import (
	"bytes"
	"os"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/settings"
)

// OwnersGuards returns what protects the project, for a worker that starts
// somewhere else: in dir, which is a folder of it, or of a worktree where root
// stands for it. There Claude Code misses the project's settings, and takes
// relative paths from the wrong place. So a caller's cwd could switch them off.
func OwnersGuards(projectDir, root, dir string) (guards claude.Guards, err error) {
	if guards.Rules, err = ownersRules(projectDir, root); err != nil {
		return guards, err
	}
	shared, _ := os.ReadFile(settings.ProjectFile(projectDir))
	if found, _ := os.ReadFile(settings.ProjectFile(dir)); bytes.Equal(found, shared) {
		return guards, nil // a worktree has its own copy
	}

	file, err := settings.Load(settings.ProjectFile(projectDir))
	if err != nil {
		return guards, err
	}
	for _, event := range []string{"UserPromptSubmit", "PreToolUse", "PermissionRequest"} { // the hooks that can refuse
		var groups []map[string]any
		if err := file.Get(&groups, "hooks", event); err != nil {
			return guards, err
		}
		for _, group := range groups {
			anchorHooks(group, projectDir)
			if guards.Hooks == nil {
				guards.Hooks = map[string][]any{}
			}
			guards.Hooks[event] = append(guards.Hooks[event], group)
		}
	}
	return guards, file.Get(&guards.Sandbox, "sandbox")
}

// anchorHooks makes a group's commands run as they would in the project, where their scripts are.
func anchorHooks(group map[string]any, projectDir string) {
	inProject := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", projectDir).Replace
	hooks, _ := group["hooks"].([]any)
	for _, each := range hooks {
		hook, _ := each.(map[string]any)
		command, isCommand := hook["command"].(string)
		args, withoutShell := hook["args"].([]any)
		switch {
		case isCommand && withoutShell:
			hook["command"] = inProject(command)
			for i, arg := range args {
				if text, ok := arg.(string); ok {
					args[i] = inProject(text)
				}
			}
		case isCommand:
			dir := shellquote.Join(projectDir)
			hook["command"] = "cd " + dir + "; export CLAUDE_PROJECT_DIR=" + dir + "\n" + command
		}
	}
}
