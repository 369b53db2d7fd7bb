package hub

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/hub/node"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

func TestMain(m *testing.M) {
	supervisor.Main()
	claude.Spawn = func(spec supervisor.Spec) (claude.Process, supervisor.Streams, error) {
		w := worker.StartInside(spec)
		return w, w.Streams, nil
	}
	sandbox.Main(m)
}

// An inbox is a real node, with the stand-in for Claude Code in this process.
type inbox struct {
	*runner.Runner
	rig        *rig
	user       *sandbox.Sandbox
	link       *node.Link
	membership relay.Membership
}

func (r *rig) inbox(name string, changes ...func(*config.Settings)) *inbox {
	r.t.Helper()
	return r.inboxWith(r.invitation(), name, changes...)
}

func (r *rig) inboxWith(invitation relay.Credential, name string, changes ...func(*config.Settings)) *inbox {
	r.t.Helper()
	n := &inbox{rig: r, user: sandbox.New(r.t)}
	options := runner.Options{
		Project:  project.Project{Dir: n.user.Project, Home: home.Dir(n.user.Path("~/.h2c"))},
		Settings: config.Default(), Env: n.user.Environ(), Log: slog.New(slog.DiscardHandler),
	}
	options.Settings.Claude, options.Settings.Warm = worker.Install(r.t), 0
	for _, change := range changes {
		change(&options.Settings)
	}
	sandbox.Must(r.t, options.Project.Prepare())
	options.Store = openStore(r.t, options.Project)
	_, err := node.Join(r.t.Context(), options.Store, invitation, relay.Profile{Name: name, Projects: []string{"shop"}})
	sandbox.Must(r.t, err)
	membership, err := node.Membership(options.Store)
	sandbox.Must(r.t, err)
	n.membership = *membership

	n.start(options)
	r.t.Cleanup(func() {
		n.cut()
		n.stop()
		n.Store.Close()
	})
	n.awaitNote("connected")
	return n
}

func (n *inbox) start(options runner.Options) {
	var err error
	n.Runner, err = runner.Open(n.rig.t.Context(), options)
	sandbox.Must(n.rig.t, err)
	n.link = node.Open(n.Queue)
}

func (n *inbox) stop() {
	n.Close()
	n.link.Close()
}

// relink makes the node hang up without a word, and go by this membership.
func (n *inbox) relink(membership *relay.Membership) {
	sandbox.Must(n.rig.t, n.Store.SetNote("hub", membership))
	n.link.Restart()
}

func (n *inbox) cut() { n.relink(nil) }

// mend connects the node to wherever its hub listens now.
func (n *inbox) mend() {
	n.membership.Credential.URL = n.rig.broker.url
	n.relink(&n.membership)
}

// fallSilent cuts the link, and has the hub count this long since the node's last word.
func (n *inbox) fallSilent(silence time.Duration) {
	r, id := n.rig, n.membership.Credential.ID
	n.cut()
	sandbox.Eventually(r.t, "its connection is gone", func() bool {
		open, err := r.broker.server.Connz(&server.ConnzOptions{User: id, Username: true})
		return err == nil && len(open.Conns) == 0
	})
	answered := make(chan struct{})
	sandbox.Must(r.t, r.broker.js.Conn().Flush())
	sandbox.Must(r.t, r.broker.js.Conn().Barrier(func() { close(answered) }))
	<-answered

	r.with(func() { r.members[id].silence = silence })
	r.checkMembers(0)
}

// beatUntil has the node beat ahead of its time, until a condition holds.
func (n *inbox) beatUntil(what string, holds func() bool) {
	n.rig.t.Helper()
	sandbox.Eventually(n.rig.t, what, func() bool {
		n.Queue.Changed()
		return holds()
	})
}

func (n *inbox) awaitNote(words string) {
	n.rig.t.Helper()
	sandbox.Eventually(n.rig.t, "the node says "+words, func() bool { return strings.Contains(n.link.Describe(), words) })
}

func (n *inbox) writes(name, content string) string {
	return Tool("Write", Object{"file_path": n.user.Path(name), "content": content})
}

// A caller uses the queue of a hub or of a node. Its methods take more fields as name and value.
type caller struct {
	task.Caller
	t     *testing.T
	queue func() *queue.Queue // which a restart replaces
}

var owner = task.Caller{Name: "owner", Approver: true}

func (r *rig) caller(t *testing.T) caller {
	return caller{owner, t, func() *queue.Queue { return r.Queue }}
}

