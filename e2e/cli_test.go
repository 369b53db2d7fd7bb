package e2e

import (
	"net/http"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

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

func TestARunsDenialsReachTheWindowAndTheWebhook(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	hook := u.Receiver(http.StatusOK)
	c := u.Enable("--warm", "0", "--approval-timeout", "1ms")
	got := u.Try("run", u.Writes("a.txt", "x")+u.Writes("b.txt", "x")+"@@say 3 0 ab")
	Want(t, "stdout and exit code", []any{got.Stdout, got.Code}, []any{"ababab\n", 0})
	WantText(t, got.Stderr, "✓ done · 2 denied")

	id := c.List("").Tasks[0].ID
	w := newWindow(u)
	WantText(t, string(w.call("prompts/get", Object{"name": "review_task", "arguments": Object{"task_id": id}})), "2 of its tool calls denied")
	WantText(t, string(w.call("resources/read", Object{"uri": "h2c://tasks/" + id})), `\"denied_count\":2`)

	var delivery string
	for n := 1; !strings.Contains(delivery, "task.done"); n++ {
		delivery = hook.Await(&hook.Accepted, n)[n-1]
	}
	WantText(t, delivery, "2 of its tool calls denied", `"denied_count":2`)
	WantText(t, c.OK("/v1/task?task_id="+id, ""), `"denied_count":2`)
}

func TestFollowersReconnectWithNothingLostOrRepeated(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable("--warm", "0")
	id := c.Create("@@say 10000 10 x")
	logs, stdout, stderr := u.Start("logs", "-f", id)
	run, answer, _ := u.Start("run", "@@say 1 0 later")
	stdout.Await("x", 5)
	sandbox.Eventually(t, "the run is queued", func() bool { return len(c.List("").Tasks) == 2 })

	c.Kill()
	stderr.Await("reconnecting", 1)
	c = u.Enable("--warm", "0")
	Want(t, "exit codes", []int{ExitCode(logs), ExitCode(run)}, []int{0, 0})
	Want(t, "text", stdout.String(), *c.Failed(id, "interrupted").Partial+"\n")
	Want(t, "the answer to the run", answer.String(), "later\n")
}
