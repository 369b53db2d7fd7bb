package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestTheStateOfClaudeCodeAndH2CIsInNoPatch(t *testing.T) {
	const scribble = `d=${CLAUDE_CONFIG_DIR:-~/.claude}; mkdir -p "$d/projects" "$d/skills" ~/.h2c
		echo PRIVATE | tee -a "$d/projects/x.jsonl" "$d/history.jsonl" "$d/skills/x.md" "$d/tracked" ~/.claude.json.backup.1 ~/.h2c/key`
	for name, c := range map[string]struct{ top, project, claude, setup, changed string }{
		"a folder in a repository at home": {"~/", "~/notes", "~/.claude", "", ".claude/skills/x.md .claude/tracked notes/new"},
		"home itself":                      {"~/", "~/", "~/.claude", "", ".bash_history .claude/skills/x.md .claude/tracked new"},
		"a link into the project":          {"~/dots", "~/dots", "~/dots/claude", "ln -s dots/claude ~/.claude; ", "claude/skills/x.md claude/tracked new"},
		"CLAUDE_CONFIG_DIR":                {"~/app", "~/app", "~/app/state", "", "new state/skills/x.md state/tracked"},
	} {
		t.Run(name, func(t *testing.T) {
			u := sandbox.New(t)
			if name == "CLAUDE_CONFIG_DIR" {
				u.Env[name] = u.Path(c.claude)
				t.Setenv(name, u.Env[name])
			}
			u.Write(c.claude+"/tracked", "PRIVATE\n")
			u.Write(u.Path(c.project)+"/kept", "")
			u.Run("sh", "-ec", c.setup+`cd "$0"; git init -q --template=; git add .`, u.Path(c.top))
			u.Project = u.Path(c.project)
			p := project.Project{Dir: u.Project, Home: home.Dir(u.Path("~/.h2c"))}

			repo, err := workspace.Open(t.Context(), p.Dir)
			sandbox.Must(t, err)
			zones := privateZones(p, repo.Top)
			baseline, err := repo.Watch(t.Context(), t.TempDir(), zones...)
			sandbox.Must(t, err)
			u.Run("sh", "-ec", "echo work >new; echo ls >~/.bash_history; "+scribble)
			changes, err := baseline.Changes(t.Context())
			sandbox.Must(t, err)

			var changed []string
			for _, file := range changes.Files {
				changed = append(changed, file.Path)
			}
			if strings.Join(changed, " ") != c.changed || !strings.Contains(changes.Patch, "+work") || strings.Contains(changes.Patch, "PRIVATE") {
				t.Errorf("%q have changed, with the patch:\n%s", changed, changes.Patch)
			}
			withholdsAlike := func(a, b workspace.Zone) bool { return a.Prefix == b.Prefix && a.Withheld == b.Withheld }
			if inWorktree := worktreeZones(p, repo.Top); !slices.EqualFunc(inWorktree, zones, withholdsAlike) {
				t.Errorf("a worktree has the zones %v, and the checkout %v", inWorktree, zones)
			}
		})
	}
}
