//go:build e2e

package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// visitor is somebody on another machine, who has a key to an inbox or a hub.
func visitor(c *Caller) *User {
	u := NewBareUser(c.T)
	u.Env["H2C_KEY"] = c.Key
	return u
}

func TestAPlanEditsAndRepeatedTestsAtATerminal(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		u.Repository()
		c := enable()
		v := visitor(c)
		v.Write("~/my editor", `printf 'Add: '; read words; echo "$words" >> "$1"`)
		v.Env["EDITOR"] = `sh "$HOME/my editor"`
		propose, test := Tool("ExitPlanMode", Object{}), Bash("make --version")
		edit := func(old, replacement string) string {
			return Tool("Edit", Object{"file_path": u.Path("README.md"), "old_string": old, "new_string": replacement})
		}
		cmd := v.H2CCommand("run", "--url", c.URL, "--plan", "--check", "grep -q 3 README.md",
			u.Reads("README.md")+propose+propose+edit("two", "2")+test+edit("three", "3")+test)
		keyboard, shown := v.OnTerminal(cmd)
		answer := func(question string, nth int, keys string) {
			t.Helper()
			shown.Await(question, nth)
			keyboard.Press(keys + "\n")
		}

		answer("Approve the plan?", 1, "n SAY-WHICH")
		answer("Approve the plan?", 2, "e")
		answer("Add: ", 1, "MY-STEP")
		answer("Approve the plan?", 3, "y")
		answer("Allow Edit?", 1, "f")
		answer("Allow Bash?", 1, "a")
		Want(t, "exit code and file", []any{ExitCode(cmd), u.Read("README.md")}, []any{0, "one\n2\n3\n"})
		shown.Await("✓ done · check passed", 1)
		WantText(t, shown.String(), "│  one\r\n    │ -two\r\n    │ +2\r\n", "[a]lways allow it, and for the rest of the task Bash(make ")
		WantText(t, u.LastSent(), "SAY-WHICH", "MY-STEP")
	})
}

func TestAScriptRunsCommandsSteersAndGetsJSON(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		u.Write(".claude/commands/fix-issue.md", "---\ndescription: Fix an issue\nargument-hint: NUMBER\n---\nFix [$ARGUMENTS].")
		u.Repository()
		c := enable()
		v := visitor(c)
		v.Env["H2C_URL"] = c.URL

		WantText(t, v.H2C("commands"), "/fix-issue NUMBER", "Fix an issue")
		v.H2C("run", "/fix-issue 12")
		WantText(t, u.LastSent(), "Fix [12].")
		v.H2C("run", "/fix-issue")
		v.Refused("`h2c commands` lists them, and --text", "run", "/fix-isue 12")
		for _, script := range []string{`h2c run --text /fix-issue 13`, `echo /fix-issue 13 | h2c run`, `h2c run "/tmp is full"`, `h2c run /no/such is missing`} {
			v.Run("sh", "-c", script)
			WantNoText(t, u.LastSent(), "Fix [")
		}

		v.Write("schema.json", "\uFEFF"+`{"type": "object", "properties": {"n": {"type": "integer"}}}`)
		prompt := "@@say 1 0 Counting.\n" + Tool("StructuredOutput", Object{"n": 1})
		Want(t, "run's stdout", v.H2C("run", "--output-schema", "schema.json", prompt), `{"n":1}`+"\n")
		Want(t, "wait's stdout", v.H2C("wait", c.List("").Tasks[0].ID), `{"n":1}`+"\n")
		WantText(t, v.H2C("run", "--json", "--output-schema", `{"type": "object"}`, prompt), `"output":{"n":1}`)

		id := detached(v, "@@hang")
		session := c.Speaking(id).SessionID
		v.Write("notes.txt", "x")
		v.Run("sh", "-c", `echo @@seen notes.txt | h2c say "$0" --interrupt --attach notes.txt Look`, id)
		Want(t, "answer", v.H2C("wait", id), "seen=notes.txt\n")
		WantText(t, v.Try("logs", id).Stderr, "interrupts: Look", "took the message")
		v.Refused("h2c run --session "+session, "say", id, "late")
		v.Refused("run `h2c attach "+id+"` there", "attach", id)
		WantText(t, u.H2C("attach", id, "--", "--print", "@@seen notes.txt"), "seen=notes.txt")

		got := v.Try("run", "--branch", "fix", "--check", "echo WHY; false", "--check-retries", "0", "--allow", "Bash(touch made)", Bash("touch made"))
		Want(t, "exit code", got.Code, 2)
		WantText(t, got.Stderr, "│ WHY", "✗ check_failed", "next: `h2c diff --whole task_")
	})
}

