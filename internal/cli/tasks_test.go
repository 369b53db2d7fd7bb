package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted"
)

func TestRunStreamsAndExitsWithTheOutcome(t *testing.T) {
	r := newRig(t)
	r.refused("h2c enable", "run", "hello")
	r.Write("deep/down/notes.txt", "x")
	r.serve()

	got := r.try("-C", "deep/down", "run", Tool("Read", Object{"file_path": r.Path("deep/down/notes.txt")})+"@@say 3 0 ab")
	Want(t, "stdout and exit code", []any{got.Stdout, got.Code}, []any{"ababab\n", 0})
	WantText(t, got.Stderr, "● Read "+r.Path("deep/down/notes.txt"), "✓ done", "--session ", "in the project "+r.Project)
	WantNoText(t, got.Stderr, "denied")
	WantText(t, r.ok("-C", "deep/down", "status"), "h2c running")

	got = r.try("run", "@@http 400")
	Want(t, "exit code of a failure", got.Code, 2)
	WantText(t, got.Stderr, "api_error")

	lines := strings.Split(strings.TrimSpace(r.ok("run", "--json", "hello")), "\n")
	Want(t, "the first JSON line", Decode[Object](t, lines[0]), Object{"type": "connected", "taskId": r.ids()[0]})
	Want(t, "the last JSON line", Decode[Object](t, lines[len(lines)-1])["type"], "done")

	r.stdin = "\uFEFF@@echo\n你好"
	Want(t, "a piped prompt", r.ok("run"), scripted.Digest("@@echo\n你好")+"\n")
}

func TestDetachWaitApproveDenyAndCancel(t *testing.T) {
	r := newRig(t).serve()
	id := r.detach(r.writes("a.txt", "first\n") + r.writes("b.txt", "second\n"))

	waiting := r.try("wait", id)
	Want(t, "exit code while waiting", waiting.Code, 3)
	WantText(t, waiting.Stdout, "h2c approve "+id+" req_", "first")
	WantText(t, r.ok("tasks", "--status", "waiting"), id, "waiting")
	WantText(t, r.try("logs", id).Stderr, "● Write", "waiting for")
	r.ok("approve", id, "--input", Body("file_path", r.Path("a.txt"), "content", "changed\n"))

	request := Decode[api.Task](t, r.try("wait", id, "--json").Stdout).Pending[0]
	Want(t, "reply", Decode[Object](t, r.ok("deny", id, request.RequestID, "-m", "enough", "--json"))["status"], "responded")
	WantText(t, r.ok("wait", id), "enough", "Denied: Write")
	Want(t, "the file", r.Read("a.txt"), "changed\n")
	r.refused("not waiting", "approve", id)

	id = r.detach("@@hang")
	r.ok("cancel", id)
	Want(t, "exit code after a cancel", r.try("wait", id).Code, 2)
	r.refused("no task", "wait", "task_1")
	WantText(t, r.ok("__complete", "logs", ""), id)
	WantText(t, r.ok("completion", "bash"), "__start_h2c")
}

func TestWaitReturnsWhenAllHaveEndedOrOneAsks(t *testing.T) {
	r := newRig(t).serve()
	blocker := r.detach("@@hang")
	asks := r.detach(r.writes("a", "x") + "@@say 1 0 first")
	later := r.detach("--after", asks, "@@say 1 0 second")
	stdout, _, exit := r.start("wait", later, asks)
	_, err := r.inbox.TaskCancel(t.Context(), api.TaskCancelArgs{TaskID: blocker})
	sandbox.Must(t, err)
	Want(t, "exit code while one waits", exit(), 3)
	WantText(t, stdout.String(), later+" · queued", "h2c approve "+asks, "│ +x")

	r.ok("approve", asks)
	WantText(t, r.ok("wait", asks, later), "first\n── "+later+" · done", "second")
	got := r.try("wait", "--json", later, blocker)
	lines := strings.Split(strings.TrimSpace(got.Stdout), "\n")
	Want(t, "exit code and tasks", []any{got.Code, len(lines), Decode[api.Task](t, lines[1]).ID}, []any{2, 2, blocker})
	r.refused("no task", "wait", later, "task_1")
}

