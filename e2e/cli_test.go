package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted"
)

func TestRunStreamsAndExitsWithTheOutcome(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	u.Refused("h2c enable", "run", "hello")
	u.Write("deep/down/notes.txt", "x")
	u.Enable()

	got := u.Try("-C", "deep/down", "run", u.Reads("deep/down/notes.txt")+"@@say 3 0 ab")
	Want(t, "stdout and exit code", []any{got.Stdout, got.Code}, []any{"ababab\n", 0})
	WantText(t, got.Stderr, "● Read "+u.Path("deep/down/notes.txt"), "✓ done", "--session ")

	WantText(t, got.Stderr, "in the project "+u.Project)
	WantText(t, u.H2C("-C", "deep/down", "status"), "h2c running")

	got = u.Try("run", "@@http 400")
	Want(t, "exit code of a failure", got.Code, 2)
	WantText(t, got.Stderr, "api_error")
	u.Refused("approve_all", "run", "--mode", "yolo", "x")

	piped := u.H2CCommand("run")
	piped.Stdin = strings.NewReader("\uFEFF@@echo\n你好")
	Want(t, "a piped prompt", u.RunCommand(piped).Stdout, scripted.Digest("@@echo\n你好")+"\n")

	lines := strings.Split(strings.TrimSpace(u.H2C("run", "--json", "hello")), "\n")
	Want(t, "the last JSON line", Decode[Object](t, lines[len(lines)-1])["type"], "done")
}

func TestDetachWaitApproveDenyAndCancel(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	id := strings.TrimSpace(u.H2C("run", "--detach", u.Writes("a.txt", "first\n")+u.Writes("b.txt", "second\n")))

	waiting := u.Try("wait", id)
	Want(t, "exit code while waiting", waiting.Code, 3)
	WantText(t, waiting.Stdout, "h2c approve "+id+" req_", "first")
	WantText(t, u.H2C("tasks", "--status", "waiting"), id, "waiting")
	WantText(t, u.Try("logs", id).Stderr, "● Write", "waiting for")
	u.H2C("approve", id, "--input", Body("file_path", u.Path("a.txt"), "content", "changed\n"))

	request := Decode[api.Task](t, u.Try("wait", id, "--json").Stdout).Pending[0]
	Want(t, "reply", Decode[Object](t, u.H2C("deny", id, request.RequestID, "-m", "enough", "--json"))["status"], "responded")
	WantText(t, u.H2C("wait", id), "enough", "Denied: Write")
	WantText(t, u.H2C("diff", id), "+changed")
	u.Refused("not waiting", "approve", id)

	id = c.Create("@@hang")
	u.H2C("cancel", id)
	Want(t, "exit code after a cancel", u.Try("wait", id).Code, 2)
	u.Refused("no task", "wait", "task_1")
	WantText(t, u.H2C("__complete", "logs", ""), id)
	WantText(t, u.H2C("completion", "bash"), "__start_h2c")
}

func TestRunAsksAtATerminal(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	u.Enable()
	question := Tool("AskUserQuestion", Object{"questions": []Object{{"question": "Which?", "options": []Object{{"label": "Red"}, {"label": "Teal"}}}}})
	cmd := u.H2CCommand("run", u.Writes("yes.txt", "a\u200bb")+u.Writes("no.txt", "x")+u.Writes("phone.txt", "x")+question)
	keyboard, shown := u.OnTerminal(cmd)

	shown.Await("Allow Write?", 1)
	WantText(t, shown.String(), `a\u200bb`)
	keyboard.Press("yes but\n")
	shown.Await("Allow Write?", 2)
	keyboard.Press("y\n")
	shown.Await("Allow Write?", 3)
	c := u.Enable("--hosts", "example.com") // which drops every connection
	keyboard.Press("n, wrong name\n")
	shown.Await("Allow Write?", 4)
	c.Answer(c.Asked(c.List("").Tasks[0].ID), "allow")
	shown.Await("A number", 1)
	keyboard.Press("2\n")

	Want(t, "exit code", ExitCode(cmd), 0)
	shown.Await("✓ done", 1)
	WantText(t, *c.Done(c.List("").Tasks[0].ID).Result, "wrong name", "Teal")
	Want(t, "files", []bool{u.Exists("yes.txt"), u.Exists("no.txt"), u.Exists("phone.txt")}, []bool{true, false, true})
}

