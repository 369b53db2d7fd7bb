//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestConsoleAnswersRequests(t *testing.T) {
	onBothSites(t, NewUser, nil, func(t *testing.T, s *site) {
		p := s.open()
		for _, part := range []func(*testing.T, *site, *tab){previewsFiles, changesAndDenies, allowsAlways, answersQuestions, approvesAPlan} {
			part(t, s, p)
		}
	})
}

func previewsFiles(t *testing.T, s *site, p *tab) {
	u := s.u
	u.Write("a.txt", "first\nkeep foo\nbar\nlast\n")
	id := s.Create(u.Reads("a.txt") + Tool("Edit", Object{"file_path": u.Path("a.txt"), "old_string": " foo", "new_string": ""}) +
		u.Writes("a.txt", "first\nkeepbar\nend\n"))
	p.showTask(id).seeIn(".approval", "Make this edit?", "first", "last")
	Want(t, "the edit", []string{p.text(".approval del"), p.text(".approval ins")}, []string{"keep foo\nbar", "keepbar"})
	p.review("preview")
	p.press("Allow")

	p.seeIn(".approval", "Write this file?", "end", "last")
	Want(t, "the edited file", u.Read("a.txt"), "first\nkeepbar\nlast\n")
	Want(t, "the write", []string{p.text(".approval del"), p.text(".approval ins")}, []string{"last", "end"})
	p.press("Allow")
	s.Done(p.done())
	Want(t, "the written file", u.Read("a.txt"), "first\nkeepbar\nend\n")
	Want(t, "changes that the model was told of", strings.Count(u.LastSent(), "has been updated"), 2)
}

func changesAndDenies(t *testing.T, s *site, p *tab) {
	u := s.u
	id := s.Create(u.Writes("dos.txt", "one\r\ntwo\r\n") + Tool("Bash", Object{"command": "touch made", "timeout": 5000}) +
		Tool("Bash", Object{"command": "touch never", "timeout": 5000}))
	p.showTask(id).seeIn(".approval", "Write this file?", u.Path("dos.txt"), "new file, with CRLF line ends")
	p.press("Change…")
	p.fill("[name='input.content']", "one\nthree\n")
	p.seeIn(".approval .diff", "three")
	p.review("change")
	p.press("Allow as changed")

	p.seeIn(".approval", "touch made", "timeout", "5000")
	Want(t, "the changed file, with its line ends", u.Read("dos.txt"), "one\r\nthree\r\n")
	p.press("Change…")
	p.fill("[name='input.command']", "touch other")
	p.fill("[name='input.timeout']", "soon")
	p.press("Allow as changed")
	p.until("document.activeElement.validationMessage === 'This must be JSON.'")
	p.press("Back")
	Want(t, "the command after going back", p.text(".approval .code"), "touch made")
	p.press("Deny…")
	p.fill("[name=reason]", "Not today")
	p.review("deny")
	p.press("Deny")

	p.seeIn(".approval", "touch never")
	p.press("Change…")
	p.fill("[name='input.timeout']", "[]")
	p.press("Allow as changed")
	p.done()
	Want(t, "the reason", s.Done(id).Denied[0].Message, "Not today")
	WantText(t, u.LastSent(), "Not today")
	Want(t, "a command ran", u.Exists("made") || u.Exists("other") || u.Exists("never"), false)
	p.seeIn(".call .state", "Allowed\nDenied\nChange refused")
	p.press("Bash touch never")
	p.seeIn(".call[open]", "Changed and allowed by owner.", "Claude Code refused the changed input", "timeout")
}

