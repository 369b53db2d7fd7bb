//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// npmPackages is where `make e2e` installs tools/package.json.
const npmPackages = "../.tools/node_modules"

// plainHost leads to loopback, but the browser does not know that: its pages are not secure contexts.
const plainHost = "inbox.test"

// patience is how long the browser may take over any one step. Only a test that fails waits for so long.
const patience = time.Minute

type screen struct {
	name          string
	width, height int64
	options       []chromedp.EmulateViewportOption
}

var (
	desktop = screen{"desktop", 1280, 800, []chromedp.EmulateViewportOption{chromedp.EmulateScale(1.5)}}
	phone   = screen{"phone", 390, 800, []chromedp.EmulateViewportOption{chromedp.EmulateScale(1.5), chromedp.EmulateMobile, chromedp.EmulateTouch}}
)

// A tab is a page in Chromium, used as a person would. An uncaught exception or a breach of the page's policy fails the test.
type tab struct {
	t      *testing.T
	ctx    context.Context
	screen screen

	expected atomic.Pointer[string] // words of a breach that the test provokes, until it is reported
}

// newBrowser starts a Chromium with a throwaway home, which can look up no name but plainHost.
func newBrowser(t *testing.T, s screen, more ...chromedp.ExecAllocatorOption) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	sandbox.Must(t, err)
	home, err := os.MkdirTemp("", "chromium") //nolint:usetesting // t.TempDir is too long for a socket's path
	sandbox.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "TMPDIR="+home, "PATH="+os.Getenv("PATH")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP "+plainHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-lcd-text", true),
		chromedp.StartTimeout(patience), chromedp.WSURLReadTimeout(patience),
	)
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(options, more...)...)
	t.Cleanup(stop)
	return newTab(t, allocator, s)
}

func newTab(t *testing.T, parent context.Context, s screen, options ...chromedp.ContextOption) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	p := &tab{t: t, ctx: ctx}
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range messages {
			if err != nil {
				return
			}
			if words := p.expected.Load(); words != nil && strings.Contains(message.Text, *words) {
				p.expected.Store(nil)
			} else if message.IsException() || message.Source == "security" {
				t.Errorf("the page reported: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-watched
	})
	p.resize(s)
	p.beforeEachPage("person.js")
	return p
}

func (p *tab) resize(s screen) {
	p.t.Helper()
	p.screen = s
	p.do(chromedp.EmulateViewport(s.width, s.height, s.options...))
}

// provoke does something that the page's policy forbids, and waits for the browser to refuse it in these words.
func (p *tab) provoke(words string, breach func()) {
	p.t.Helper()
	p.expected.Store(&words)
	breach()
	sandbox.Eventually(p.t, "the browser reports "+words, func() bool { return p.expected.Load() == nil })
}

// another opens an address in the same browser: in a new window, or in a tab that hides the others.
func (p *tab) another(address string, ownWindow bool) *tab {
	p.t.Helper()
	return newTab(p.t, p.ctx, p.screen, chromedp.WithNewWindow(ownWindow)).visit(address)
}

// signInLink returns what `h2c open` prints.
func signInLink(u *User) string {
	u.T.Helper()
	return Decode[struct{ URL string }](u.T, u.H2C("open", "--json")).URL
}

// openConsole opens the console, signed in.
func openConsole(u *User, s screen) *tab {
	u.T.Helper()
	p := newBrowser(u.T, s).visit(signInLink(u))
	p.see("Sign out")
	return p
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	sandbox.Must(p.t, chromedp.Do(p.ctx, actions...))
}

func devtools[P, R any](p *tab, command cdp.Command[P, R], params P) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, command, params)
	sandbox.Must(p.t, err)
}

func (p *tab) beforeEachPage(script string) {
	p.t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", "console", script))
	sandbox.Must(p.t, err)
	devtools(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: string(source)})
}

func (p *tab) visit(address string) *tab {
	p.t.Helper()
	p.do(chromedp.Navigate(address))
	return p
}

// goTo changes the part of the address after "#", and returns once the page has followed.
func (p *tab) goTo(place string) *tab {
	p.t.Helper()
	evaluate[bool](p, "person.does(() => { location.hash = %s })", place)
	return p
}

// back is the browser's Back button, so many times.
func (p *tab) back(steps int) {
	p.t.Helper()
	evaluate[bool](p, "person.goesBack(%s)", strconv.Itoa(steps))
}