func TestRetryFailedTakesEachTaskOnceWithItsDependents(t *testing.T) {
	r := newRig(t).serve()
	cancelled := r.detach("@@hang")
	abandoned := r.detach("--after", cancelled, "x")
	trusted := r.detach("--mode", "bypass", "@@http 400")
	first := r.detach("@@http 400")
	dependent := r.detach("--after", first, "x")
	last := r.detach("@@http 400")
	r.ok("cancel", cancelled)
	Want(t, "exit code of the night", r.try("wait", abandoned, trusted, first, dependent, last).Code, 2)
	r.refused("either", "retry")
	r.refused("either", "retry", first, "--failed")
	Want(t, "what failed in the future", r.ok("retry", "--failed", "--since", "2200-01-01"), "")

	t.Setenv("H2C_KEY", Decode[Object](t, r.ok("key", "add", "agent", "--json"))["key"].(string))
	got := r.try("retry", "--failed")
	WantText(t, got.Stderr, trusted+" was not retried", abandoned+" is left")
	ids := strings.Fields(got.Stdout)
	var retried []string
	for _, id := range ids {
		retried = append(retried, r.await(id, api.StatusDone).RetryOf)
	}
	Want(t, "exit code, and what was retried", []any{got.Code, retried}, []any{1, []string{first, dependent, last}})

	t.Setenv("H2C_KEY", "")
	got = r.try("retry", ids[0], trusted, cancelled)
	WantText(t, got.Stderr, ids[0]+" was not retried")
	again := strings.Fields(got.Stdout)
	Want(t, "retries by id, one with a dependent", len(again), 3)
	Want(t, "the retry is listed", slices.Contains(again, r.await(trusted, api.StatusFailed).RetriedBy), true)
	Want(t, "what is left", r.ok("retry", "--failed"), "")
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	r := newRig(t).serve()
	r.Write("big", strings.Repeat("x", 7<<20))
	r.refused("12 MB", "run", "--attach", "big", "--attach", "big", "x")
	r.refused("nowhere.png", "run", "--attach", "nowhere.png", "x")
	r.refused("output-schema", "run", "--output-schema", `{"type":`, "x")
	r.refused("worktree-of", "run", "--worktree-of", "", "x")
	r.refused("approve_all", "run", "--mode", "yolo", "x")
	r.refused("say what to do", "run")
	r.refused("nothing to say", "say", "task_1")
	Want(t, "tasks", r.ids(), nil)

	id := r.detach("--allow", "Bash(echo a,b)", "--allow", "WebSearch", r.writes("a", "x"))
	Want(t, "rules", r.await(id, api.StatusWaiting).Allow, []string{"Bash(echo a,b)", "WebSearch"})
	r.Write("plan.md", "Do it.")
	r.refused("no plan", "approve", id, "--plan", "plan.md")
	r.refused("rules go with --always", "approve", id, "req_1", "Bash")
	r.refused("still waiting", "attach", id)
}

func TestDenialsAreShownWhereverTheOutcomeIs(t *testing.T) {
	r := newRig(t).serve("--approval-timeout", "1ms")
	WantText(t, r.try("run", r.writes("a.txt", "x")+r.writes("b.txt", "x")).Stderr, "nobody answered", "✓ done · 2 denied")

	id := r.ids()[0]
	WantText(t, r.try("logs", id).Stderr, "✓ done · 2 denied")
	WantText(t, r.ok("tasks"), "done, 2 denied")
	Want(t, "denials that wait names", strings.Count(r.ok("wait", id), "Denied: Write"), 2)
	for _, args := range [][]string{{"tasks"}, {"logs", id}, {"wait", id}, {"run", r.writes("a.txt", "x") + r.writes("b.txt", "x")}} {
		WantText(t, r.ok(append(args, "--json")...), `"denied_count":2`)
	}
}

func TestRunAtATypedAddressRidesOutAConnectionLostAtAnyStep(t *testing.T) {
	r := newRig(t).serve()
	inbox, err := url.Parse(r.url)
	sandbox.Must(t, err)
	var cut sync.Map // the first reply on each route is lost
	proxy := httputil.NewSingleHostReverseProxy(inbox)
	proxy.ModifyResponse = func(response *http.Response) error {
		if _, again := cut.LoadOrStore(response.Request.URL.Path, true); !again && response.Request.URL.Path != "/health" {
			return io.ErrUnexpectedEOF
		}
		return nil
	}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	lossy := httptest.NewUnstartedServer(proxy)
	lossy.Config.SetKeepAlivesEnabled(false) // or Go's client would repeat a GET by itself
	lossy.Start()
	defer lossy.Close()

	r.refused("needs a key", "tasks", "--url", r.url) // a typed address never gets the owner's
	t.Setenv("H2C_KEY", r.key+"\n")
	r.refused("not an address", "tasks", "--url", inbox.Host)
	got := r.try("-C", "/", "run", "--url", lossy.URL+"/", "@@say 1 0 once")
	Want(t, "stdout, exit code and tasks", []any{got.Stdout, got.Code, len(r.ids())}, []any{"once\n", 0, 1})
	Want(t, "reconnections", strings.Count(got.Stderr, "reconnecting"), 2)
}

func TestTheTasksOfAllProjectsArePagedAndFiltered(t *testing.T) {
	r := newRig(t)
	r.refused("has had no tasks", "report")
	r.Write("~/other/file", "")
	r.serve().serve("-C", r.Path("~/other"))
	var chores []string
	for _, dir := range []string{r.Project, r.Path("~/other"), r.Project} {
		id := r.detach("-C", dir, "a chore")
		r.ok("wait", "-C", dir, id)
		chores = slices.Insert(chores, 0, id)
	}
	r.ok("run", "something else")

	var ids []string
	for cursor := new(""); cursor != nil; {
		page := Decode[api.TaskListResult](t, r.ok("tasks", "--all", "--json", "--search", "chore", "-n", "1", "--cursor", *cursor))
		ids, cursor = append(ids, idsOf(page)...), page.NextCursor
	}
	Want(t, "pages", ids, chores)
	Want(t, "one project's", idsOf(Decode[api.TaskListResult](t, r.ok("tasks", "--all", "--json", "--project", "other"))), chores[1:2])
}

func TestPruneCountsInPlainEnglish(t *testing.T) {
	r := newRig(t).serve()
	r.ok("run", "hello")
	Want(t, "what it says", r.ok("prune", "--older-than", "0"), "Removed 1 task and 0 worktrees.\n")
}
