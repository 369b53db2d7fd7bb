package e2e

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func idsOf(page api.TaskListResult) (ids []string) {
	for _, task := range page.Tasks {
		ids = append(ids, task.ID)
	}
	return ids
}

func TestTasksAreSearchedAndSummedUpOnEveryInterface(t *testing.T) {
	onBoth(t, NewStandInUser, func(t *testing.T, u *User, enable enabler) {
		u.Repository()
		c := enable("--warm", "0")
		u.Env["H2C_URL"], u.Env["H2C_KEY"] = c.URL, c.Key
		chore := c.Create(u.Writes("a", "x")+"@@say 1 0 Größe", "title", "Nightly chore")
		c.Answer(c.Asked(chore), "deny")
		answered := c.Done(chore)
		WantText(t, u.H2C("tasks"), "done, 1 denied")
		branch := c.Done(c.Create(Bash("echo x > new.txt"), "isolation", "worktree", "permission_mode", "bypass")).ID
		failed := c.Failed(c.Create("@@http 400"), "api_error").ID
		waiting := c.Asked(c.Create(u.Writes("other.txt", "x"))).TaskID

		for query, want := range map[string][]string{
			"search=" + url.QueryEscape(`"NIGHTLY" grösse`): {answered.ID}, "sessionId=" + answered.SessionID: {answered.ID},
			"search=txt&status=done": {branch}, fmt.Sprint("search=txt&since=", answered.Created): {waiting, branch}, "project=elsewhere": nil,
		} {
			Want(t, query, idsOf(c.List(query)), want)
		}
		project := "project"
		if answered.Project != "" {
			project = answered.Project
		}
		listed := u.H2C("tasks", "--json", "--search", "new.txt", "--since", "1h", "--project", project)
		Want(t, "h2c tasks", idsOf(Decode[api.TaskListResult](t, listed)), []string{branch})

		report := Decode[api.Report](t, c.OK("/v1/report", ""))
		Want(t, "counts", report.Counts, map[string]int64{"queued": 0, "running": 0, "waiting": 1, "done": 2, "failed": 1})
		WantText(t, u.H2C("report"), "2 done, 1 failed, 1 waiting", "h2c wait "+waiting, "h2c retry "+failed, "h2c commit "+branch, "Nightly chore")
		WantText(t, u.Try("wait", branch).Stderr, "then commit, apply or discard")
		WantText(t, NewAgent(c, "2025-11-25").OK("task_report", Object{}), waiting, "open_worktree")
	})
}

func TestAfterARebootTheReportNeedsNoInboxAndReopenStartsThemAsTheyWere(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	WantText(t, u.H2C("reopen"), "No inbox is enabled")
	for _, name := range []string{"~/disabled", "~/gone"} {
		u.Write(name+"/file", "")
		enabled := Decode[generated.H2CEnableResult](t, u.H2C("enable", "--json", "-C", u.Path(name), "--warm", "0", "--port", QuietPort()))
		NewCaller(t, enabled.Inbox, enabled.Key).Kill()
	}
	u.H2C("disable", "-C", u.Path("~/disabled"))
	sandbox.Must(t, os.RemoveAll(u.Path("~/gone")))
	u.Env["H2C_PERMISSION_MODES"] = "approve"
	u.Enable("--models", "haiku", "--warm", "0")
	c := u.Enable("--port", QuietPort())
	died := c.Asked(c.Create(u.Writes("a", "x"))).TaskID
	c.Kill()
	WantText(t, u.H2C("tasks", "--all", "--status", "failed"), died, "failed: interrupted", u.Project)
	WantText(t, u.H2C("report"), "0 done, 1 failed.", "`h2c enable` starts it", "Needs you (1)", "h2c retry "+died)

	// As under cron, where nothing leads to claude.
	delete(u.Env, "H2C_PERMISSION_MODES")
	u.Env["PATH"] = "/nowhere"
	got := u.Try("reopen")
	Want(t, "stdout and exit code", []any{got.Stdout, got.Code}, []any{u.Project + " is open at " + c.URL + "\n", 1})
	WantText(t, got.Stderr, u.Path("~/gone")+": this directory is gone")
	c.Done(c.Create("hello"))
	for field, value := range map[string]string{"permission_mode": "bypass", "model": "opus"} {
		Want(t, "the status of a task past the cap on "+field, c.Send("/v1/task/create", Body("prompt", "x", field, value)).Status, 403)
	}

	u.H2C("disable", "-C", u.Path("~/gone"))
	Want(t, "inboxes", strings.Count(u.H2C("reopen"), "is open"), 1)
}
