//go:build e2e

package e2e

import (
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

// A site is what serves the console: a user's inbox, or a hub of which that is the only node. As a caller it talks to that.
type site struct {
	*Caller
	u      *User
	fleet  *Fleet // nil on an inbox
	screen screen
}

// onBothSites is onBoth for the console: an inbox's on a desktop, and a hub's on a phone. The project is a repository.
func onBothSites(t *testing.T, newUser func(*testing.T) *User, flags []string, test func(*testing.T, *site)) {
	t.Parallel()
	for _, name := range []string{"inbox", "hub"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).Repository()
			s := &site{Caller: u.Enable(flags...), u: u, screen: desktop}
			if name == "hub" {
				s.fleet, s.screen = NewFleet(t), phone
				s.fleet.Join(u, "laptop")
				s.Caller = s.fleet.Caller
			}
			test(t, s)
		})
	}
}

// run runs a command of h2c or of h2c-hub, as its owner.
func (s *site) run(args ...string) string {
	s.T.Helper()
	if s.fleet != nil {
		return s.fleet.Run(args...)
	}
	return s.u.H2C(args...)
}

func (s *site) link(flags ...string) string {
	s.T.Helper()
	return Decode[struct{ URL string }](s.T, s.run(append([]string{"open", "--json"}, flags...)...)).URL
}

// open opens the console, signed in.
func (s *site) open() *tab {
	s.T.Helper()
	p := newBrowser(s.T, s.screen).visit(s.link())
	p.see("Sign out")
	return p
}

// signInBehind is open through a link that can fail.
func (s *site) signInBehind(p *tab) *flakyLink {
	s.T.Helper()
	link := newFlakyLink(s.T, s.Caller)
	p.visit(strings.Replace(s.link(), s.URL, link.URL, 1)).see("Sign out")
	return link
}

// showTask opens a task, and waits until it has loaded.
func (p *tab) showTask(id string) *tab {
	p.t.Helper()
	p.openTask(id).until("document.querySelector('.tabs a')?.hash.endsWith(%s)", id)
	return p
}

// done waits until the open task is done, and returns its id.
func (p *tab) done() string {
	p.t.Helper()
	p.seeIn(".facts .status", "Done")
	return p.taskID("")
}

// reply sends text from the box under a conversation, once that is for this purpose.
func (p *tab) reply(purpose, text string) {
	p.t.Helper()
	p.fill(".follow-up textarea[placeholder^='"+purpose+"']", text)
	p.press("Send")
	p.until("document.querySelector('.follow-up textarea').value === ''")
}
