//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A pace is what stopwatch.js measured, in milliseconds.
type pace struct{ Total, Longest, P95 float64 }

// measure times something from its start until an expression holds. `go test -v` prints the figures.
// They have no bound, since a busy machine can hold up any frame.
func (p *tab) measure(what string, start func(), finished string, values ...any) {
	p.t.Helper()
	evaluate[bool](p, "stopwatch.start(() => "+finished+")", values...)
	start()
	p.until("stopwatch.result")
	got := evaluate[pace](p, "stopwatch.result")
	p.t.Logf("%-34s %6.0f ms; between frames: longest %4.0f ms, 95%% within %3.0f ms", what, got.Total, got.Longest, got.P95)
}

func (p *tab) measureScrolling(what string) {
	p.t.Helper()
	p.measure(what+", scrolling", func() {}, "stopwatch.scrolled()")
}

func timedConsole(u *User) *tab {
	p := newBrowser(u.T, desktop)
	p.beforeEachPage("stopwatch.js")
	p.visit(signInLink(u)).see("Sign out")
	return p
}

const sawTheEnd = "stopwatch.endsWith('transcript', 'The end')"

func TestConsoleScaleOfATask(t *testing.T) {
	const section = "## Part %d\n\nSome **bold** words, a [link](https://example.com/) and `code`, in a sentence of about the usual length.\n\n" +
		"- one point\n- and another\n\n```go\nfunc main() {\n\tfmt.Println(\"hello\")\n}\n```\n\n"
	var work []api.Event
	for i := range 5000 {
		id, command := fmt.Sprint("call", i), fmt.Sprintf("go test ./part%d", i)
		work = append(work, chunks("Now I will run the **next** test, as before.", 6)...)
		work = append(work,
			api.Event{ToolUse: &api.ToolUse{ToolUseID: id, ToolName: "Bash", Summary: command, Input: json.RawMessage(Body("command", command))}},
			api.Event{ToolResult: &api.ToolResult{ToolUseID: id, Output: "ok"}})
	}
	Want(t, "events", len(work), 50_000)
	cases := []past{
		{prompt: "50,000 events", events: append(work, chunks("The end", 7)...)},
		{prompt: "5 MB of Markdown", events: chunks(numbered(25_000, section)+"The end", 1000)},
		{prompt: "5 MB on one line", events: chunks(strings.Repeat("word ", 1_000_000)+"The end", 1000)},
	}
	u := NewStandInUser(t)
	ids := remember(u, cases...)
	c := u.Enable()

	p := timedConsole(u)
	for i, id := range ids {
		p.press("New task")
		p.see("Start task")
		p.measure(cases[i].prompt, func() { p.openTask(id) }, sawTheEnd)
		p.until("stopwatch.atEnd()")
		p.measureScrolling(cases[i].prompt)
	}

	live := c.Create(Bash("touch go") + "@@say 50000 0 word,\n@@say 1 0 The end")
	p.openTask(live).see("Run this command?")
	p.measure("50,000 events as they happen", func() { c.Answer(c.Asked(live), "allow") }, sawTheEnd)
}

func TestConsoleScaleOfAConversation(t *testing.T) {
	var turns []past
	for i := range 200 {
		session := api.Event{Session: &api.Session{SessionID: "long"}}
		turns = append(turns, past{prompt: fmt.Sprint("question ", i), events: append([]api.Event{session}, chunks(fmt.Sprintf("answer %d.", i), 4)...)})
	}
	u := NewStandInUser(t)
	ids := remember(u, turns...)
	u.Enable()

	p := timedConsole(u)
	const shown = "document.querySelector('main').textContent.includes(%s)"
	p.measure("200 turns, the linked one", func() { p.openTask(ids[100]) }, shown, "answer 100.")
	p.measure("200 turns, the rest", func() {}, shown, "answer 0.")
	Want(t, "turns", p.count(".turn .prose"), 200)
	p.until("person.hasInView('.turn:nth-child(101)')")
}

func TestConsoleScaleOfADiff(t *testing.T) {
	u := NewStandInUser(t)
	u.Write("big.go", numbered(10_000, "\tlimits[%d] = defaultLimit // as it was before the change\n"))
	c := u.Repository().Enable()
	id := c.Create(Bash("sed 's/before/after/' big.go > new; mv new big.go"), "permission_mode", "bypass")
	c.Done(id)

	p := timedConsole(u).openTask(id)
	p.see("+10,000")
	p.measure("a diff of 20,000 lines", func() { p.openTask(id + "/changes") }, "stopwatch.endsWith('diff', %s)", "[10000] = defaultLimit // as it was after the change")
	Want(t, "lines", p.count(".line"), 20_000)
	p.measureScrolling("a diff of 20,000 lines")

	id = c.Create(u.Writes("new.go", numbered(20_000, "\tlimits[%d] = defaultLimit\n")))
	c.Asked(id)
	p.measure("an approval of 20,000 lines", func() { p.openTask(id) }, "document.querySelector('.approval .line')")
	Want(t, "lines", p.count(".approval .line"), 20_000)
}

func TestConsoleScaleOfTheList(t *testing.T) {
	u := NewStandInUser(t)
	remember(u, past{prompt: "the oldest", failure: api.FailureTimeout}, past{prompt: "chore"})
	db, err := sqlite3.Open(u.Database())
	sandbox.Must(t, err)
	sandbox.Must(t, db.Exec(`
		WITH RECURSIVE copies(n) AS (SELECT 3 UNION ALL SELECT n + 1 FROM copies WHERE n < 100000)
		INSERT INTO tasks (id, status, fingerprint, options, record)
		SELECT 'task_' || n, status, '', options, json_set(record, '$.id', 'task_' || n, '$.title', 'chore ' || n)
		FROM copies, (SELECT * FROM tasks WHERE status = 'done')`))
	sandbox.Must(t, db.Close())
	c := u.Enable()

	p := timedConsole(u)
	p.see("All · 100,000", "chore 100000")
	const listed = "document.querySelector('.task-list').textContent.includes(%s)"
	p.measure("100,000 tasks, next page", func() { evaluate[bool](p, "!person.finds('Older').click()") }, listed, "chore 99950")
	p.measure("100,000 tasks, filter", func() { p.choose("[aria-label=Status]", "failed") }, listed, "the oldest")
	p.choose("[aria-label=Status]", "")
	p.measure("100,000 tasks, a new one", func() { c.Create("the newest") }, listed, "the newest")
	Want(t, "rows", p.count(".row"), 50)
}