func TestRunInTheBackgroundOfATerminalIsNotStopped(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	shell := u.Command("bash", "-mc", `h2c run "$0" & wait $!`, u.Writes("new.txt", "x"))
	_, shown := u.OnTerminal(shell)
	shown.Await("Allow Write?", 1)
	c.Answer(c.Asked(c.List("").Tasks[0].ID), "allow")
	Want(t, "exit code", ExitCode(shell), 0)
}

func TestRunReadsAShellsStdinOrDoesWithoutIt(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable("--claude", "nowhere") // so the tasks stay queued
	u.Write("file", "FILE")
	for script, wanted := range map[string]string{
		`echo LOG | h2c run -d Explain this`: "Explain this\n\nLOG\n",
		`h2c run -d Explain < file`:          "Explain\n\nFILE",
		`h2c run -d Explain 0> /dev/null`:    "Explain", // as nohup leaves it
		`h2c run -d Explain <&-`:             "Explain",
	} {
		id := strings.TrimSpace(u.Run("sh", "-c", script))
		Want(t, script, Decode[api.TaskTextResult](t, c.OK("/v1/task/text?part=prompt&task_id="+id, "")).Text, wanted)
	}
}

func TestDenialsAreShownWhereverTheOutcomeIs(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	hook := u.Receiver(http.StatusOK)
	c := u.Enable("--approval-timeout", "1ms")
	WantText(t, u.Try("run", u.Writes("a.txt", "x")+u.Writes("b.txt", "x")).Stderr, "nobody answered", "✓ done · 2 denied")

	id := c.List("").Tasks[0].ID
	WantText(t, u.Try("logs", id).Stderr, "✓ done · 2 denied")
	WantText(t, u.H2C("tasks"), "done, 2 denied")
	Want(t, "denials that wait names", strings.Count(u.H2C("wait", id), "Denied: Write"), 2)
	w := newWindow(u)
	WantText(t, string(w.call("prompts/get", Object{"name": "review_task", "arguments": Object{"task_id": id}})), "2 of its tool calls denied")
	WantText(t, string(w.call("resources/read", Object{"uri": "h2c://tasks/" + id})), `\"denied_count\":2`)

	var delivery string
	for n := 1; !strings.Contains(delivery, "task.done"); n++ {
		delivery = hook.Await(&hook.Accepted, n)[n-1]
	}
	WantText(t, delivery, "2 of its tool calls denied")
	for _, text := range []string{delivery, u.H2C("tasks", "--json"), u.H2C("logs", id, "--json"), u.H2C("wait", id, "--json"), c.OK("/v1/task?task_id="+id, "")} {
		WantText(t, text, `"denied_count":2`)
	}
	WantText(t, u.H2C("run", "--json", u.Writes("a.txt", "x")), `"denied_count":1`)
	WantNoText(t, u.Try("run", "hello").Stderr, "denied")
}

func TestAHubCountsItsNodesDenials(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t), "laptop")
	id := f.Create(u.Writes("a.txt", "x"))
	f.Answer(f.Asked(id), "deny")
	Want(t, "denied_count", f.Done(id).DeniedCount, 1)
	WantText(t, f.Run("tasks"), "done, 1 denied")
}

