package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestATaskCrossesTheHubAndIsApproved(t *testing.T) {
	t.Parallel()
	owner := NewBareUser(t)
	hook := owner.Receiver(http.StatusOK)
	f := FleetOf(owner)
	status := Decode[generated.Status](t, f.Run("status", "--json"))
	Want(t, "url", status.URL, f.URL)
	WantText(t, status.URL, "http://127.0.0.1:")
	f.Refused("/v1/task/create", Body("prompt", "x"), 400, "invalid_request", "h2c-hub invite")
	u := f.Join(NewUser(t).Repository(), "laptop")
	local := u.Enable()
	private := local.Create("the owner's own")
	local.Done(private)

	agent := f.As(strings.TrimSpace(f.Run("key", "add", "agent")))
	phone := f.As(strings.TrimSpace(f.Run("key", "add", "phone", "--scopes", "read,approve")))
	created := Decode[api.TaskCreateResult](t, agent.OK("/v1/task/create", Body("prompt", u.Writes("new.txt", "hello\n")+"@@say 3 1 fin")))
	Want(t, "project", created.Project, "shop")
	id := created.TaskID
	request := f.Asked(id)
	agent.Refused("/v1/task/permission", AnswerTo(request, "allow"), 403, "forbidden")
	phone.Refused("/v1/task/permission", AnswerTo(request, "allow", "answers", Object{"Why?": "x"}), 400, "invalid_request", "AskUserQuestion")
	Want(t, "written early", u.Exists("new.txt"), false)
	phone.OK("/v1/task/permission", Body("task_id", id, "behavior", "allow"))

	task := f.Done(id)
	Want(t, "task", []string{*task.Result, task.Project, task.Node, task.SubmittedBy, task.Approved[0].Caller, task.Changes.Files[0].Path},
		[]string{"finfinfin", "shop", "laptop", "agent", "phone", "new.txt"})
	Want(t, "the node's record of who approved", local.Peek(id).Approved, task.Approved)
	Want(t, "events", f.Events(id), local.Events(id))
	WantText(t, f.Patch(id), "+hello")
	phone.Answer(request, "allow")
	phone.Refused("/v1/task/permission", AnswerTo(request, "deny"), 409, "no_pending_request")
	WantText(t, hook.Await(&hook.Accepted, 1)[0], id, `"project":"shop"`)
	Want(t, "follow-up", *f.Done(f.Create("@@turns", "sessionId", task.SessionID)).Result, "turns=1")

	WantNoText(t, f.OK("/v1/tasks", ""), private)
	f.Refused("/v1/task/cancel", Body("task_id", private), 404, "not_found")
	f.Refused("/v1/task/create", Body("prompt", "x", "sessionId", local.Peek(private).SessionID), 404, "not_found")
	local.Refused("/v1/task/create", Body("prompt", "x", "label", "gpu"), 400, "invalid_request", "hub")
	Want(t, "an inbox's nodes", strings.TrimSpace(local.OK("/v1/nodes", "")), `{"nodes":[]}`)

	f.As("").Refused("/metrics", "", 401, "unauthorized")
	WantText(t, agent.OK("/metrics", ""), `h2c_tasks_ended_total{outcome="done",project="shop"} 2`, `h2c_queue_depth{project="shop"} 0`,
		`h2c_queue_wait_seconds_count{project="shop"} 2`, `h2c_approval_wait_seconds_count{project="shop"} 1`,
		`h2c_cost_usd_total{project="shop"} 0.`, `h2c_node_online{node="laptop"} 1`)
}

func TestEveryClientWorksAgainstTheHub(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t), "laptop", "--label", "gpu")
	WantText(t, NewAgent(f.Caller, "2025-11-25").OK("node_list", Object{}), `"name":"laptop"`, `"labels":["gpu"]`, `"slots":3`)
	WantText(t, f.Run("nodes"), "laptop", "shop", "0/3", "online")
	WantText(t, u.H2C("status"), "the node laptop", "connected")
	WantText(t, f.Run("status"), "h2c-hub running", "1 online of 1")
	WantText(t, f.Owner.RunCommand(f.Command()).Stderr, "already running")

	far := NewBareUser(t)
	far.Env["H2C_KEY"], far.Env["H2C_URL"] = f.Key, f.URL
	Want(t, "answer", far.H2C("run", "--project", "shop", "--label", "gpu", "@@say 1 0 far"), "far\n")

	first := f.Create("once", "idempotency_key", "k")
	Want(t, "the same task", f.Create("once", "idempotency_key", "k"), first)
	f.Refused("/v1/task/create", Body("prompt", "once", "idempotency_key", "k", "label", "gpu"), 409, "conflict")
	f.Done(first)
	WantText(t, f.Run("tasks"), "[shop on laptop] once")
	WantText(t, f.Run("prune", "--older-than", "0"), "Removed 2 tasks")
}

