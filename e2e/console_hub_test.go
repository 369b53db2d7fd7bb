//go:build e2e

package e2e

import (
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func openHubConsole(f *Fleet, s screen) *tab {
	f.T.Helper()
	p := newBrowser(f.T, s).visit(Decode[struct{ URL string }](f.T, f.Run("open", "--json")).URL)
	p.see("Sign out")
	return p
}

func TestConsoleOnAHubShowsNodesAndRoutesATask(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	p := openHubConsole(f, desktop)
	p.see("No node has joined")
	p.press("Nodes")
	p.see("No nodes yet")

	f.Join(NewStandInUser(t), "laptop", "--project", "shop")
	f.Join(NewStandInUser(t), "builder", "--project", "shop", "--label", "gpu")
	f.Join(NewStandInUser(t), "writer", "--project", "handbook")
	p.seeIn(".node", "builder", "gpu", "handbook", "Online", "0 of 3 running", "just now")
	p.review("nodes")

	p.press("New task")
	p.fill("[name=prompt]", Bash("touch made"))
	p.choose("[name=project]", "handbook")
	p.choose("[name=node]", "writer")
	p.choose("[name=project]", "shop")
	Want(t, "the project's nodes", p.text("[name=node]"), "Any\nbuilder\nlaptop")
	p.choose("[name=label]", "gpu")
	p.choose("[name=node]", "builder")
	p.reload()
	Want(t, "the route after a reload", []string{p.value("[name=project]"), p.value("[name=node]"), p.value("[name=label]")}, []string{"shop", "builder", "gpu"})
	p.review("routing")
	p.press("Start task")
	id := p.taskID("")
	p.seeIn(".facts", "shop on builder")
	p.seeIn(".urgent", "shop on builder")
	p.press("Allow")
	p.seeIn(".status", "Done")

	p.fill(".follow-up textarea", "@@turns")
	p.press("Send")
	Want(t, "the follow-up's node", f.Done(p.taskID(id)).Node, "builder")
	p.seeIn(".prose", "turns=1")
}

func TestConsoleOnAHubShowsALateResult(t *testing.T) {
	t.Parallel()
	f := NewFleet(t, "--lost-after", "8s")
	u := NewStandInUser(t).Repository()
	link := f.JoinBehind(u, "laptop")
	local := u.Enable()
	p := openHubConsole(f, phone) // first, since starting a browser could keep the node from beating
	id := f.Create(u.Writes("new.txt", "hello\n") + "@@say 1 0 **late** news")
	request := f.Asked(id)
	p.openTask(id).see("Write this file?")

	link.Cut()
	p.seeIn(".failure", "Lost", "laptop")
	p.seeIn(".facts", "laptop is away")
	Want(t, "approvals", p.count(".approval"), 0)
	p.another(f.URL+"/#/nodes", true).seeIn(".node", "Offline")
	local.Answer(request, "allow")
	local.Done(id)

	link.Mend()
	p.seeIn(".late", "Its node reported later: Done", "late news")
	p.review("late")
	p.press("Changes")
	p.seeIn(".changes", "new.txt", "hello")
	Want(t, "the file", u.Read("new.txt"), "hello\n")
	p.press("All tasks")
	p.seeIn(".task-list .row", "Done · shop on laptop", "Reported late")
}
