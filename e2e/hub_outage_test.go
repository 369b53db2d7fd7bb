//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestANodeWorksOnWithoutItsHubAndCatchesUp(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t), "laptop")
	local := u.Enable()
	talker, next := f.Create("@@say 400 2 x"), f.Create("@@say 1 0 next")
	f.Speaking(talker)
	f.Kill()
	local.Done(talker)
	WantText(t, u.H2C("status"), "trying to get back")
	WantText(t, u.H2C("prune", "--older-than", "0"), "Removed 0 tasks")

	f.Start()
	Want(t, "events", f.Events(talker), local.Events(talker))
	Want(t, "what was queued", *f.Done(next).Result, "next")
	sandbox.Eventually(t, "the node may forget them", func() bool {
		return strings.Contains(u.H2C("prune", "--older-than", "0", "--dry-run"), "remove 2 tasks")
	})
}

func TestAStoppedNodeSaysSoAndRejoins(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t), "laptop")
	running := f.Speaking(f.Create("@@hang")).ID
	u.H2C("disable")
	f.Failed(running, "interrupted")
	Want(t, "online", f.Nodes()["laptop"].Online, false)

	queued := f.Create("@@hang")
	f.Blocked(queued, "come online: laptop")
	local := u.Enable()
	f.Speaking(queued)
	local.Kill()
	u.Enable()
	f.Failed(queued, "interrupted")
}

func TestASilentNodesTaskIsLostAndItsResultComesLate(t *testing.T) {
	t.Parallel()
	f := NewFleet(t, "--lost-after", "3s")
	u := NewStandInUser(t).Repository()
	link := f.JoinBehind(u, "laptop")
	local := u.Enable()
	id := f.Create(u.Writes("new.txt", "hello\n")+"@@say 1 0 late news", "isolation", "shared")
	hanging := f.Speaking(f.Create("@@hang", "isolation", "shared")).ID
	request := f.Asked(id)
	spare := f.Join(NewStandInUser(t), "spare")

	link.Cut()
	f.Blocked(id, "silent since")
	f.Refused("/v1/task/permission", AnswerTo(request, "deny"), 503, "node_unreachable", "was not told")
	f.Refused("/v1/task/cancel", Body("task_id", hanging), 503, "node_unreachable", "once the node is back")
	events := f.Events(id)
	WantText(t, *f.Failed(id, "lost").Result, "laptop", "no other node")
	f.Refused("/v1/task/diff?task_id="+id, "", 409, "no_diff", "lost")
	f.Failed(hanging, "lost")
	local.Answer(request, "allow")
	local.Done(id)

	f.Kill()
	streams := f.Owner.Path("~/.h2c/hub/jetstream") // a hub replaces one that a kill has damaged, so nothing may rest on them
	sandbox.Must(t, os.Rename(streams, streams+".lost"))
	f.Start()
	link.Mend()
	sandbox.Eventually(t, "both results are in", func() bool { return f.Peek(id).Late != nil && f.Peek(hanging).Late != nil })
	task := f.Failed(id, "lost")
	Want(t, "late", fmt.Sprint(task.Late.Status, " ", task.Late.Result), "done late news")
	WantText(t, f.OK("/v1/task/text?part=late&task_id="+id, ""), "late news")
	WantText(t, f.Patch(id), "+hello")
	Want(t, "the cancel that waited", f.Peek(hanging).Late.Failure, api.FailureCancelled)
	Want(t, "events", f.Events(id), events)
	WantOneEnding(t, events)
	Want(t, "the other node's tasks", len(spare.Enable().List("").Tasks), 0)
}

func TestAnAnswerJustAfterARestartWaitsForTheNode(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t), "laptop")
	id := f.Create(u.Writes("new.txt", "hello\n"))
	request := f.Asked(id)
	f.Kill()
	f.Start()
	f.Answer(request, "allow")
	f.Done(id)
}

func TestAHubRestoredFromACopyLearnsWhatItsNodesDid(t *testing.T) {
	t.Parallel()
	owner, port := NewBareUser(t), QuietPort()
	f := FleetOf(owner, "--node-port", port)
	u := f.Join(NewStandInUser(t), "laptop")
	marks := u.Path("~/marks")
	running := f.Create(u.Writes("new.txt", "hello\n"))
	request := f.Asked(running)
	queued := f.Create("@@mark " + marks)
	f.Stop()
	owner.Run("cp", "-a", owner.Path("~/.h2c"), owner.Path("~/copy"))

	f.Start()
	f.Answer(request, "allow")
	f.Done(queued)
	f.Stop()
	owner.Run("rm", "-r", owner.Path("~/.h2c"))
	owner.Run("mv", owner.Path("~/copy"), owner.Path("~/.h2c"))
	f.Start()
	f.Done(f.Create("later"))
	f.Done(running)
	f.Done(queued)
	Want(t, "runs", strings.Count(u.Read(marks), "\n"), 1)
}
