package webhook

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// night returns the bodies that each webhook gets for a task that waits, one that is done, one that fails, and a hold.
// All that must stay from a third party says PRIVATE.
func night(t *testing.T, hooks ...config.Webhook) (bodies [][]string) {
	tasks, err := store.Open(t.TempDir() + "/tasks.db")
	sandbox.Must(t, err)
	defer tasks.Close()
	p, settings := project.Project{Dir: "/PRIVATE/shop", Home: home.Dir(t.TempDir())}, config.Settings{Webhooks: hooks, PublicURL: "https://h2c.test"}
	deliveries, err := Open(tasks, p, settings, slog.New(slog.DiscardHandler))
	sandbox.Must(t, err)

	add := func(shown api.Task, update store.Update) {
		shown.Status, shown.PermissionMode, shown.Isolation = api.StatusQueued, api.ModeApprove, api.IsolationNone
		_, err := tasks.Create(store.Record{Task: shown, Job: task.Job{TaskOptions: api.TaskOptions{Title: shown.Title}}}, task.Request{Prompt: "PRIVATE"})
		sandbox.Must(t, err)
		sandbox.Must(t, tasks.Append(shown.ID, store.Update{Events: []api.Event{{Started: &api.Started{Time: 1, Branch: "PRIVATE"}}}}))
		sandbox.Must(t, tasks.Append(shown.ID, update))
	}
	checked := func(code int64) []api.Event {
		return []api.Event{{ShellEnded: &api.ShellEnded{Purpose: api.PurposeCheck, Command: "PRIVATE", ExitCode: code, Output: "PRIVATE"}}}
	}
	request := &api.PermissionRequest{RequestID: "r", ToolName: "Bash", Summary: "PRIVATE command"}
	add(api.Task{ID: "t1", Title: "PRIVATE prompt"}, store.Update{Events: []api.Event{{PermissionRequest: request}}})
	add(api.Task{ID: "t2", Title: markup, RetryOf: "t0"}, store.End(task.Outcome{Answer: strings.Repeat("PRIVATE ", 1000), Events: checked(0)}))
	add(api.Task{ID: "t3", Title: "PRIVATE"}, store.End(task.Outcome{Failure: task.Failf(api.FailureCheckFailed, "PRIVATE"), Events: checked(1)}))

	got := make([]chan delivery, len(hooks))
	for i, s := range deliveries {
		got[i] = make(chan delivery, 10)
		s.endpoint.client.Transport = &receiver{got: got[i]}
	}
	stop := deliveries.Start(func() string { return "A usage limit has been reached (PRIVATE)." })
	defer stop()
	synctest.Wait()
	bodies = make([][]string, len(hooks))
	for i := range got {
		for len(got[i]) > 0 {
			bodies[i] = append(bodies[i], (<-got[i]).body)
		}
	}
	return bodies
}

const markup = "<!channel> & *all*"

func TestEachFormatHasTheSummaryAndNothingPrivate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const url = "http://127.0.0.1:1/topic?chat_id=-42"
		bodies := night(t,
			config.Webhook{URL: url, Format: config.Ntfy}, config.Webhook{URL: url, Format: config.Slack}, config.Webhook{URL: url, Format: config.Telegram})
		messages := []string{
			"The task t1 in shop waits for your answer.\nhttps://h2c.test/#/task/t1",
			"The task t2 in shop is done, having passed its check, as a retry of t0.\nhttps://h2c.test/#/task/t2",
			"The task t3 in shop has failed (check_failed), without passing its check.\nhttps://h2c.test/#/task/t3",
			"The queue of shop is held by a usage limit.\nhttps://h2c.test",
		}
		var slack, telegram []string
		for _, message := range messages {
			text, _ := json.Marshal(message)
			slack = append(slack, fmt.Sprintf(`{"mrkdwn":false,"text":%s,"unfurl_links":false,"unfurl_media":false}`, text))
			telegram = append(telegram, fmt.Sprintf(`{"chat_id":"-42","link_preview_options":{"is_disabled":true},"text":%s}`, text))
		}
		if diff := cmp.Diff([][]string{messages, slack, telegram}, bodies); diff != "" {
			t.Error(diff)
		}
	})
}

func TestEventsAndDetailsAreChosenForEachWebhook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const url = "http://127.0.0.1:1/topic"
		bodies := night(t,
			config.Webhook{URL: url, Format: config.Slack, Details: true, Events: []string{config.TaskWaiting, config.TaskDone}},
			config.Webhook{URL: url, Secret: "s", Events: []string{config.TaskDone}})
		if len(bodies[0]) != 2 || len(bodies[1]) != 1 {
			t.Fatalf("got %q", bodies)
		}
		waiting, done, plain := bodies[0][0], bodies[0][1], bodies[1][0]
		var slack struct{ Text string }
		sandbox.Must(t, json.Unmarshal([]byte(done), &slack))
		if !strings.Contains(waiting, `\nPRIVATE prompt\nBash PRIVATE command\n`) || !strings.Contains(slack.Text, "\n&lt;!channel&gt; &amp; *all*\n") ||
			!strings.HasSuffix(slack.Text, "…\nhttps://h2c.test/#/task/t2") || len(slack.Text) > 4096 {
			t.Errorf("got %q and %q", waiting, done)
		}
		for _, part := range []string{`"exit_code":0`, `"retry_of":"t0"`, `"state":"open"`, `"url":"https://h2c.test/#/task/t2"`, "as done, having passed its check"} {
			if !strings.Contains(plain, part) {
				t.Errorf("%s is not in %.1000s", part, plain)
			}
		}
	})
}

func TestATrialSaysWhatEachAnsweredAndNoToken(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/ok", http.StatusTemporaryRedirect)
		} else if r.URL.Path != "/ok" {
			_, password, _ := r.BasicAuth()
			http.Error(w, "no chat at "+r.RequestURI+" for "+password, http.StatusNotFound)
		}
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	trials, err := Try(t.Context(), project.Project{Dir: "/shop"}, config.Settings{Webhooks: []config.Webhook{
		{URL: server.URL + "/ok", Format: config.Slack},
		{URL: "http://:tk_SECRET1@" + host + "/bot12:SECRET2/send?auth=SECRET3", Format: config.Telegram},
		{URL: "http://127.0.0.1:1/SECRET4", Secret: "s"},
		{URL: server.URL + "/moved", Secret: "s"},
	}})
	sandbox.Must(t, err)
	if trials[0] != (Trial{host, config.Slack, true, "200 OK"}) || trials[1].Delivered || trials[2].Delivered ||
		!strings.HasPrefix(trials[1].Answer, "404 Not Found: no chat at") || strings.Contains(fmt.Sprint(trials), "SECRET") {
		t.Errorf("got %+v", trials)
	}
	if trials[3].Answer != "307 Temporary Redirect" {
		t.Errorf("a redirect gave %+v", trials[3])
	}
}
