package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// An enabler starts the inbox or the hub that a scenario's tasks go to. The flags are the inbox's.
type enabler func(flags ...string) *Caller

// onBoth runs a scenario against a user's inbox, and against a hub whose one node that is.
func onBoth(t *testing.T, newUser func(*testing.T) *User, scenario func(*testing.T, *User, enabler)) {
	t.Parallel()
	t.Run("inbox", func(t *testing.T) {
		t.Parallel()
		u := newUser(t)
		scenario(t, u, u.Enable)
	})
	t.Run("hub", func(t *testing.T) {
		t.Parallel()
		u := newUser(t)
		scenario(t, u, func(flags ...string) *Caller {
			f := NewFleet(t)
			u.Enable(flags...)
			f.Join(u, "laptop")
			return f.Caller
		})
	})
}

func TestAfterAKillQueuedTasksRunInOrderAndStartedOnesDoNot(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	c := u.Enable()
	started := c.Create(Bash("echo started >> order")+"@@say 1 0 so far\n@@hang", "permission_mode", "bypass", "idempotency_key", "k")
	session := c.Speaking(started).SessionID
	var last string
	for _, word := range []string{"first", "second", "third"} {
		last = c.Create(Bash("echo "+word+" >> order"), "permission_mode", "bypass")
	}

	c.Kill()
	c = u.Enable()
	task := c.Failed(started, "interrupted")
	WantText(t, *task.Partial, "so far")
	Want(t, "session", task.SessionID, session)
	Want(t, "changes", task.Changes.Files, []api.FileChange{{Path: "order", Change: "added", Additions: 1}})
	Want(t, "the same request", c.Create(Bash("echo started >> order")+"@@say 1 0 so far\n@@hang", "skip_permissions", true, "idempotency_key", "k"), started)
	c.Done(last)
	Want(t, "order", u.Read("order"), "started\nfirst\nsecond\nthird\n")
}

func TestTasksShareAMachineAndAConversationTakesOneAtATime(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		u.Write("sub/a.txt", "a")
		c := enable("--max-concurrent", "2")
		first := c.Create("@@hang", "permission_mode", "read_only", "idempotency_key", "once")
		session := c.Speaking(first).SessionID
		Want(t, "the same request", c.Create("@@hang", "permission_mode", "read_only", "idempotency_key", "once"), first)
		c.Refused("/v1/task/create", Body("prompt", "other", "idempotency_key", "once"), 409, "conflict", first)
		c.Refused("/v1/task/create", Body("prompt", "x", "sessionId", session, "cwd", "sub"), 400, "invalid_request", "continues there")

		second := c.Create("@@turns", "sessionId", session, "permission_mode", "read_only", "cwd", "./")
		third := c.Create("@@turns", "sessionId", session, "permission_mode", "read_only")
		Want(t, "blocked by", c.Peek(second).BlockedBy, []string{first})
		alone := c.Speaking(c.Create("@@hang")).ID
		behind := c.Create("hello")
		sandbox.Eventually(t, "it waits for the checkout", func() bool { return slices.Equal(c.Peek(behind).BlockedBy, []string{alone}) })

		dependent := c.Create("x", "after", []string{behind})
		c.Cancel(behind)
		c.Failed(dependent, api.FailureDependencyFailed)
		retry := c.Retry(behind)

		c.Cancel(first)
		Want(t, "results", []string{*c.Done(second).Result, *c.Done(third).Result}, []string{"turns=1", "turns=2"})
		c.Say(alone, "@@seen notes.txt", "interrupt", true, "attachments", Attach("notes.txt", "x"))
		Want(t, "steered", *c.Done(alone).Result, "seen=notes.txt")
		c.Refused("/v1/task/message", Body("task_id", alone, "text", "late"), 409, "already_ended", "follow-up")
		Want(t, "what the retry brought back", c.Done(retry.Dependents[0]).RetryOf, dependent)
	})
}

func TestDisableInterruptsAndQueuedTasksWaitUpToTheirTTL(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	running, queued := c.Create("@@hang"), c.Create("@@hang")
	stale := c.Create("@@mark " + u.Path("ran"))
	var last Event
	sandbox.Must(t, c.Follow(running, 0, func(e Event) bool {
		if last = e; e.Chunk != nil {
			WantText(t, u.H2C("disable"), "1 interrupted, 2 queued")
		}
		return true
	}))
	Want(t, "the stream's last event", last.Failed.Failure, "interrupted")

	u.Enable().Speaking(queued)
	u.H2C("disable")
	c = u.Enable("--queue-ttl", "1ms")
	c.Failed(stale, "expired")
	Want(t, "the expired task ran", u.Exists("ran"), false)
}

func TestListingPagesNewestFirst(t *testing.T) {
	t.Parallel()
	c := NewStandInUser(t).Enable()
	ids := []string{c.Create("@@hang")}
	for range 6 {
		ids = append(ids, c.Create("queued"))
	}
	c.Speaking(ids[0])
	c.Cancel(ids[3])
	slices.Reverse(ids)

	var listed []string
	for cursor := new(""); cursor != nil; {
		page := c.List("limit=3&cursor=" + *cursor)
		for _, task := range page.Tasks {
			listed = append(listed, task.ID)
		}
		cursor = page.NextCursor
		c.Create("newer tasks shift no page")
	}
	Want(t, "all", listed, ids)
	Want(t, "failed", c.List("status=failed").Tasks[0].ID, ids[3])
	c.Refused("/v1/tasks?cursor=x", "", 400, "invalid_request", "cursor")

	brief := Decode[Object](t, c.OK("/v1/task?task_id="+ids[0], ""))
	Want(t, "a queued task", []any{brief["id"], brief["status"], brief["usage"], brief["created"].(float64) > 1e12}, []any{ids[0], "queued", nil, true})
}

func TestADamagedDatabaseIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	u.Enable()
	u.H2C("disable")
	paths, _ := filepath.Glob(u.Path("~/.h2c/projects/*/tasks.db"))
	garbage := string(slices.Repeat([]byte("not a database "), 1000))
	sandbox.Must(t, os.WriteFile(paths[0], []byte(garbage), 0o600))

	u.Refused(paths[0]+" is damaged", "enable")
	WantText(t, u.H2C("status"), "h2c stopped", "damaged")
	Want(t, "untouched", u.Read(paths[0]) == garbage, true)
}
