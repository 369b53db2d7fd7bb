package webhook

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

type delivery struct {
	id, body string
	at       time.Time
}

// A receiver takes the place of the network. It answers 429 with each Retry-After in turn, and then 200.
type receiver struct {
	retryAfter []string
	got        chan delivery
}

func (r *receiver) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	r.got <- delivery{request.Header.Get("webhook-id"), string(body), time.Now()}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}
	if len(r.retryAfter) > 0 {
		response.StatusCode = http.StatusTooManyRequests
		response.Header.Set("Retry-After", r.retryAfter[0])
		r.retryAfter = r.retryAfter[1:]
	}
	return response, err
}

// start delivers to a receiver. hold sets why the queue is held, and returns once that has been acted on.
func start(t *testing.T, retryAfter ...string) (got chan delivery, hold func(reason string)) {
	tasks, err := store.Open(t.TempDir() + "/tasks.db")
	sandbox.Must(t, err)
	t.Cleanup(func() { tasks.Close() })
	hooks, err := Open(tasks, project.Project{Dir: "/shop"}, config.Settings{Webhooks: []config.Webhook{{URL: "http://127.0.0.1:1", Secret: "s"}}}, slog.New(slog.DiscardHandler))
	sandbox.Must(t, err)

	got = make(chan delivery, 10)
	hooks[0].endpoint.client.Transport = &receiver{retryAfter, got}
	var why atomic.Value
	why.Store("")
	t.Cleanup(hooks.Start(func() string { return why.Load().(string) }))
	return got, func(reason string) {
		why.Store(reason)
		tasks.Notify()
		synctest.Wait()
	}
}

func TestEachHoldIsSentOnceForEachCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got, hold := start(t)
		hold("The disk is full.")
		hold("The disk is still full.")
		hold("")
		time.Sleep(time.Minute)
		hold("The API is down.")
		hold("Today's budget of $5 (daily_budget_usd) is spent.")
		if len(got) != 3 {
			t.Fatalf("got %d deliveries", len(got))
		}
		first, second := <-got, <-got
		if first.id == second.id || !strings.Contains(first.body, `"type":"queue.held"`) || !strings.Contains(second.body, `"reason":"The API is down."`) {
			t.Errorf("got %v and %v", first, second)
		}
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		got, hold := start(t, "600", began.Add(time.Hour).UTC().Format(http.TimeFormat), "soon", "-5", "99999999999999999999")
		hold("The disk is full.")
		last := <-got
		for _, want := range []time.Duration{10 * time.Minute, 50 * time.Minute, 4 * time.Second, 8 * time.Second, giveUpAfter} {
			next := <-got
			if waited := next.at.Sub(last.at); waited != want || next.id != last.id {
				t.Errorf("%s came %v after %s, want %v", next.id, waited, last.id, want)
			}
			last = next
		}
	})
}