func (p *tab) openTask(id string) *tab {
	p.t.Helper()
	return p.goTo("/task/" + id)
}

// script fills each %s with a value as JSON.
func script(format string, values ...any) string {
	for i, value := range values {
		values[i] = Encode(value)
	}
	return fmt.Sprintf(format, values...)
}

func evaluate[T any](p *tab, code string, values ...any) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](script(code, values...), chromedp.EvalAwaitPromise))
	sandbox.Must(p.t, err)
	return result
}

// until waits for an expression to be truthy.
func (p *tab) until(code string, values ...any) {
	p.t.Helper()
	code = script(code, values...)
	check := chromedp.Evaluate[bool]("(async () => Boolean("+code+"))()", chromedp.EvalAwaitPromise)
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(25 * time.Millisecond) {
		if holds, _ := chromedp.Run(ctx, check); holds {
			return
		}
	}
	p.screenshot("failure")
	p.t.Fatalf("gave up waiting for %.300s on a page that says:\n%.3000s", code, p.text("body"))
}

// see waits until the page shows each text.
func (p *tab) see(texts ...string) {
	p.t.Helper()
	p.seeIn("#app", texts...)
}

func (p *tab) seeIn(selector string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until("person.reads(%s).includes(%s)", selector, text)
	}
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, "person.reads(%s)", selector)
}

func (p *tab) count(selector string) int {
	p.t.Helper()
	return evaluate[int](p, "document.querySelectorAll(%s).length", selector)
}

// press clicks the control whose name starts with these words, once it can be clicked.
func (p *tab) press(name string) {
	p.t.Helper()
	p.until("await person.presses(%s)", name)
}

// fill replaces the text of a field.
func (p *tab) fill(selector, text string) {
	p.t.Helper()
	p.until("person.fills(%s, %s)", selector, text)
}

// typeOn adds to the text of a field.
func (p *tab) typeOn(selector, text string) {
	p.t.Helper()
	p.fill(selector, p.value(selector)+text)
}

func (p *tab) value(selector string) string {
	p.t.Helper()
	p.until("document.querySelector(%s)", selector)
	return evaluate[string](p, "document.querySelector(%s).value", selector)
}

func (p *tab) reload() {
	p.t.Helper()
	p.do(chromedp.Reload())
}

// gone waits until a part of the page no longer shows a text.
func (p *tab) gone(selector, text string) {
	p.t.Helper()
	p.until("!person.reads(%s).includes(%s)", selector, text)
}

func (p *tab) choose(selector, value string) {
	p.t.Helper()
	p.until("await person.chooses(%s, %s)", selector, value)
}

// taskID waits until a task other than the given one is open.
func (p *tab) taskID(not string) string {
	p.t.Helper()
	const open = "(/^#.task.([^/?]+)/.exec(location.hash)?.[1] ?? null)"
	p.until("![null, %s].includes("+open+")", not)
	return evaluate[string](p, open)
}

// review checks the page as it stands, in light and dark: axe finds no fault, and nothing runs off the side.
// With -artifacts it does so on both screens, and keeps the four pictures.
func (p *tab) review(name string) {
	p.t.Helper()
	if !evaluate[bool](p, "'axe' in window") {
		axe, err := os.ReadFile(filepath.Join(npmPackages, "axe-core", "axe.min.js"))
		sandbox.Must(p.t, err)
		_, err = chromedp.Run(p.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
		sandbox.Must(p.t, err)
	}
	keeps := flag.Lookup("test.artifacts").Value.String() == "true"
	screens := []screen{p.screen} // its own first, since another may scroll the page
	for _, other := range []screen{desktop, phone} {
		if keeps && other.name != p.screen.name {
			screens = append(screens, other)
		}
	}
	defer p.resize(p.screen)
	for _, s := range screens {
		p.resize(s)
		for _, scheme := range []string{"dark", "light"} {
			features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
			devtools(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
			Want(p.t, fmt.Sprintf("faults of %s on the %s in %s", name, s.name, scheme), evaluate[[]string](p, "person.faults()"), []string{})
			if keeps {
				p.screenshot(name + "-" + scheme)
			}
		}
	}
}

func (p *tab) screenshot(name string) {
	p.t.Helper()
	image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	sandbox.Must(p.t, err)
	sandbox.Must(p.t, os.WriteFile(filepath.Join(p.t.ArtifactDir(), p.screen.name+"-"+name+".png"), image, 0o644))
}
