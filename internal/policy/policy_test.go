package policy

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/sandbox"
)

// linkedProject has a link that leads out, one that dangles, and one that stays in.
func linkedProject(t testing.TB) *sandbox.Sandbox {
	s := sandbox.New(t)
	s.Write("src/deep/file", "")
	s.Write("~/folder/secret", "")
	for link, target := range map[string]string{"out": s.Path("~/folder"), "-n": s.Path("~/folder"), "dangling": s.Path("~/new"), "in": "src/deep"} {
		sandbox.Must(t, os.Symlink(target, s.Path(link)))
	}
	return s
}

func rule(s *sandbox.Sandbox, mode api.Mode, tool string, input map[string]any) Ruling {
	text, _ := json.Marshal(input)
	ask := claude.Ask{Stage: claude.BeforeTool, Mode: "default", Dir: s.Project, Call: claude.Call{Tool: tool, Input: text}}
	return Policy{Mode: mode, Root: s.Project, OpenHistory: true}.Rule(ask)
}

func TestOnlyPathsThatReallyLeadInsideCount(t *testing.T) {
	s := linkedProject(t)
	for path, inside := range map[string]bool{
		"new.txt": true, "a/b/new.txt": true, s.Path("src/deep/file"): true, "in/file": true, "src/../new": true, "..name": true,
		"../x": false, "/etc/passwd": false, s.Project + "-sibling/x": false, "~/x": false, " ~/x": false, " /etc/passwd": false,
		"out/secret": false, "out/new/file": false, "dangling": false, "out/../x": false, "in/../../x": false, "missing/../../x": false,
	} {
		input := map[string]any{"file_path": path, "File_Path": "new.txt"}
		if allowed := rule(s, api.ModeAcceptEdits, "Write", input).Verdict.Action == claude.Allow; allowed != inside {
			t.Errorf("accept_edits allows a Write of %q: %v", path, allowed)
		}
		if allowed := rule(s, api.ModeReadOnly, "Read", input).Verdict.Action == claude.Allow; allowed != inside {
			t.Errorf("read_only allows a Read of %q: %v", path, allowed)
		}
	}
}

func TestReadOnlyDeniesWhatItDoesNotKnow(t *testing.T) {
	s := linkedProject(t)
	for _, call := range []struct {
		tool  string
		input map[string]any
	}{
		{"WebSearch", nil}, {"mcp__server__read", nil}, {"Skill", nil}, {"Agent", map[string]any{"isolation": "worktree"}},
		{"Glob", map[string]any{"pattern": "/etc/*"}}, {"Glob", map[string]any{"pattern": "*/../../*"}},
		{"Glob", map[string]any{"pattern": "out/*"}}, {"Glob", map[string]any{"pattern": "~/*"}},
		{"Grep", map[string]any{"pattern": "x", "path": "out"}},
	} {
		if got := rule(s, api.ModeReadOnly, call.tool, call.input); got.Verdict.Action != claude.Deny {
			t.Errorf("%s %v: %+v", call.tool, call.input, got)
		}
	}
}

var readingCommands = []string{
	"ls", "ls -la src", "pwd; ls", "cat src/deep/file | wc -l", `grep -nE 'a|b$' src/deep/file`, `ls | grep "two words"`,
	"find . -name '*.go' -type f", "git log --oneline -5 && git status --short", "git diff HEAD~2 HEAD^ -- src", "head -20 名前.txt",
}

var otherCommands = []string{
	"", "touch x", "ls > x", "ls >> x", "cat < /etc/passwd", "ls & touch x", "ls\ntouch x", "ls; touch x", "ls | sh", "ls |", "ls $(touch x)",
	"ls `touch x`", `ls "$(touch x)"`, "ls $HOME", "ls ~", "ls *", "ls {/,.}", "cat /etc/passwd", "cat ../x", "cat out/secret", `cat "/etc"/passwd`,
	`cat \/etc/passwd`, "cat 'unclosed", "cat -- -n", "X=1 ls", "/bin/ls", "cd /", "find . -delete", `find . -exec rm x ';'`, "find -L .", "find . -fprint x",
	"grep -r x .", "grep -R x .", "grep -f/etc/passwd x", "grep --file=/etc/passwd x", "tail -f x", "wc --files0-from=x", "git branch x", "git -c a=b log", "git",
	"git log --output=x", "git diff --ext-diff", "git diff --no-index a b", "git diff /etc/passwd x", "git fetch", "'git log' x", "ls =sh",
}

func TestReadOnlyShellCommands(t *testing.T) {
	s := linkedProject(t)
	for _, command := range slices.Concat(readingCommands, otherCommands) {
		passes := rule(s, api.ModeReadOnly, "Bash", map[string]any{"command": command}).Verdict.Action != claude.Deny
		if passes != slices.Contains(readingCommands, command) {
			t.Errorf("%q passes: %v", command, passes)
		}
	}
}

// Outside quotes, nothing that passes has a character with which the shell expands or redirects.
func FuzzReadOnlyShellCommands(f *testing.F) {
	for _, command := range slices.Concat(readingCommands, otherCommands) {
		f.Add(command)
	}
	s := linkedProject(f)
	f.Fuzz(func(t *testing.T, command string) {
		if !(Policy{Root: s.Project}).onlyReads(s.Project, command) {
			return
		}
		special, quote := map[rune]string{0: "$`\\<>(){}[]*?!#\n", '"': "$`\\", '\'': ""}, rune(0)
		for _, r := range strings.TrimSpace(command) {
			switch {
			case strings.ContainsRune(special[quote], r):
				t.Fatalf("%q passes with %q", command, r)
			case r == quote:
				quote = 0
			case quote == 0 && (r == '"' || r == '\''):
				quote = r
			}
		}
		if quote != 0 {
			t.Fatalf("%q passes with an open quote", command)
		}
	})
}

func TestRulesMoveWithTheWorker(t *testing.T) {
	m := move{project: "/home/u/app", root: "/trees/1", home: "/home/u", base: "/home/u/app"}
	got := m.rules([]string{"WebFetch", "Bash(cat ./x)", "Read(.env)", "Edit(/docs/)", "Read(~/app/keys/**)", "Read(//home/u/apple)", "Read(../sibling)", "Read(!.env.example)"})
	wanted := []string{
		"WebFetch", "Bash(cat ./x)",
		"Read(//home/u/app/**/.env)", "Read(//trees/1/**/.env)",
		"Edit(//home/u/app/docs/)", "Edit(//trees/1/docs/)",
		"Read(//home/u/app/keys/**)", "Read(//trees/1/keys/**)",
		"Read(//home/u/apple)", "Read(//home/u/sibling)",
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Error(diff)
	}
}
