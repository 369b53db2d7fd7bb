package runner_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

func TestMain(m *testing.M) {
	supervisor.Main() // for checks
	claude.Spawn = spawnWatched
	sandbox.Main(m)
}

// A rig is a real runner, queue and store, with the stand-in for Claude Code in this process.
type rig struct {
	*runner.Runner
	t      *testing.T
	user   *sandbox.Sandbox
	caller task.Caller // of what follows
}

// inBubble runs a test in fake time, with the default settings after these changes.
func inBubble(t *testing.T, test func(*rig), changes ...func(*config.Settings)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, user: sandbox.New(t), caller: owner}
		options := runner.Options{
			Project:  project.Project{Dir: r.user.Project, Home: home.Dir(r.user.Path("~/.h2c"))},
			Settings: config.Default(), Env: r.user.Environ(), Log: slog.New(slog.DiscardHandler),
		}
		options.Settings.Claude = worker.Install(t)
		for _, change := range changes {
			change(&options.Settings)
		}
		sandbox.Must(t, options.Project.Prepare())
		r.openStore(&options)
		r.open(options)
		defer func() {
			r.Close()
			r.Store.Close()
		}()
		test(r)
	})
}

var (
	owner     = task.Caller{Name: "owner", Approver: true}
	submitter = task.Caller{Name: "submitter"}
)

func (r *rig) openStore(options *runner.Options) {
	var err error
	options.Store, err = store.Open(options.Project.Database())
	sandbox.Must(r.t, err)
}

func (r *rig) open(options runner.Options) {
	var err error
	r.Runner, err = runner.Open(r.t.Context(), options)
	sandbox.Must(r.t, err)
}

func (r *rig) restart(change func(*config.Settings)) {
	r.Close()
	options := r.Options
	change(&options.Settings)
	r.open(options)
}

// try takes more fields of task_create as name and value.
func (r *rig) try(prompt string, fields ...any) (string, error) {
	r.t.Helper()
	request, err := task.NewRequest(r.caller, Decode[api.TaskCreateArgs](r.t, Body("prompt", prompt, fields...)))
	sandbox.Must(r.t, err)
	return r.Queue.Submit(r.t.Context(), request)
}

func (r *rig) create(prompt string, fields ...any) string {
	r.t.Helper()
	id, err := r.try(prompt, fields...)
	sandbox.Must(r.t, err)
	return id
}

func (r *rig) wantRefused(kind error, words string, fields ...any) {
	r.t.Helper()
	_, err := r.try("x", fields...)
	r.wantError(err, kind, words)
}

func (r *rig) wantError(err, kind error, words string) {
	r.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		r.t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

// peek returns a task once nothing more happens without time passing.
func (r *rig) peek(id string) api.Task {
	r.t.Helper()
	synctest.Wait()
	shown, err := r.Store.Task(id, store.Limit{})
	sandbox.Must(r.t, err)
	r.Queue.Explain(&shown)
	return shown
}

// until waits for a task to end or need an answer, and then it must have this status.
func (r *rig) until(id string, status api.Status) api.Task {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 2*time.Hour)
	defer cancel()
	_, err := r.Store.Await(ctx, id, func(now api.Status) bool { return store.Ended(now) || now == api.StatusWaiting })
	sandbox.Must(r.t, err)
	shown := r.peek(id)
	if shown.Status != status {
		r.t.Fatalf("want a task that is %s, got %.3000s", status, Encode(shown))
	}
	return shown
}

func (r *rig) done(id string) api.Task {
	r.t.Helper()
	return r.until(id, api.StatusDone)
}

func (r *rig) failed(id string, failure api.Failure) api.Task {
	r.t.Helper()
	shown := r.until(id, api.StatusFailed)
	Want(r.t, "the failure of a task that says "+*shown.Result, shown.Failure, failure)
	return shown
}

func (r *rig) asked(id string) api.PermissionRequest {
	r.t.Helper()
	return r.until(id, api.StatusWaiting).Pending[0]
}

// reply takes more fields of task_permission as name and value.
func (r *rig) reply(request api.PermissionRequest, behavior string, fields ...any) error {
	args := Decode[api.TaskPermissionArgs](r.t, AnswerTo(request, behavior, fields...))
	return r.Queue.Answer(r.t.Context(), task.Answer{Args: args, Caller: r.caller.Name})
}

func (r *rig) answer(request api.PermissionRequest, behavior string, fields ...any) {
	r.t.Helper()
	sandbox.Must(r.t, r.reply(request, behavior, fields...))
}

func (r *rig) say(id, text string, interrupt bool) error {
	message, err := task.NewMessage(r.caller, api.TaskMessageArgs{Text: text})
	sandbox.Must(r.t, err)
	message.Interrupt = interrupt
	_, err = r.Queue.Do(r.t.Context(), task.Operation{TaskID: id, Caller: r.caller, Message: &message})
	return err
}

// events yields a task's events up to its end.
func (r *rig) events(id string) iter.Seq[api.Event] {
	return func(yield func(api.Event) bool) {
		for batch, err := range r.Store.Follow(r.t.Context(), id, 0) {
			sandbox.Must(r.t, err)
			for _, entry := range batch {
				if !yield(entry.Event) {
					return
				}
			}
		}
	}
}

// allowAll returns the tools that a task asks about.
func (r *rig) allowAll(id string) (tools []string) {
	for e := range r.events(id) {
		if e.PermissionRequest != nil {
			tools = append(tools, e.PermissionRequest.ToolName)
			r.answer(*e.PermissionRequest, "allow")
		}
	}
	return tools
}

func (r *rig) writes(name string) string {
	return Tool("Write", Object{"file_path": r.user.Path(name), "content": "x"})
}

func (r *rig) reads(name string) string { return Tool("Read", Object{"file_path": r.user.Path(name)}) }

// took returns how long a task ran.
func took(shown api.Task) time.Duration {
	return (time.Duration(shown.Ended-shown.Started) * time.Millisecond).Round(time.Second)
}

func summarise(decisions []api.Decision) (lines []string) {
	for _, decision := range decisions {
		lines = append(lines, decision.ToolName+" by "+string(decision.By))
	}
	return lines
}
