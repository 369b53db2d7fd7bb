//go:build e2e

package e2e

import "testing"

func (f *fleet) console(s screen) *tab {
	f.t.Helper()
	p := newBrowser(f.t, s).visit(decode[struct{ URL string }](f.t, f.run("open", "--json")).URL)
	p.see("Sign out")
	return p
}

func TestConsoleOnAHubShowsNodesAndRoutesATask(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	p := f.console(desktop)
	p.see("No node has joined")
	p.press("Nodes")
	p.see("No nodes yet")

	f.join(newStandInUser(t), "laptop", "--project", "shop")
	f.join(newStandInUser(t), "builder", "--project", "shop", "--label", "gpu")
	f.join(newStandInUser(t), "writer", "--project", "handbook")
	p.seeIn(".node", "builder", "gpu", "handbook", "Online", "0 of 3 running", "just now")
	p.review("nodes")

	p.press("New task")
	p.fill("[name=prompt]", bash("touch made"))
	p.choose("[name=project]", "handbook")
	p.choose("[name=node]", "writer")
	p.choose("[name=project]", "shop")
	want(t, "the project's nodes", p.text("[name=node]"), "Any\nbuilder\nlaptop")
	p.choose("[name=label]", "gpu")
	p.choose("[name=node]", "builder")
	p.review("routing")
	p.press("Start task")
	id := p.taskID("")
	p.seeIn(".facts", "shop on builder")
	p.seeIn(".urgent", "shop on builder")
	p.press("Allow")
	p.seeIn(".status", "Done")

	p.fill(".follow-up textarea", "@@turns")
	p.press("Send")
	want(t, "the follow-up's node", f.done(p.taskID(id)).Node, "builder")
	p.seeIn(".prose", "turns=1")
}

func TestConsoleOnAHubShowsALateResult(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "--lost-after", "8s")
	u := newStandInUser(t).repository()
	link := f.joinBehind(u, "laptop")
	local := u.enable()
	id := f.create(u.write("new.txt", "hello\n") + "@@say 1 0 **late** news")
	request := f.asked(id)
	p := f.console(phone).openTask(id)
	p.see("Write this file?")

	link.cut()
	p.seeIn(".activity", "silent since")
	p.seeIn(".failure", "Lost", "laptop")
	want(t, "approvals", p.count(".approval"), 0)
	p.another(f.url+"/#nodes", true).seeIn(".node", "Offline")
	local.answer(request, "allow")
	local.done(id)

	link.mend()
	p.seeIn(".late", "Its node reported later: Done", "late news")
	p.review("late")
	p.press("Changes")
	p.seeIn(".changes", "new.txt", "hello")
}
