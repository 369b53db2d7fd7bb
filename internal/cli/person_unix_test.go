//go:build unix

package cli_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A person has started a command at a terminal.
type person struct {
	*Printout
	keyboard io.Writer
	exit     func() int
}

func (r *rig) atTerminal(args ...string) person {
	keyboard, terminal, err := pty.Open()
	sandbox.Must(r.t, err)
	shown := &Printout{T: r.t}
	r.t.Cleanup(func() {
		_, _ = keyboard.Close(), terminal.Close()
		if r.t.Failed() {
			r.t.Logf("the terminal:\n%s", shown)
		}
	})
	go func() { _, _ = io.Copy(shown, keyboard) }()
	return person{shown, keyboard, launch(terminal, terminal, terminal, args)}
}

// answer types a line once a question has been shown so many times.
func (p person) answer(question string, times int, line string) {
	p.T.Helper()
	p.Await(question, times)
	_, err := io.WriteString(p.keyboard, line+"\n")
	sandbox.Must(p.T, err)
}

func TestRunAsksAtATerminal(t *testing.T) {
	r := newRig(t).serve()
	question := Tool("AskUserQuestion", Object{"questions": []Object{{"question": "Which?", "options": []Object{{"label": "Red"}, {"label": "Teal"}}}}})
	p := r.atTerminal("run", r.writes("yes.txt", "a\u200bb")+r.writes("no.txt", "x")+r.writes("phone.txt", "x")+question)

	p.answer("Allow Write?", 1, "yes but")
	WantText(t, p.String(), `a\u200bb`)
	p.answer("Allow Write?", 2, "y")
	p.Await("Allow Write?", 3)
	r.ok("enable", "--hosts", "example.com") // which drops every connection
	p.answer("Allow Write?", 3, "n, wrong name")
	p.Await("Allow Write?", 4)
	id := Decode[api.TaskListResult](t, r.ok("tasks", "--json")).Tasks[0].ID
	r.ok("approve", id, Decode[api.Task](t, r.try("wait", "--json", id).Stdout).Pending[0].RequestID)
	p.answer("A number", 1, "2")

	Want(t, "exit code", p.exit(), 0)
	p.Await("✓ done", 1)
	WantText(t, r.ok("wait", id), "wrong name", "Teal")
	Want(t, "files", []bool{r.Exists("yes.txt"), r.Exists("no.txt"), r.Exists("phone.txt")}, []bool{true, false, true})
}

func TestRunShowsAWriteAsADiffAndTakesAGrantForFiles(t *testing.T) {
	r := newRig(t).serve()
	r.Write("README.md", "one\ntwo\nthree\n")
	p := r.atTerminal("run", r.writes("README.md", "one\n2\x1b[2J\nthree\n")+r.writes("a", "x")+r.writes("b", "x"))
	p.answer("Allow Write?", 1, "f")
	WantText(t, p.String(), "│  one\r\n    │ -two\r\n    │ +2\\u001b[2J\r\n    │  three")
	Want(t, "exit code, and the last file", []any{p.exit(), r.Exists("b")}, []any{0, true})
	p.Await("for the rest of the task: the mode accept_edits", 1)
}

func TestRunOffersNoGrantPastTheOwnersCapAndCanBeLeft(t *testing.T) {
	r := newRig(t).serve("--permission-modes", "approve")
	p := r.atTerminal("run", r.writes("c", "x"))
	p.answer("Allow Write? [y/n/l]", 1, "f")
	p.answer("Allow Write?", 2, "l")
	Want(t, "exit code", p.exit(), 3)
	id := r.ids()[0]
	p.Await("h2c logs -f "+id, 1)
	r.await(id, api.StatusWaiting)
}