func TestFollowersReconnectWithNothingLostOrRepeated(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	id, queued := c.Create("@@say 100000 1 x"), c.Create("@@say 1 0 later")
	logs, stdout, stderr := u.Start("logs", "-f", id)
	run, _, _ := u.Start("run", "hello")
	stdout.Await("x", 50)
	sandbox.Eventually(t, "the run is queued", func() bool { return len(c.List("").Tasks) == 3 })

	c.Kill()
	stderr.Await("reconnecting", 1)
	c = u.Enable()
	Want(t, "exit codes", []int{ExitCode(logs), ExitCode(run)}, []int{0, 0})
	Want(t, "text", stdout.String(), *c.Failed(id, "interrupted").Partial+"\n")
	Want(t, "wait", u.H2C("wait", queued), "later\n")
}

func TestRunAtATypedAddressRidesOutAConnectionLostAtAnyStep(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	inbox, err := url.Parse(c.URL)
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

	u.Refused("needs a key", "tasks", "--url", c.URL) // a typed address never gets the owner's
	u.Env["H2C_KEY"] = c.Key + "\n"
	u.Refused("not an address", "tasks", "--url", inbox.Host)
	got := u.Try("-C", "/", "run", "--url", lossy.URL+"/", "@@say 1 0 once")
	Want(t, "stdout, exit code and tasks", []any{got.Stdout, got.Code, len(c.List("").Tasks)}, []any{"once\n", 0, 1})
	Want(t, "reconnections", strings.Count(got.Stderr, "reconnecting"), 2)
}

func TestTaskTextCannotControlTheTerminal(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	c := u.Enable()
	const hostile = "a\x1b]0;title\a\x1b[2Jb\u009b2J\u202ec\x7f\b"
	id := c.Create(hostile + "\n@@say 1 0 " + hostile + "\n" + u.Writes(hostile, hostile+"\r") + "@@say 1 0 " + hostile)
	request := c.Asked(id)
	output := []string{u.Try("wait", id).Stdout}
	c.Answer(request, "allow")
	c.Done(id)

	for _, args := range [][]string{{"logs", id}, {"wait", id}, {"tasks"}, {"__complete", "wait", ""}, {"wait", hostile}, {"logs", id, "--json"}, {"diff", id, "--json"}} {
		got := u.Try(args...)
		output = append(output, got.Stdout, got.Stderr)
	}
	cmd := u.H2CCommand("diff", id)
	_, shown := u.OnTerminal(cmd)
	Want(t, "exit code", ExitCode(cmd), 0)
	shown.Await(`\u000d`, 1)
	WantNoText(t, strings.Join(output, "")+shown.String(), "\x1b", "\a", "\u009b", "\u202e", "\x7f", "\b")
	Want(t, "JSON still means the same", *Decode[api.Task](t, u.H2C("wait", id, "--json")).Result, hostile)
	WantText(t, u.H2C("diff", id), hostile+"\r")
}

func TestOpenPrintsALinkThatWorksOnce(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	u.Write("~/browser", "#!/bin/sh\necho \"$1\" > \"$HOME/opened.tmp\" && mv \"$HOME/opened.tmp\" \"$HOME/opened\"\n")
	sandbox.Must(t, os.Chmod(u.Path("~/browser"), 0o755))
	u.Env["BROWSER"] = u.Path("~/browser")

	printed := u.H2C("open")
	sandbox.Eventually(t, "the browser opens", func() bool { return u.Exists("~/opened") })
	for _, link := range []string{printed, u.Read("~/opened")} {
		WantNoText(t, link, c.Key)
		_, code, _ := strings.Cut(strings.TrimSpace(link), c.URL+"/#code=")
		c.As(code).OK("/v1/session", "{}")
		c.As(code).Refused("/v1/session", "{}", 401, "unauthorized")
	}
}

func TestDoctorNamesEachFix(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	u.Env["H2C_PORT"] = QuietPort()
	WantText(t, u.H2C("doctor"), "✓ claude", "✓ port", "✓ git", "fix: h2c install")

	u.Write("~/.h2c/config.yaml", "claude: nowhere\nprot: 1")
	got := u.Try("doctor")
	Want(t, "exit code", got.Code, 1)
	WantText(t, got.Stdout, "✗ settings", "prot", "✗ file modes", "chmod", "✗ claude", "npm install")
}