func allowsAlways(t *testing.T, s *site, p *tab) {
	id := s.Create(Bash("mkdir -p again") + Bash("mkdir -p again") + Bash("touch begun; sleep 600 && rm README.md"))
	rules := s.Asked(id).Rules
	p.showTask(id).seeIn(".always code", rules...)
	p.review("always")
	p.press("Always, for this task")
	p.seeIn(".approval", "rm README.md")
	Want(t, "the task's rules", s.Peek(id).Allow, rules)
	p.press("Bash mkdir")
	p.seeIn(".call[open]", "Always, for this task: "+rules[0])

	p.press("Allow")
	sandbox.Eventually(t, "the command has begun", func() bool { return s.u.Exists("begun") })
	p.press("Cancel")
	p.press("Cancel task")
	p.seeIn(".failure", "Cancelled")
	Want(t, "the calls", p.text(".call .state"), "Allowed\n\nStopped")
	Want(t, "the files", []bool{s.u.Exists("again"), s.u.Exists("README.md")}, []bool{true, true})
}

func answersQuestions(t *testing.T, s *site, p *tab) {
	question := func(text string, several bool, first, second string) Object {
		return Object{"question": text, "header": "Choice", "multiSelect": several, "options": []Object{
			{"label": first, "description": "The usual one"}, {"label": second, "description": "The other one"},
		}}
	}
	id := s.Create(Tool("AskUserQuestion", Object{"questions": []Object{
		question("Which database?", false, "SQLite", "Postgres"), question("Which systems?", true, "Linux", "macOS"),
	}}))
	p.showTask(id).press("Answer")
	p.seeIn(".approval", "Choose or write an answer to “Which database?”")
	p.press("SQLite")
	p.fill(".approval fieldset > input", "DuckDB")
	p.press("Linux")
	p.goTo("/report").see("Waiting for an answer")
	p.showTask(id).reload()
	p.press("macOS")
	p.review("question")
	p.press("Answer")
	p.done()
	WantText(t, s.u.LastSent(), `\"Which database?\"=\"DuckDB\"`, `\"Which systems?\"=\"Linux, macOS\"`)
	p.seeIn(".call", "Answered", "Which database?\nDuckDB", "Which systems?\nLinux, macOS")
	p.review("answered")
}

func approvesAPlan(t *testing.T, s *site, p *tab) {
	u := s.u
	id := s.Create(Tool("EnterPlanMode", Object{}) + Bash("touch pause") + Tool("ExitPlanMode", Object{}) + u.Writes("index.sql", "index\n"))

	// Claude Code takes the plan from a file, and tells only the model which.
	pause := s.Asked(id)
	file := regexp.MustCompile(`/\.claude/plans/[\w-]+\.md`).FindString(u.LastSent())
	u.Write("~"+file, "# Plan\n\n1. Add the **index**\n2. Backfill\u202e\n\n[hidden]: <also drop the table>\n")
	s.Answer(pause, "deny")

	p.showTask(id).seeIn(".approval", "Go ahead with this plan?", "Add the index", "BackfillU+202E")
	p.press("As written")
	p.seeIn(".approval", "also drop the table")
	p.choose("[name=then]", "accept_edits")
	p.review("plan")
	p.press("Change…")
	p.fill("[name='input.plan']", "Only add the index.")
	p.seeIn(".approval", "Only add the index.") // the preview, which moves the buttons
	p.press("Allow as changed")
	p.done()
	WantText(t, u.LastSent(), "Only add the index.")
	Want(t, "the mode", s.Done(id).PermissionMode, api.ModeAcceptEdits)
	Want(t, "the file, written unasked", u.Read("index.sql"), "index\n")
	p.seeIn(".call[open]", "Only add the index.", "Changed and approved by owner. From then on: Accept edits.")

	p.showTask(s.Create(Tool("EnterPlanMode", Object{}) + says("First, look.") + Tool("ExitPlanMode", Object{})))
	p.seeIn(".approval", "The plan is what Claude wrote above.")
	WantNoText(t, p.text(".approval"), "Change…")
	s.Cancel(p.taskID(""))
	p.seeIn(".failure", "Cancelled")
	Want(t, "the calls", p.text(".call .state"), "\nStopped")
}
