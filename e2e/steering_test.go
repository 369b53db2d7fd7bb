//go:build e2e

package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

// messagesOf returns the ids of the messages that a task was sent, and of those that Claude took.
func messagesOf(events []Event) (sent, taken []string) {
	for _, e := range events {
		if e.Message != nil {
			sent = append(sent, e.Message.MessageID)
		}
		if e.MessageTaken != nil {
			taken = append(taken, e.MessageTaken.MessageID)
		}
	}
	return sent, taken
}

func TestAMessageReachesATaskThatIsQueuedRunningOrWaiting(t *testing.T) {
	onBoth(t, NewUser, func(t *testing.T, u *User, enable enabler) {
		c := enable()
		wantTaken := func(id string, messages ...string) {
			events := c.Events(id)
			WantOneEnding(t, events)
			sent, taken := messagesOf(events)
			Want(t, "sent and taken", [][]string{sent, taken}, [][]string{messages, messages})
		}

		running, queued := c.Create("@@hang"), c.Create("FIRST-WORDS")
		early := c.Say(queued, "@@seen FIRST-WORDS notes.txt", "attachments", Attach("notes.txt", "x"))
		c.Speaking(running)
		interrupt := c.Say(running, "@@say 1 0 steered", "interrupt", true)
		Want(t, "answers", []string{*c.Done(running).Result, *c.Done(queued).Result}, []string{"steered", "seen=FIRST-WORDS,notes.txt"})
		wantTaken(running, interrupt)
		wantTaken(queued, early)
		c.Refused("/v1/task/message", Body("task_id", running, "text", "late"), 409, "already_ended", "follow-up")

		waiting := c.Create(u.Writes("one", "x"))
		request := c.Asked(waiting)
		gentle := c.Say(waiting, "GENTLE-WORDS", "idempotency_key", "k")
		c.Say(waiting, "GENTLE-WORDS", "idempotency_key", "k")
		c.Answer(request, "allow")
		c.Done(waiting)
		wantTaken(waiting, gentle)
		if RealClaude {
			WantText(t, u.LastSent(), "GENTLE-WORDS")
		}

		waiting = c.Create(u.Writes("two", "x"))
		c.Asked(waiting)
		wantTaken(waiting, c.Say(waiting, "@@say 1 0 instead", "interrupt", true))
		task := c.Done(waiting)
		Want(t, "answer, denials and file", []any{*task.Result, task.DeniedCount, u.Exists("two")}, []any{"instead", int64(0), false})
	})
}

func TestAMessageOutlastsAKillAndAFailure(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	stuck, queued := c.Create(u.Writes("file", "x")), c.Create("x")
	c.Asked(stuck)
	c.Say(stuck, "@@say 1 0 passed on")
	c.Say(queued, "@@say 1 0 kept")
	c.Kill()

	c = u.Enable()
	Want(t, "answer", *c.Done(queued).Result, "kept")
	failed := c.Failed(stuck, api.FailureInterrupted)
	retried := c.Done(c.Retry(stuck).TaskID)
	Want(t, "the retry", []string{strings.TrimSpace(*retried.Result), retried.SessionID, retried.RetryOf}, []string{"passed on", failed.SessionID, stuck})
}
