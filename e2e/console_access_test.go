//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestConsoleKeepsToAKeysScopesAndEndsWithIt(t *testing.T) {
	onBothSites(t, NewStandInUser, nil, func(t *testing.T, s *site) {
		key := Decode[struct{ Key string }](t, s.run("key", "add", "tablet", "--scopes", "read,submit", "--json")).Key
		s.run("key", "add", "wall", "--scopes", "read")
		id := s.Create(s.u.Writes("README.md", "new words"))
		p := newBrowser(t, s.screen).visit(s.URL)

		for _, wrong := range []string{"h2c_wrong", "“" + key + "”"} {
			p.fill("[name=key]", wrong)
			p.press("Sign in")
			p.see("That key is not known here.")
		}
		p.fill("[name=key]", " "+key+" ")
		p.press("Sign in")
		p.see("tablet may read, submit")
		p.goTo("/new").see("Read only")
		WantNoText(t, p.text("main"), "Accept edits", "Allow everything")
		WantNoText(t, evaluate[string](p, "JSON.stringify(localStorage)"), key)
		p.openTask(id).seeIn(".approval", "new words", "Your key may not approve")
		WantNoText(t, p.text(".approval .diff"), "three") // which is in the file
		p.review("unentitled")
		Want(t, "ways to answer", p.count(".approval button"), 0)

		s.run("key", "revoke", "tablet")
		p.see("You were signed out")
		WantNoText(t, p.text("body"), "new words")

		p.visit(s.link("--key", "wall")).see("wall may read")
		p.goTo("/new").see("Your key may not create tasks")
		p.openTask(id).see("Your key may not approve")
		Want(t, "controls", p.text("main button, main textarea"), "")
		Want(t, "the file", s.u.Read("README.md"), "one\ntwo\nthree\n")
	})
}

// neighbour is another site on the same host. It counts the requests that reach it for anything but its page.
func neighbour(t *testing.T, page string) (address string, strays *atomic.Int64) {
	strays = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" || r.Header.Get("Cookie") != "" || r.Header.Get("Authorization") != "" {
			strays.Add(1)
		}
		fmt.Fprint(w, `<!doctype html><link rel="icon" href="data:,">`, page)
	}))
	t.Cleanup(server.Close)
	return server.URL, strays
}

func TestConsoleLendsNothingToAnotherPort(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	p := openConsole(u, desktop)
	address, strays := neighbour(t, `<iframe src="`+c.URL+`"></iframe>`)

	p.provoke("frame-ancestors", func() { p.visit(address) })
	Want(t, "what it can read", evaluate[string](p, "JSON.stringify(localStorage) + document.cookie"), "{}")
	Want(t, "requests with credentials", strays.Load(), 0)
}

func TestConsoleShowsHostileTextAsText(t *testing.T) {
	t.Parallel()
	address, strays := neighbour(t, "")
	hostile := `<img src="` + address + `/i" onerror="window.ran=1"><script>window.ran=1</script>`
	const fileName = `<img src=x onerror=ran=1> "é".txt`
	markdown := strings.Join([]string{
		hostile, "`" + hostile + "`", "```html\n" + hostile + "\n```", "| a |\n|---|\n| " + hostile + " |",
		"![secret](" + address + "/leak)", "[good](https://example.com/)", "[script](javascript:window.ran=1)",
		"[entity](&#106;avascript:window.ran=1)", "[data](data:image/png;base64,AAAA)", "[relative](/v1/tasks)",
		"[local](file:///etc/hostname)", "<vscode://open>", "[hash](#code=x)",
	}, "\n\n")

	u := NewStandInUser(t).Repository()
	answered := remember(u, past{prompt: hostile, events: chunks(markdown, 7)})[0]
	c := u.Enable()
	p := openConsole(u, phone)
	staysText := func(where string) {
		t.Helper()
		p.seeIn(where, hostile)
		Want(t, "elements from text in "+where, p.count("main :is(img, script, iframe), .task-list img"), 0)
	}

	staysText(".task-list")
	p.openTask(answered).seeIn(".prose", "[image: secret]", "hash")
	for _, where := range []string{"h1", ".prompt", ".prose p", ".prose code", ".prose pre", ".prose td"} {
		staysText(where)
	}
	links := evaluate[[]string](p, `[...new Set([...document.querySelectorAll(".prose a")].map((a) => [a.href, a.target, a.rel].join(" ")))]`)
	const safely = " _blank noopener noreferrer"
	Want(t, "links", links, []string{address + "/i" + safely, address + "/leak" + safely, "https://example.com/" + safely})
	p.review("hostile")

	question := Object{"question": hostile, "options": []Object{{"label": hostile, "description": hostile}}}
	id := c.Create(u.Writes(fileName, hostile) + Tool("Bash", Object{"command": "touch made", hostile: hostile}) +
		Tool("AskUserQuestion", Object{"questions": []Object{question}}) + "@@die 3 " + hostile)
	p.openTask(id).seeIn(".approval", fileName)
	staysText(".approval .diff")
	p.press("Allow")
	staysText(".approval dt")
	staysText(".approval dd")
	p.press("Deny…")
	p.fill("[name=reason]", hostile)
	p.press("Deny")
	staysText(".approval legend")
	p.press(hostile + " " + hostile)
	p.press("Answer")
	staysText(".failure")
	p.review("failed")
	p.press("Bash")
	staysText(".call[open] .note")
	staysText(".call[open] .output")
	p.press("Changes")
	p.seeIn(".changes summary", fileName)
	staysText(".changes .diff")

	p.openTask(hostile).see("Can’t show this task")
	p.review("missing")
	Want(t, "a script ran", evaluate[bool](p, "'ran' in window"), false)
	Want(t, "requests to another site", strays.Load(), 0)

	p.provoke("TrustedHTML", func() { evaluate[bool](p, "try { document.body.innerHTML = '<b>' } catch {}; true") })
}
