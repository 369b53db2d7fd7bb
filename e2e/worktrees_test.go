package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestWorkThatWasAppliedAndUndoneIsKeptAndAppliedAgain(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	u.Git("branch", "h2c") // which rules out h2c/ID
	task := u.Enable().Shell("echo work >new.txt", "isolation", "worktree")
	Want(t, "its branch", task.Branch, "h2c-"+task.ID)
	u.H2C("apply", task.ID)
	WantText(t, u.H2C("apply", task.ID), "already has this work")

	u.Git("clean", "-fd")
	u.Refused("new.txt", "prune", "--older-than", "0")
	u.H2C("disable")
	u.Enable("--retention", "1ms")
	sandbox.Eventually(t, "retention has kept it", func() bool {
		logs, _ := filepath.Glob(u.Path("~/.h2c/projects/*/inbox.log"))
		return strings.Contains(u.Read(logs[0]), "kept=1")
	})
	WantText(t, u.H2C("apply", task.ID), "Changed in the checkout", "new.txt")

	u.Write("new.txt", "mine\n")
	WantText(t, u.H2C("apply", task.ID), "Nothing was changed", "written over them:\n  new.txt", "worktrees")
	u.Refused("new.txt", "prune", "--older-than", "0")
	u.Write("new.txt", "work\nmine\n")
	WantText(t, u.H2C("prune", "--older-than", "0"), "1 worktree")
	Want(t, "branches", u.Git("branch", "--format=%(refname:short)"), "h2c\nmain")
}

func TestARepositoryThatGitRefusesOrThatIsGone(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	c.Shell("touch new", "isolation", "worktree")
	cause := "bad config"
	if os.Geteuid() == 0 {
		cause = "safe.directory"
		u.Run("chown", "-R", "65534", ".")
	}
	u.Write(".git/config", "[")
	task := c.Shell("touch new")
	WantText(t, u.Try("logs", task.ID).Stderr, "not being recorded", cause)
	c.Refused("/v1/task/create", Body("prompt", "x", "isolation", "worktree"), 400, "invalid_request", cause)
	doctor := u.Try("doctor").Stdout
	WantText(t, doctor, cause)
	WantNoText(t, doctor, "git init")

	sandbox.Must(t, os.RemoveAll(u.Path(".git")))
	u.Refused("no git repository", "prune", "--older-than", "0")
	WantText(t, u.H2C("prune", "--older-than", "0", "--force"), "1 worktree")
	left, _ := filepath.Glob(u.Path("~/.local/share/h2c/worktrees/*/*"))
	Want(t, "what is left", left, nil)
}

func TestWhichRepositoryIsComparedForACwdInAnother(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	u.Git("init", "-q", "lib")
	u.Git("init", "-q", "ignored")
	u.Write(".git/info/exclude", "ignored\n")
	c := u.Enable()
	both := "touch " + u.Path("outside") + " " + u.Path("lib/inside")
	Want(t, "changes with a cwd in a nested one", ChangedPaths(c.Shell(both, "cwd", "lib")), []string{"lib/inside", "outside"})
	Want(t, "changes in an ignored one", ChangedPaths(c.Shell("touch "+u.Path("ignored/new"), "cwd", "ignored")), []string{"new"})
}

func TestTheStateOfClaudeCodeAndH2CIsInNoPatch(t *testing.T) {
	t.Parallel()
	const scribble = `d=${CLAUDE_CONFIG_DIR:-~/.claude}; mkdir -p "$d/projects" "$d/skills"
		echo PRIVATE | tee -a "$d/projects/x.jsonl" "$d/history.jsonl" "$d/skills/x.md" "$d/tracked" ~/.claude.json.backup.1 ~/.bash_history`
	for name, c := range map[string]struct {
		top, project, claude, setup string
		changed                     []string
	}{
		"a folder in a repository at home": {"~/", "~/notes", "~/.claude", "", []string{".claude/skills/x.md", ".claude/tracked", "notes/new"}},
		"home itself":                      {"~/", "~/", "~/.claude", "", []string{".bash_history", ".claude/skills/x.md", ".claude/tracked", "new"}},
		"a link into the project":          {"~/dots", "~/dots", "~/dots/claude", "ln -s dots/claude ~/.claude", []string{"claude/skills/x.md", "claude/tracked", "new"}},
		"CLAUDE_CONFIG_DIR":                {"~/app", "~/app", "~/app/state", "", []string{"new", "state/skills/x.md", "state/tracked"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := NewUser(t)
			if name == "CLAUDE_CONFIG_DIR" {
				u.Env[name] = u.Path(c.claude)
			}
			u.Write(c.claude+"/tracked", "PRIVATE\n")
			u.Write(u.Path(c.project)+"/kept", "")
			u.Run("sh", "-c", c.setup)
			u.Project = u.Path(c.top)
			u.Repository().Project = u.Path(c.project)

			inbox := u.Enable()
			inWorktree := inbox.Shell(`echo PRIVATE >>"$(git ls-files ':/*tracked')"; echo work >new`, "isolation", "worktree")
			task := inbox.Shell("echo work >new; " + scribble + " >/dev/null")
			Want(t, "changes", ChangedPaths(task), c.changed)
			for _, patch := range []string{inbox.Patch(task.ID), inbox.Patch(inWorktree.ID)} {
				WantText(t, patch, "+work")
				WantNoText(t, patch, "claude", "h2c", "state/")
			}
		})
	}
}
