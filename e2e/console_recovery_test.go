//go:build e2e

package e2e

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// counting is a script that slowly says "1,1,2,2,…", so that a gap or a repeat shows.
func counting(n int) (prompt, answer string) {
	return numbered(n, "@@say 2 20 %d,\n"), numbered(n, "%[1]d,%[1]d,")
}

func TestConsoleMissesNothingAcrossARestart(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	prompt, _ := counting(5000)
	id := c.Create(prompt)
	p := openConsole(u, desktop).openTask(id)
	p.until("document.querySelector('.prose')?.textContent.includes('10,')")

	c.Kill()
	p.see("Can’t reach the inbox")
	p.review("offline")
	c = u.Enable()
	c.Create("sent after the restart")
	p.see("Interrupted", "sent after the restart")
	p.seeIn(".failure", "Interrupted")
	Want(t, "the text", p.text(".prose"), *c.Failed(id, api.FailureInterrupted).Partial)
	Want(t, "the banner", p.text(".banner"), "")
}

// A flakyLink is a reverse proxy on plain HTTP that can lose or delay an answer, fall silent and hang up.
type flakyLink struct {
	*httptest.Server
	meddlers    sync.Map     // by path, a func() error for its next answer
	preludes    sync.Map     // by path, a func() to call before its next request is passed on
	taskStreams atomic.Int64 // open now
	naps        atomic.Int64 // each silences the connections that are open, as a phone's sleep does
	taskNaps    atomic.Int64 // the same for the streams of tasks alone
}

// lose drops the next answer to a path, once the inbox has given it.
func (l *flakyLink) lose(path string) {
	l.meddlers.Store(path, func() error { return errors.New("lost") })
}

// delay holds the next answer to a path back, until release is called.
func (l *flakyLink) delay(t *testing.T, path string) (release func()) {
	held, release := context.WithCancel(t.Context())
	l.meddlers.Store(path, func() error { <-held.Done(); return nil })
	return release
}

type napper struct {
	http.ResponseWriter
	silenced func() bool
}

func (w napper) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w napper) Write(p []byte) (int, error) {
	if w.silenced() {
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}

func newFlakyLink(t *testing.T, c *Caller) *flakyLink {
	target, err := url.Parse(c.URL)
	sandbox.Must(t, err)
	link, proxy := new(flakyLink), httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(response *http.Response) error {
		if meddle, found := link.meddlers.LoadAndDelete(response.Request.URL.Path); found {
			return meddle.(func() error)()
		}
		return nil
	}
	link.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if prelude, found := link.preludes.LoadAndDelete(r.URL.Path); found {
			prelude.(func())()
		}
		naps := link.naps.Load
		if r.URL.Query().Get("follow") == "true" {
			naps = func() int64 { return link.naps.Load() + link.taskNaps.Load() }
			link.taskStreams.Add(1)
			defer link.taskStreams.Add(-1)
		}
		before := naps()
		proxy.ServeHTTP(napper{w, func() bool { return naps() != before }}, r)
	}))
	t.Cleanup(func() { // the browser may outlast it, with a stream open
		link.Listener.Close()
		link.CloseClientConnections()
		link.Close()
	})
	return link
}

func TestConsoleOnAFlakyLink(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable("--hosts", plainHost)
	link := newFlakyLink(t, c)
	address := strings.Replace(link.URL, "127.0.0.1", plainHost, 1)
	p := newBrowser(t, phone).visit(strings.Replace(signInLink(u), c.URL, address, 1))
	Want(t, "a secure context", evaluate[bool](p, "isSecureContext"), false)

	prompt, answer := counting(300)
	rest, restOfAnswer := counting(20)
	p.press("New task")
	p.fill("[name=prompt]", prompt+Bash("touch made")+rest+"@@hang")
	p.press("Start task")
	id := p.taskID("")
	p.seeIn(".prose", "5,")
	link.CloseClientConnections()
	p.see("Run this command?")

	// Hidden, it lets go of the task's stream, and its title still counts.
	devtools(p.another("about:blank", false), page.BringToFront, cdp.Empty{})
	p.until("document.hidden && document.title.startsWith('(1)')")
	sandbox.Eventually(t, "the stream is closed", func() bool { return link.taskStreams.Load() == 0 })
	c.Answer(c.Asked(id), "allow")
	p.until("!document.title.startsWith('(')")

	devtools(p, page.BringToFront, cdp.Empty{})
	p.seeIn(".prose:last-child", "19,20,20,")
	Want(t, "the text", p.text(".prose"), answer+"\n"+restOfAnswer)
	Want(t, "approvals", p.count(".approval"), 0)

	p.press("Cancel")
	p.review("cancel")
	p.press("Cancel task")
	p.seeIn(".failure", "Cancelled")
	c.Failed(id, api.FailureCancelled)
}

func TestConsoleNoticesALinkThatDiedSilently(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	id := c.Create(Bash("touch made") + "@@say 1 0 afterwards\n@@hang")
	link := newFlakyLink(t, c)
	p := newBrowser(t, phone)
	p.beforeEachPage("haste.js")
	p.visit(strings.Replace(signInLink(u), c.URL, link.URL, 1)).see("Sign out")
	p.openTask(id).see("Run this command?")
	sandbox.Eventually(t, "the stream is open", func() bool { return link.taskStreams.Load() == 1 })

	link.naps.Add(1)
	c.Answer(c.Asked(id), "allow")
	p.seeIn(".prose", "afterwards")
	p.seeIn(".status", "Running")
}

func TestConsoleCatchesUpWithoutWaitingOutTheSilence(t *testing.T) {
	onBothSites(t, NewStandInUser, nil, func(t *testing.T, s *site) {
		id := s.Create(Bash("touch first") + Bash("touch second") + Bash("touch third") + "@@say 1 0 afterwards\n")
		p := newBrowser(t, s.screen)
		p.beforeEachPage("endless.js")
		link := s.signInBehind(p)
		p.openTask(id).seeIn(".approval", "touch first")
		silence := func(naps *atomic.Int64) {
			sandbox.Eventually(t, "the stream is open", func() bool { return link.taskStreams.Load() == 1 })
			naps.Add(1)
		}

		silence(&link.naps)
		p.press("Allow")
		p.seeIn(".approval", "touch second")
		silence(&link.taskNaps)
		s.Answer(s.Asked(id), "allow")
		p.seeIn(".approval", "touch third")
		silence(&link.taskNaps)
		s.Answer(s.Asked(id), "allow")
		p.seeIn(".status", "Done")
		p.seeIn(".prose", "afterwards")
		Want(t, "cards", p.count(".approval"), 0)
		Want(t, "all three ran", s.u.Exists("first") && s.u.Exists("second") && s.u.Exists("third"), true)
	})
}

func TestConsoleWorksInMoreWindowsThanConnections(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	id := c.Create(Bash("touch made") + "@@say 1 0 afterwards\n@@hang")
	windows := []*tab{openConsole(u, desktop).openTask(id)}
	for range 7 {
		windows = append(windows, windows[0].another(c.URL+"/#/task/"+id, true))
	}
	for _, p := range windows {
		p.see("Run this command?")
	}
	windows[3].press("Allow")
	for _, p := range windows {
		p.seeIn(".prose", "afterwards")
	}
}
