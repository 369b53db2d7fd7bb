//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestConsoleShowsTheWholeCommand(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	p := openConsole(u, phone)

	p.openTask(c.Create(Bash("rm \u202etxt.a\u202c b\u200b\u00a0c\x1b\U000e0041"), "isolation", "shared"))
	p.seeIn(".approval", "Run this command?")
	Want(t, "the command", p.text(".approval .code"), "rm U+202Etxt.aU+202C bU+200B U+00A0cU+001B U+E0041")
	p.review("unseen")

	p.openTask(c.Create(Bash("echo a\u200db\ufe0f ⚠️\U000e0041 \\\r\nrm x"), "isolation", "shared")).see("Run this command?")
	Want(t, "marks, which an emoji cannot hide", p.text(".approval .unseen"), "U+200D\nU+FE0F\nU+E0041\nCR")

	long := "touch first" + strings.Repeat("\n", 200) + strings.Repeat(" ", 40_000) + "touch last"
	p.openTask(c.Create(Bash(long), "isolation", "shared"))
	p.until("document.querySelector('.approval .code')?.textContent === %s", long)
	p.until("person.hasInView('.approval h2') && !person.hasInView('.approval .primary')")
}

func TestConsoleIgnoresATapMeantForTheCardBefore(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	id := c.Create(Bash("touch first") + Bash("touch other"))
	p := openConsole(u, desktop).openTask(id)
	p.seeIn(".approval", "touch first")

	evaluate[bool](p, `window.tappable = new Promise((resolve) => {
		new MutationObserver(() => {
			const allow = person.finds("Allow");
			if (allow) resolve(getComputedStyle(allow).pointerEvents !== "none");
		}).observe(document.querySelector(".approvals"), { childList: true });
	}); true`)
	p.press("Allow")
	Want(t, "the next card takes a tap at once", evaluate[bool](p, "window.tappable"), false)
	p.press("Allow")
	p.seeIn(".status", "Done")
	Want(t, "both ran", u.Exists("first") && u.Exists("other"), true)
}

func TestConsoleIgnoresATapWhileANewCardMovesTheOthers(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	u.Enable()
	p := openConsole(u, phone)

	Want(t, "pointer-events of the cards", evaluate[[]string](p, `(async () => {
		const { Approvals } = await import("/console/js/views/approvals.js");
		const approvals = new Approvals(() => undefined, () => {}, new AbortController().signal);
		const ask = (request_id) => approvals.add({ type: "permission_request", request_id, tool_name: "Bash", input: {}, expires: 0 });
		document.body.append(approvals.element);
		ask("first");
		await Promise.all(approvals.element.firstChild.getAnimations().map(({ finished }) => finished));
		ask("second");
		return [...approvals.element.children].map((card) => getComputedStyle(card).pointerEvents);
	})()`), []string{"none", "none"})
}

func TestConsoleIgnoresATapWhileABannerMovesTheCard(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	p := openConsole(u, phone).openTask(c.Create(Bash("touch made")))
	p.until("document.querySelector('.approval')?.getAnimations().length === 0")

	// Observers are called in the order that they were made, so this one comes after the page's.
	Want(t, "pointer-events of the card", evaluate[string](p, `new Promise((resolve) => requestAnimationFrame(() => {
		document.querySelector(".banner").append("News");
		const card = document.querySelector(".approval");
		new ResizeObserver(() => resolve(getComputedStyle(card).pointerEvents)).observe(card);
	}))`), "none")
}

func TestConsoleKeepsTheFocusOnARowThatChangesSection(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	first, second := c.Create("@@hang"), c.Create(Bash("touch made"))
	p := openConsole(u, desktop)
	p.until(`(window.row = person.finds("@@tool Bash")) && (row.focus(), true)`)

	c.Cancel(first)
	p.until("row.closest('.urgent') && document.activeElement === row")
	c.Answer(c.Asked(second), "allow")
	p.until("!row.closest('.urgent') && document.activeElement === row")
}

func TestConsoleWorksByKeyboard(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	p := openConsole(u, desktop)
	p.see("No tasks yet")
	p.review("empty")
	tabTo := func(selector string) {
		t.Helper()
		for range 30 {
			p.do(chromedp.KeyEvent(kb.Tab))
			if evaluate[bool](p, "document.activeElement.matches(%s)", selector) {
				return
			}
		}
		t.Fatalf("Tab does not reach %s", selector)
	}

	tabTo(".skip")
	p.do(chromedp.KeyEvent(kb.Enter))
	tabTo("[name=prompt]")
	p.do(chromedp.KeyEvent(strings.TrimSpace(Bash("touch made"))), chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	id := p.taskID("")
	p.until("document.activeElement.matches('main h1')")
	p.see("Run this command?")
	p.until("/waiting/i.test(document.getElementById('announcer').textContent)")

	tabTo(".approval .primary")
	c.Create("a task that moves the list meanwhile", "permission_mode", "read_only")
	p.see("moves the list")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.seeIn(".status", "Done")
	Want(t, "the status", c.Peek(id).Status, api.StatusDone)
	Want(t, "the focus stays in the task", evaluate[bool](p, "document.activeElement.matches('main *')"), true)
}
