//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func (p *tab) session() string {
	p.t.Helper()
	return evaluate[string](p, "localStorage.getItem('h2c.session')")
}

func TestConsoleSessions(t *testing.T) {
	onBothSites(t, NewStandInUser, nil, func(t *testing.T, s *site) {
		command, server := "Run h2c open", "inbox"
		if s.fleet != nil {
			command, server = "Run h2c-hub open", "hub"
		}
		s.run("key", "add", "wall", "--scopes", "read")
		ended := func(token string) { t.Helper(); s.As(token).Refused("/v1/tasks", "", 401, "unauthorized") }
		id := s.Create("@@say 1 0 in progress\n@@hang")

		// A notification's link, through a sign-in link that opens in another window.
		p := newBrowser(t, s.screen).visit(s.URL + "/#/task/" + id)
		p.see(command, "~/.h2c/key")
		link := s.link()
		other := p.another(link, true)
		other.seeIn(".prose", "in progress")
		p.seeIn(".prose", "in progress")
		stored := evaluate[string](other, "JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])")
		WantNoText(t, stored, s.Key, "h2c-code")
		token := p.session()
		s.As(token).Refused("/v1/session", "{}", 403, "forbidden")
		s.As(token).Refused("/v1/session/code", "{}", 403, "forbidden")

		used := s.link("--key", "wall")
		s.As(used[strings.Index(used, "=")+1:]).OK("/v1/session", "{}")
		p.visit(used).see("That link has been used or has expired. " + command)
		p.review("used-link")
		p.press("Stay signed in")
		p.press("New task")
		p.fill(promptField, "a private draft")

		other.goTo("/").see("Sign out")
		_ = s.As(token).Follow(id, 0, func(e Event) bool { // returns only because the session ends
			if e.Connected != nil {
				other.press("Sign out")
			}
			return true
		})
		ended(token)
		p.see(command)
		other.see(command)
		other.visit("about:blank") // or the end of its signing out could come after the next signing in
		p.review("sign-in")
		p.fill("[name=key]", s.link())
		p.press("Sign in")
		Want(t, "the draft after signing out", p.value(promptField), "")

		replaced := p.session()
		p.visit(s.link("--key", "wall")).see("wall may read")
		sandbox.Eventually(t, "the replaced session ends", func() bool { return s.As(replaced).Send("/v1/tasks", "").Status == 401 })
		s.As(p.session()).Refused("/v1/session/end", Body("all", true), 403, "forbidden")
		WantNoText(t, p.text("#app"), "End all")
		s.run("sign-out")
		p.see("You were signed out")

		elsewhere := Decode[api.SignInResult](t, s.OK("/v1/session", "{}")).Token
		p.visit(s.link()).press("End all sessions…")
		p.review("end-all")
		p.press("End them all")
		p.see(command)
		ended(elsewhere)
		s.OK("/v1/tasks", "")

		flaky := newFlakyLink(t, s.Caller)
		flaky.lose("/v1/session")
		p.visit(strings.Replace(s.link(), s.URL, flaky.URL, 1)).see("The " + server + " did not answer")
		p.press("Try the link again")
		p.see("That link has been used") // by the request whose answer was lost
		release := flaky.delay(t, "/v1/session")
		p.visit(strings.Replace(s.link(), s.URL, flaky.URL, 1)).see("Signing in…")
		release()
		flaky.lose("/v1/session/end")
		p.press("Sign out")
		p.see("the " + server + " could not be told")

		p.beforeEachPage("no-storage.js")
		p.reload()
		p.see("The console can’t start", "Access is denied")
	})
}

func TestConsolesShareAnOriginBehindAProxy(t *testing.T) {
	t.Parallel()
	u, fleet := NewStandInUser(t), NewFleet(t)
	node := fleet.Join(NewStandInUser(t), "laptop")
	sites := map[string]*site{"/h2c/shop": {Caller: u.Enable(), u: u}, "/h2c/hub": {Caller: fleet.Caller, u: node, fleet: fleet}}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s is outside every prefix", r.URL) })
	for prefix, s := range sites {
		mux.Handle(prefix+"/", http.StripPrefix(prefix, newFlakyLink(t, s.Caller).Config.Handler))
	}
	proxy := httptest.NewServer(mux)
	t.Cleanup(proxy.Close) // after the browser has gone

	p := newBrowser(t, phone)
	for prefix, s := range sites {
		p.visit(strings.Replace(s.link(), s.URL, proxy.URL+prefix, 1)).press("New task")
		Want(t, "the draft from the other console", p.value(promptField), "")
		p.fill(promptField, s.u.Writes("new.txt", prefix))
	}
	for prefix, s := range sites {
		p.visit(proxy.URL + prefix + "/#/new").press("Start task")
		p.see("Write this file?")
		p.press("Allow")
		p.done()
		Want(t, "the file", s.u.Read("new.txt"), prefix)

		manifest, err := chromedp.Call(p.ctx, page.GetAppManifest, page.GetAppManifestParams{})
		sandbox.Must(t, err)
		Want(t, "where its icon on a home screen leads", manifest.Manifest.StartURL, proxy.URL+prefix+"/")
		obstacles, err := chromedp.Call(p.ctx, page.GetInstallabilityErrors, cdp.Empty{})
		sandbox.Must(t, err)
		Want(t, "why it cannot be put there", Encode(obstacles.InstallabilityErrors), "[]")
	}
}
