//go:build e2e

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// rehearse gives plain prompts their scripts on the way to the model, so that the page shows none. In a script, ¶ is a new line.
func rehearse(u *User, scripts map[string]string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		for prompt, script := range scripts {
			sent = bytes.ReplaceAll(sent, []byte(Encode(prompt)), []byte(Encode(prompt+"\n"+script)))
		}
		r.Body = io.NopCloser(bytes.NewReader(sent))
		u.Model.ServeHTTP(lineBreaker{w}, r)
	}))
	u.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	u.Env["ANTHROPIC_BASE_URL"] = server.URL
}

type lineBreaker struct{ http.ResponseWriter }

func (w lineBreaker) Write(p []byte) (int, error) {
	_, err := w.ResponseWriter.Write(bytes.ReplaceAll(p, []byte("¶"), []byte(`\n`)))
	return len(p), err
}

func (w lineBreaker) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

func says(text string) string { return "@@say 1 0 " + strings.ReplaceAll(text, "\n", "¶") + "\n" }

const (
	retrySource = `package webhook

import "time"

const maxDelay = 5 * time.Minute

// delay is how long to wait before a retry.
func delay(attempt int) time.Duration {
	return time.Second << attempt
}
`
	oldDelay = "func delay(attempt int) time.Duration {\n\treturn time.Second << attempt\n}"
	newDelay = "func delay(attempt int) time.Duration {\n\tattempt = min(attempt, 16)\n\twait := time.Second << attempt\n\treturn min(wait, maxDelay)\n}"

	fixPrompt      = "Webhook retries fire in a tight loop after long outages. Find out why and fix it."
	followUpPrompt = "Add a line to the changelog too."
)

// newShop is a project with a morning's work behind it.
func newShop(t *testing.T) (*User, *Caller) {
	u := NewUser(t)
	u.Project = filepath.Join(filepath.Dir(u.Project), "storefront")
	sandbox.Must(t, os.Mkdir(u.Project, 0o700))
	u.Write("webhook/retry.go", retrySource)
	u.Repository()
	rehearse(u, map[string]string{
		fixPrompt: says("I’ll start with how the delay between attempts is computed.") +
			Bash("grep -rn 'attempt' webhook") +
			Tool("Read", Object{"file_path": "webhook/retry.go"}) +
			says("Found it. `delay` shifts without a bound, so at **attempt 34** the duration overflows and turns negative. "+
				"A negative timer fires at once, and `maxDelay` is never applied.") +
			Tool("Edit", Object{"file_path": "webhook/retry.go", "old_string": oldDelay, "new_string": newDelay}) +
			Tool("Bash", Object{"command": "rm -rf .cache && git diff --stat", "description": "Clear the cache and list the changes"}) +
			says("## Fixed\n\nRetries now back off to five minutes and stay there.\n\n"+
				"| Attempt | Before | After |\n|--:|---|---|\n| 8 | 4m 16s | 4m 16s |\n| 20 | 12 days | 5m |\n| 34 | *at once* | 5m |\n\n"+
				"- The shift is capped, so it cannot overflow.\n- See [time.Duration](https://pkg.go.dev/time#Duration) for its range."),
		followUpPrompt: "@@turns\n",
		"Upgrade the payment SDK and fix what breaks": "@@hang\n",
	})
	remember(u,
		past{prompt: "Explain how refunds reach the ledger", by: "owner", minutesAgo: 310, cost: 0.08},
		past{prompt: "Remove the unused feature flags", by: "nightly", minutesAgo: 190, cost: 1.00, failure: api.FailureBudget},
		past{prompt: "Write release notes for 2.14", by: "owner", minutesAgo: 130, cost: 0.11},
		past{prompt: "Review the cart migration for locking", by: "review-bot", minutesAgo: 48, cost: 0.27},
		past{prompt: "Fix the flaky currency rounding test", by: "ci", minutesAgo: 22, cost: 0.19},
	)
	c := u.Enable()
	c.Speaking(c.Create("Upgrade the payment SDK and fix what breaks", "isolation", "worktree"))
	return u, c
}

func TestConsoleJourney(t *testing.T) {
	for _, s := range []screen{desktop, phone} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			u, c := newShop(t)
			p := openConsole(u, s)
			Want(t, "the address", evaluate[string](p, "location.href"), c.URL+"/")
			p.see("Write release notes", "Over budget")
			p.review("list")

			p.press("Report")
			p.seeIn(".report", "Remove the unused feature flags", "$1.65", "Write release notes")
			p.review("report")
			p.back(1)

			p.press("New task")
			p.fill("[name=prompt]", fixPrompt)
			p.review("new")
			p.press("Start task")
			id := p.taskID("")

			p.see("Make this edit?", "at attempt 34 the duration")
			p.seeIn(".approval .diff", "// delay is how long")
			Want(t, "removed", p.text(".approval del"), "\treturn time.Second << attempt")
			Want(t, "lines added", p.count(".approval ins"), 3)
			p.until("document.title === '(1) storefront · h2c'")
			p.review("edit")
			Want(t, "the file before the answer", u.Read("webhook/retry.go"), retrySource)
			p.press("Allow")

			p.seeIn(".approval", "Run this command?", "rm -rf .cache && git diff --stat", "Clear the cache")
			p.review("command")
			p.press("Allow")

			p.seeIn(".status", "Done")
			p.seeIn(".prose table", "12 days")
			p.until("document.title === 'storefront · h2c'")
			WantText(t, p.text(".facts"), "$0.")
			Want(t, "the file", u.Read("webhook/retry.go"), strings.Replace(retrySource, oldDelay, newDelay, 1))
			p.review("answer")
			p.press("Bash rm -rf")
			p.seeIn(".call[open]", "Allowed by owner.", "1 file changed")
			p.review("call")

			p.press("Changes")
			p.seeIn(".changes", "webhook/retry.go", "+3 −1", "return min(wait, maxDelay)")
			Want(t, "the number of the first new line", evaluate[string](p, `document.querySelector(".changes [data-sign='+']").dataset.number`), "9")
			p.review("changes")

			p.fill(".follow-up textarea", followUpPrompt)
			p.press("Send")
			next := p.taskID(id)
			p.see("turns=1", "at attempt 34 the duration", "2 turns")
			p.review("turns")
			Want(t, "the conversation", c.Done(next).SessionID, c.Done(id).SessionID)
		})
	}
}
