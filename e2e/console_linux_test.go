//go:build e2e

package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestConsoleFromAPhoneOnTheLAN(t *testing.T) {
	if !isolated(t) {
		return
	}
	u := NewStandInUser(t)
	inbox := &site{Caller: u.Enable("--lan"), u: u}
	fleet := FleetOf(NewBareUser(t), "--lan")
	hub := &site{Caller: fleet.Caller, u: fleet.Join(NewStandInUser(t), "laptop"), fleet: fleet}

	p := newBrowser(t, phone, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE "+lanAddress))
	for _, s := range []*site{inbox, hub} {
		printed := s.run("open", "--print")
		link := regexp.MustCompile(`https://` + lanAddress + `\S+`).FindString(printed)
		var code strings.Builder
		sandbox.Must(t, terminal.DrawQR(&code, link))
		WantText(t, printed, code.String())

		// The code must outlast the browser's warning.
		WantText(t, fmt.Sprint(chromedp.Do(p.ctx, chromedp.Navigate(link))), "ERR_CERT_AUTHORITY_INVALID")
		// Until the warning has loaded, its link does nothing.
		p.until("document.readyState === 'complete' && !document.getElementById('proceed-link').click()")
		p.press("New task")
		chain, err := chromedp.Call(p.ctx, network.GetCertificate, network.GetCertificateParams{Origin: s.URL})
		sandbox.Must(t, err)
		certificate, err := base64.StdEncoding.DecodeString(chain.TableNames[0])
		sandbox.Must(t, err)
		WantText(t, s.run("status"), fmt.Sprintf("%x", sha256.Sum256(certificate)))

		p.fill(promptField, s.u.Writes("new.txt", "from afar"))
		p.press("Start task")
		p.see("Write this file?")
		p.press("Allow")
		p.done()
		Want(t, "the file", s.u.Read("new.txt"), "from afar")
	}
}

func TestConsoleShowsWhatWaitsForANode(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := NewStandInUser(t)
	wire := f.JoinBehind(u, "laptop")
	id := f.Create(Bash("touch first") + Bash("touch second"))
	p := newBrowser(t, phone)
	link := (&site{Caller: f.Caller, u: u, fleet: f}).signInBehind(p)
	p.openTask(id).seeIn(".approval", "touch first")

	// The node is paused just as the answer reaches the hub, which therefore still takes it for present, and sends it on.
	node := u.Enable().PID
	t.Cleanup(func() { _ = syscall.Kill(node, syscall.SIGCONT) })
	link.preludes.Store("/v1/task/permission", func() { _ = syscall.Kill(node, syscall.SIGSTOP) })
	p.press("Allow")
	p.seeIn(".approval", "You allowed this. That is not confirmed yet")
	p.reload()
	p.seeIn(".approval", "You allowed this")
	WantNoText(t, p.text(".approval"), "Deny")
	p.review("unconfirmed")
	sandbox.Must(t, syscall.Kill(node, syscall.SIGCONT))
	p.seeIn(".approval", "touch second")

	away := func() {
		f.AwaitOnline("laptop", true)
		p.gone(".facts", "is away")
		const height = "document.querySelector('.pane > header').offsetHeight"
		before := evaluate[int](p, height)
		wire.Cut()
		f.AwaitOnline("laptop", false)
		p.seeIn(".facts", "laptop is away")
		Want(t, "the height of the header, which would move the card", evaluate[int](p, height), before)
	}
	away()
	p.seeIn(".activity", "silent since")
	Want(t, "a time for programs", regexp.MustCompile(`\dT\d`).FindString(p.text("main")), "")
	p.press("Allow")
	p.seeIn(".approval", "offline, and was not told")
	p.review("away")
	wire.Mend()
	p.gone("#app", "offline")
	p.gone("#app", "is away")

	away()
	p.press("Cancel")
	p.press("Cancel task")
	p.seeIn(".activity", "It stops once its node is back")
	p.until("!document.querySelector('dialog')")
	Want(t, "buttons to cancel it again", p.text(".title-bar button"), "")
	p.review("cancelling")
	p.goTo("/").seeIn(".task-list", "Cancelling", "laptop is away")
	Want(t, "rows that need an answer", p.count(".urgent .row"), 0)
	wire.Mend()
	p.openTask(id).seeIn(".failure", "Cancelled")
	f.Failed(id, api.FailureCancelled)
	Want(t, "the files", []bool{u.Exists("first"), u.Exists("second")}, []bool{true, false})
}