func TestAnEditorThatFailsLeavesThePlanAsItWas(t *testing.T) {
	r := newRig(t).serve()
	r.Write("editor", `printf 'Add: '; read words; echo "$words" >> "$1"; test "$words" != abort`)
	t.Setenv("EDITOR", "sh editor")
	p := r.atTerminal("run", Tool("ExitPlanMode", Object{"plan": "first\n"}))
	for i, words := range []string{"second", "abort", "third"} {
		p.answer("Approve the plan?", i+1, "e")
		p.answer("Add: ", i+1, words)
	}
	p.answer("Approve the plan?", 4, "y")
	Want(t, "exit code", p.exit(), 0)
	WantText(t, r.ok("logs", "--json", r.ids()[0]), `"updatedInput":{"plan":"first\nsecond\nthird\n"}`)
}

func TestTaskTextCannotControlTheTerminal(t *testing.T) {
	r := newRig(t)
	r.Git("init", "-q")
	r.serve()
	const hostile = "a\x1b]0;title\a\x1b[2Jb\u009b2J\u202ec\x7f\b"
	id := r.detach(hostile + "\n@@say 1 0 " + hostile + "\n" + r.writes(hostile, hostile+"\r") + "@@say 1 0 " + hostile)
	output := []string{r.try("wait", id).Stdout}
	r.ok("approve", id)
	r.await(id, api.StatusDone)

	for _, args := range [][]string{{"logs", id}, {"wait", id}, {"tasks"}, {"__complete", "wait", ""}, {"wait", hostile}, {"logs", id, "--json"}, {"diff", id, "--json"}} {
		got := r.try(args...)
		output = append(output, got.Stdout, got.Stderr)
	}
	p := r.atTerminal("diff", id)
	Want(t, "exit code", p.exit(), 0)
	p.Await(`\u000d`, 1)
	WantNoText(t, strings.Join(output, "")+p.String(), "\x1b", "\a", "\u009b", "\u202e", "\x7f", "\b")
	Want(t, "JSON still means the same", *Decode[api.Task](t, r.ok("wait", id, "--json")).Result, hostile)
	WantText(t, r.ok("diff", id), "+"+hostile+"\r")
}

func TestOpenPrintsALinkThatWorksOnce(t *testing.T) {
	r := newRig(t).serve()
	r.Write("~/browser", "#!/bin/sh\necho \"$1\" > \"$HOME/opened.tmp\" && mv \"$HOME/opened.tmp\" \"$HOME/opened\"\n")
	sandbox.Must(t, os.Chmod(r.Path("~/browser"), 0o755))
	t.Setenv("BROWSER", r.Path("~/browser"))
	signIn := func(code string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+"/v1/session", strings.NewReader("{}"))
		sandbox.Must(t, err)
		request.SetBasicAuth("", code)
		response, err := http.DefaultClient.Do(request)
		sandbox.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}

	printed := r.ok("open")
	sandbox.Eventually(t, "the browser opens", func() bool { return r.Exists("~/opened") })
	for _, link := range []string{printed, r.Read("~/opened")} {
		WantNoText(t, link, r.key)
		_, code, _ := strings.Cut(strings.TrimSpace(link), r.url+"/#code=")
		Want(t, "the first and the second use", []int{signIn(code), signIn(code)}, []int{http.StatusOK, http.StatusUnauthorized})
	}
}

func TestDoctorNamesEachFix(t *testing.T) {
	r := newRig(t)
	r.Git("init", "-q")
	r.Git("commit", "--allow-empty", "-qm", "start")
	t.Setenv("H2C_PORT", QuietPort())
	WantText(t, r.ok("doctor"), "✓ claude", "✓ port", "✓ git", "fix: h2c install")

	t.Setenv("H2C_CLAUDE", "nowhere")
	WantText(t, r.try("doctor").Stdout, "✗ claude", "npm install")

	r.Write("~/.h2c/config.yaml", "claude: nowhere\nprot: 1")
	got := r.try("doctor")
	Want(t, "exit code", got.Code, 1)
	WantText(t, got.Stdout, "✗ settings", "prot", "✗ file modes", "chmod")
}