func (n *inbox) caller(t *testing.T) caller {
	return caller{owner, t, func() *queue.Queue { return n.Queue }}
}

func (c caller) withoutApprove() caller {
	c.Caller = task.Caller{Name: "submitter"}
	return c
}

func (c caller) try(prompt string, fields ...any) (string, error) {
	request, err := task.NewRequest(c.Caller, Decode[api.TaskCreateArgs](c.t, Body("prompt", prompt, fields...)))
	sandbox.Must(c.t, err)
	return c.queue().Submit(c.t.Context(), request)
}

func (c caller) create(prompt string, fields ...any) string {
	c.t.Helper()
	id, err := c.try(prompt, fields...)
	sandbox.Must(c.t, err)
	return id
}

func (c caller) retry(id string) (retryID string, dependents []string) {
	c.t.Helper()
	retryID, dependents, err := c.queue().Retry(c.t.Context(), c.Caller, id)
	sandbox.Must(c.t, err)
	return retryID, dependents
}

func (c caller) answer(request api.PermissionRequest, behavior string, fields ...any) error {
	args := Decode[api.TaskPermissionArgs](c.t, AnswerTo(request, behavior, fields...))
	return c.queue().Answer(c.t.Context(), task.Answer{Args: args, Caller: c.Name})
}

func (c caller) say(id, text string, fields ...any) (messageID string) {
	c.t.Helper()
	message, err := task.NewMessage(c.Caller, Decode[api.TaskMessageArgs](c.t, Body("task_id", id, append(fields, "text", text)...)))
	sandbox.Must(c.t, err)
	_, err = c.queue().Do(c.t.Context(), task.Operation{TaskID: id, Caller: c.Caller, Message: &message})
	sandbox.Must(c.t, err)
	return message.ID
}

func (c caller) peek(id string) api.Task {
	c.t.Helper()
	shown, err := c.queue().Store.Task(id, store.Limit{})
	sandbox.Must(c.t, err)
	c.queue().Explain(&shown)
	return shown
}

// until waits for a task to end or need an answer, and then it must have this status and failure.
func (c caller) until(id string, status api.Status, failure api.Failure) api.Task {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	_, err := c.queue().Store.Await(ctx, id, func(now api.Status) bool { return store.Ended(now) || now == api.StatusWaiting })
	sandbox.Must(c.t, err)
	shown := c.peek(id)
	if shown.Status != status || shown.Failure != failure {
		c.t.Fatalf("want a task that is %s %s, got %.3000s", status, failure, Encode(shown))
	}
	return shown
}

func (c caller) done(id string) api.Task {
	c.t.Helper()
	return c.until(id, api.StatusDone, "")
}

func (c caller) failed(id string, failure api.Failure) api.Task {
	c.t.Helper()
	return c.until(id, api.StatusFailed, failure)
}

func (c caller) asked(id string) api.PermissionRequest {
	c.t.Helper()
	return c.until(id, api.StatusWaiting, "").Pending[0]
}

func (c caller) speaking(id string) string {
	c.t.Helper()
	sandbox.Eventually(c.t, id+" has text", func() bool { return *c.peek(id).Result != "" })
	return id
}

func (c caller) blocked(id, words string) {
	c.t.Helper()
	sandbox.Eventually(c.t, id+" waits for: "+words, func() bool { return strings.Contains(c.peek(id).BlockedReason, words) })
}

// events returns a task's log, once it has ended.
func (c caller) events(id string) (events []api.Event) {
	c.t.Helper()
	for batch, err := range c.queue().Store.Follow(c.t.Context(), id, 0) {
		sandbox.Must(c.t, err)
		for _, entry := range batch {
			events = append(events, entry.Event)
		}
	}
	return events
}

func (c caller) patch(id string) string {
	c.t.Helper()
	patch, _, err := c.queue().Store.Text(id, store.Patch, store.Span{})
	sandbox.Must(c.t, err)
	return patch
}

func (c caller) wantError(err, kind error, words string) {
	c.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		c.t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

// newFleet returns a hub with one real node, and a caller of each.
func newFleet(t *testing.T, changes ...func(*config.Settings)) (r *rig, n *inbox, far, local caller) {
	t.Helper()
	t.Parallel()
	r = newRig(t)
	n = r.inbox("laptop", changes...)
	return r, n, r.caller(t), n.caller(t)
}
