package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// moveProject renames the project, and works in the new place from then on.
func moveProject(u *User, name string) (old string) {
	u.T.Helper()
	old = u.Project
	sandbox.Must(u.T, os.Rename(old, u.Path(name)))
	u.Project = u.Path(name)
	return old
}

func TestAMovedProjectKeepsItsTasks(t *testing.T) {
	t.Parallel()
	u := NewUser(t).Repository()
	u.Env["H2C_WARM"] = "0"
	c := u.Enable()
	first := c.Done(c.Create(Tool("Write", Object{"file_path": "one.txt", "content": "1"}), "isolation", "worktree", "permission_mode", "bypass"))
	running := c.Create("@@say 1 0 working\n@@hang")
	c.Speaking(running)
	queued := c.Create("@@say 1 0 later")

	old := moveProject(u, "~/renamed")
	u.AwaitNoProcess()
	status := u.Status()
	Want(t, "counts", status.Tasks, generated.TaskCounts{Done: 1, Failed: 1, Queued: 1})
	WantText(t, strings.Join(status.Notes, " "), "moved here from "+old)

	u.Write("~/.h2c/config.yaml", "projects:\n  "+old+":\n    max_concurrent: 1\n")
	u.Refused("still under that path", "enable")
	u.Write("~/.h2c/config.yaml", "projects:\n  "+u.Project+":\n    max_concurrent: 1\n")
	c = u.Enable()
	c.Failed(running, api.FailureInterrupted)
	Want(t, "the queued task", *c.Done(queued).Result, "later")
	c.Done(c.Create(Tool("Write", Object{"file_path": "two.txt", "content": "2"}), "sessionId", first.SessionID, "permission_mode", "bypass"))
	u.H2C("apply", first.ID)
	Want(t, "the work", u.Read("one.txt")+u.Read("two.txt"), "12")
	WantNoText(t, u.H2C("status", "--all"), old)

	moveProject(u, "~/again")
	u.H2C("disable")
	Want(t, "listening", c.Listening(), false)
}

func TestAProjectThatMovedToAnotherDiskIsAdopted(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	c := u.Enable()
	id := c.Done(c.Create("hello")).ID
	old := u.Project
	u.Write("~/project/file", "")
	u.Project = u.Path("~/project")
	u.Refused("its inbox runs", "adopt", old)
	sandbox.Must(t, os.Remove(old))
	u.AwaitNoProcess()

	WantText(t, u.H2C("status", "--all"), "is gone", "h2c adopt "+old)
	WantText(t, u.H2C("-C", old, "status"), "1 done")
	u.Refused("no such file", "-C", old, "enable")
	WantText(t, u.H2C("enable"), "0 done", "h2c adopt "+old)
	c = u.Enable()
	c.Done(c.Create("its own"))
	u.Refused("h2c disable", "adopt", old)
	u.H2C("disable")
	u.Refused("tasks of its own", "adopt", old)
	u.Refused("has had no inbox", "adopt", old+"x")

	u.H2C("prune", "--older-than", "0")
	u.H2C("adopt", old)
	u.Enable().Done(id)
}