func TestApproveAddsRulesAndTakesAnEditedPlan(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	id := detached(u, "--plan", Tool("ExitPlanMode", Object{})+Bash("make --version")+Bash("make --version")+
		Bash("touch a")+Bash("mkdir b")+Bash("make --help")+u.Writes("c", "x"))
	awaitRequest := func(words string) {
		t.Helper()
		WantText(t, u.Try("wait", id).Stdout, words)
	}
	awaitRequest("ExitPlanMode")
	u.Run("sh", "-c", `echo MY-PLAN | h2c approve "$0" --plan -`, id)
	awaitRequest("--always would add Bash(make ")
	WantText(t, u.H2C("approve", id, "--always"), "Bash(make ")

	sandbox.Eventually(t, "it asks again", func() bool { return c.List("").Tasks[0].Status == api.StatusWaiting })
	u.Refused("have not seen", "approve", id, "--always")
	awaitRequest("touch a")
	u.H2C("approve", id, "--always", "Bash(mkdir *)", "--always=Bash(make --help)", "--mode", "accept_edits")
	Want(t, "answers", len(c.Done(id).Approved), 3)
	WantText(t, u.LastSent(), "MY-PLAN")
}

func TestAFollowUpWaitsForTheTerminalAndSeesItsTurns(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	u.Write(".claude/settings.local.json", `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo ran >> ~/hook"}]}]}}`)
	u.Write("~/.claude.json", Encode(Object{ // as for somebody who uses Claude Code in the project
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  Object{"approved": []string{u.Env["ANTHROPIC_API_KEY"]}},
		"projects":               Object{u.Project: Object{"hasTrustDialogAccepted": true}},
	}))
	u.Env["TERM"] = "xterm"
	c := u.Enable()
	task := c.Done(c.Create("@@say 1 0 FIRST-ANSWER", "isolation", "worktree"))

	cmd := u.H2CCommand("attach", task.ID)
	keyboard, shown := u.OnTerminal(cmd)
	shown.Await("FIRST-ANSWER", 2)
	followUp := c.Create("@@seen TYPED-WORDS", "sessionId", task.SessionID)
	awaitHeldByAttach(c, followUp)
	enter := func(text string) {
		keyboard.Press(text)
		shown.Await(text, 1)
		keyboard.Press("\r")
	}
	enter("TYPED-WORDS")
	sandbox.Eventually(t, "the model gets the turn", func() bool { return strings.Contains(u.LastSent(), "TYPED-WORDS") })
	Want(t, "runs of the project's untracked hook", u.Read("~/hook"), "ran\nran\n")
	Want(t, "the follow-up meanwhile", c.Peek(followUp).Status, api.StatusQueued)
	enter("/exit")

	Want(t, "exit code and answer", []any{ExitCode(cmd), *c.Done(followUp).Result}, []any{0, "seen=TYPED-WORDS"})
}

func TestTheOwnersRulesCoverAnAttachedWorktree(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	var deny []string
	for name, rule := range map[string]string{"a": "./a", "b": "/b", "c": "/" + u.Path("c")} {
		u.Write(name, "SECRET")
		deny = append(deny, "Read("+rule+")")
	}
	u.Repository()
	u.Write(".claude/settings.local.json", Encode(Object{"permissions": Object{"deny": deny}}))
	c := u.Enable()
	task := c.Done(c.Create("hello", "isolation", "worktree"))
	u.H2C("disable")

	read := func(name string) string { return u.Reads(task.Worktree.Path + "/" + name) }
	WantText(t, u.H2C("attach", task.ID, "--", "--print", read("a")+read("b")+read("c")+read("README.md")), "three")
	WantNoText(t, u.Sent(), "SECRET")
}

func TestClaudeCodeConnectsToTwoInboxesAndItsTasksToNeither(t *testing.T) {
	t.Parallel()
	caller, first, second := NewUser(t), NewStandInUser(t), NewStandInUser(t)
	for _, callee := range []*User{first, second} {
		caller.Env["H2C_KEY"] = callee.Enable().Key
		caller.Run("sh", "-ec", callee.H2C("connect", "claude"))
	}
	WantText(t, caller.RunCommand(caller.Command("sh", "-ec", first.H2C("connect", "claude"))).Stderr, "already exists")
	delete(caller.Env, "H2C_KEY")
	Want(t, "connected inboxes", strings.Count(caller.Run("claude", "mcp", "list"), "Connected"), 2)

	c := caller.Enable()
	Want(t, "seen", *c.Done(c.Create("@@seen h2c-inbox task_create Bash")).Result, "seen=Bash")
}
