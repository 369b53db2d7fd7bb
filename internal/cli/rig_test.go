package cli_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/cli"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

func TestMain(m *testing.M) {
	worker.Main() // for its version
	claude.Spawn = func(spec supervisor.Spec) (claude.Process, supervisor.Streams, error) {
		w := worker.StartInside(spec)
		return w, w.Streams, nil
	}
	m.Run()
}

// A rig runs h2c's commands, its inbox and the stand-in for Claude Code in this process.
// It takes over the process's arguments, streams and environment, so its tests are not parallel.
type rig struct {
	*sandbox.Sandbox
	t     *testing.T
	stdin string // of the commands that follow

	url, key string      // of the latest inbox
	inbox    *api.Client // for what others do while a command runs
}

func newRig(t *testing.T) *rig {
	r := &rig{Sandbox: sandbox.Enter(t), t: t}
	t.Setenv("H2C_CLAUDE", worker.Install(t))
	args, stdin, stdout, stderr := os.Args, os.Stdin, os.Stdout, os.Stderr
	t.Cleanup(func() { os.Args, os.Stdin, os.Stdout, os.Stderr = args, stdin, stdout, stderr })
	return r
}

// serve runs an inbox until the test ends.
func (r *rig) serve(flags ...string) *rig {
	r.t.Helper()
	stdout, _, exit := r.start(append([]string{"serve", "--json", "--warm", "0", "--port", QuietPort()}, flags...)...)
	stdout.Await("\n", 1)
	status := Decode[generated.Status](r.t, stdout.String())
	r.t.Cleanup(func() {
		r.ok("disable", "-C", status.Project)
		Want(r.t, "exit code of the inbox", exit(), 0)
	})
	r.url, r.key = status.URL, strings.TrimSpace(r.Read("~/.h2c/key"))
	r.inbox = api.NewClient(r.url, &http.Client{Transport: &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: r.key})}})
	return r
}

// launch starts a command on these streams. Exit waits for its code.
func launch(stdin, stdout, stderr *os.File, args []string) (exit func() int) {
	os.Args, os.Stdin, os.Stdout, os.Stderr = append([]string{"h2c"}, args...), stdin, stdout, stderr
	code := make(chan int, 1)
	go func() { code <- cli.Main() }()
	return func() int { return <-code }
}

func (r *rig) start(args ...string) (stdout, stderr *Printout, exit func() int) {
	r.t.Helper()
	var copying sync.WaitGroup
	collect := func() (*Printout, *os.File) {
		printout := &Printout{T: r.t}
		from, to, err := os.Pipe()
		sandbox.Must(r.t, err)
		copying.Go(func() {
			defer from.Close()
			_, _ = io.Copy(printout, from)
		})
		return printout, to
	}
	stdin, feed, err := os.Pipe()
	sandbox.Must(r.t, err)
	_, _ = feed.WriteString(r.stdin) // a short text fits
	feed.Close()
	stdout, out := collect()
	stderr, log := collect()
	wait := launch(stdin, out, log, args)
	return stdout, stderr, func() int {
		code := wait()
		_, _, _ = stdin.Close(), out.Close(), log.Close()
		copying.Wait()
		return code
	}
}

// try runs a command, whatever comes of it.
func (r *rig) try(args ...string) Outcome {
	stdout, stderr, exit := r.start(args...)
	code := exit()
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

// ok returns the stdout of a command that must succeed.
func (r *rig) ok(args ...string) string {
	r.t.Helper()
	got := r.try(args...)
	if got.Code != 0 {
		r.t.Fatalf("h2c %q: %+v", args, got)
	}
	return got.Stdout
}

// refused runs a command that must fail and say so in these words.
func (r *rig) refused(words string, args ...string) {
	r.t.Helper()
	got := r.try(args...)
	Want(r.t, "exit code of h2c "+strings.Join(args, " "), got.Code, 1)
	WantText(r.t, got.Stdout+got.Stderr, words)
}

// detach hands over a task, and returns its id.
func (r *rig) detach(args ...string) string {
	r.t.Helper()
	return strings.TrimSpace(r.ok(append([]string{"run", "--detach"}, args...)...))
}

// await returns a task once it has ended or needs an answer, and then it must have this status.
func (r *rig) await(id string, status api.Status) api.Task {
	r.t.Helper()
	output, err := r.inbox.TaskOutput(r.t.Context(), api.TaskOutputArgs{TaskID: id, Wait: 60})
	sandbox.Must(r.t, err)
	if output.Task.Status != status {
		r.t.Fatalf("want a task that is %s, got %s", status, Encode(output.Task))
	}
	return output.Task
}

// ids lists the tasks, newest first.
func (r *rig) ids() []string {
	r.t.Helper()
	page, err := r.inbox.TaskList(r.t.Context(), api.TaskListArgs{})
	sandbox.Must(r.t, err)
	return idsOf(page)
}

func idsOf(page api.TaskListResult) (ids []string) {
	for _, task := range page.Tasks {
		ids = append(ids, task.ID)
	}
	return ids
}

func (r *rig) writes(name, content string) string {
	return Tool("Write", Object{"file_path": r.Path(name), "content": content})
}