func TestTasksGoToANodeThatCanStartThem(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	small := NewStandInUser(t)
	small.Enable("--max-concurrent", "1", "--permission-modes", "approve,read_only")
	f.Join(small, "small")
	f.Join(NewStandInUser(t), "big", "--label", "gpu", "--project", "shop", "--project", "blog")

	f.Refused("/v1/task/create", Body("prompt", "x"), 400, "invalid_request", "which project", "blog, shop")
	f.Refused("/v1/task/create", Body("prompt", "x", "project", "shpo"), 400, "invalid_request", "shpo", "blog, shop")
	f.Refused("/v1/task/create", Body("prompt", "x", "node", "tiny"), 400, "invalid_request", "big, small")
	f.Refused("/v1/task/create", Body("prompt", "x", "node", "small", "project", "blog"), 400, "invalid_request", "small has shop")
	WantText(t, *f.Failed(f.Create("x", "node", "small", "permission_mode", "bypass"), "worker_error").Result, "limits permission_mode to approve")
	WantText(t, *f.Failed(f.Create("x", "node", "small", "cwd", ".."), "worker_error").Result, "not a directory inside the project")
	began := f.Done(f.Create("hello", "node", "small"))

	holder := f.Speaking(f.Create("@@hang", "project", "shop", "label", "gpu"))
	Want(t, "by label", holder.Node, "big")
	filler := f.Speaking(f.Create("@@hang", "project", "shop"))
	Want(t, "past the checkout that is taken", filler.Node, "small")
	Want(t, "to the free slot", f.Done(f.Create("x", "project", "shop", "permission_mode", "read_only")).Node, "big")

	blog := f.Create("x", "project", "blog")
	Want(t, "blocked by", f.Blocked(blog, "the checkout on big").BlockedBy, []string{holder.ID})
	followUp := f.Create("@@turns", "sessionId", began.SessionID, "permission_mode", "read_only")
	f.Blocked(followUp, "a free slot on small")
	f.Refused("/v1/task/create", Body("prompt", "x", "sessionId", began.SessionID, "node", "big"), 400, "invalid_request", "node small")
	unwanted := f.Create("x", "project", "shop", "label", "tpu")
	f.Blocked(unwanted, "the label tpu")
	f.Cancel(unwanted)
	f.Failed(unwanted, "cancelled")

	f.Cancel(holder.ID)
	Want(t, "once it returns", f.Peek(holder.ID).Failure, api.FailureCancelled)
	f.Done(blog)
	Want(t, "the follow-up, beside an idle node", f.Peek(followUp).Status, api.StatusQueued)
	f.Cancel(filler.ID)
	Want(t, "follow-up", *f.Done(followUp).Result, "turns=1")
	f.Refused("/v1/task/cancel", Body("task_id", followUp), 409, "already_ended")
}

func TestATaskThatNoNodeTakesExpires(t *testing.T) {
	t.Parallel()
	owner := NewBareUser(t)
	owner.Write("~/.h2c/config.yaml", "queue_ttl: 1h\nhub:\n  queue_ttl: 100ms\n")
	f := FleetOf(owner)
	f.Join(NewStandInUser(t), "laptop")
	WantText(t, *f.Failed(f.Create("x", "label", "gpu"), "expired").Result, "100ms")
}

func TestALostTaskThatNeedsAnAnswerIsStoppedWhenItsNodeReturns(t *testing.T) {
	t.Parallel()
	f := NewFleet(t, "--lost-after", "1s")
	u := NewStandInUser(t)
	link := f.JoinBehind(u, "laptop")
	id := f.Create(u.Writes("new.txt", "hello\n"))
	f.Asked(id)
	link.Cut()
	WantOneEnding(t, f.Events(id))
	session := f.Failed(id, "lost").SessionID
	f.Refused("/v1/task/diff?task_id="+id, "", 409, "no_diff", "lost")

	link.Mend()
	f.Done(f.Create("go on", "sessionId", session))
	WantText(t, f.Peek(id).Late.Result, "needed an answer")
	WantText(t, f.OK("/v1/task/text?part=late&task_id="+id, ""), "needed an answer")
}
