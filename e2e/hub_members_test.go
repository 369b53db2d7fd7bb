package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/hub/relay"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestATokenWorksOnceAndOnlyForItsHub(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	first, second := NewStandInUser(t), NewStandInUser(t)
	token := f.Invite("--project", "shop")

	first.Refused("not a whole token", "join", token[:len(token)/2])
	first.Refused("only for --project shop", "join", token, "--project", "bank")
	first.Refused("cannot be a name", "join", token, "--project", "shop", "--name", "two\nlines")
	misled, err := relay.ParseToken(token)
	sandbox.Must(t, err)
	misled.Pin = strings.Repeat("0", len(misled.Pin))
	first.Refused("not the pinned", "join", misled.Token())
	first.Refused("expire", "join", f.Invite("--expires", "1ms"))
	Want(t, "running after a failure", first.Status().Running, false)

	pasted := first.H2CCommand("join", "--project", "shop", "--name", "one")
	pasted.Stdin = strings.NewReader("\uFEFF" + token[:70] + "\r\n  " + token[70:] + "\r\n")
	WantText(t, first.RunCommand(pasted).Stdout, "Joined as one")
	f.AwaitOnline("one", true)
	second.Refused("works once", "join", token, "--project", "shop")
	first.Refused("h2c leave", "join", f.Invite())
	second.Refused(`already has a node "one"`, "join", f.Invite(), "--name", "one")

	second.H2C("join", f.Invite())
	Want(t, "nodes", len(f.Nodes()), 2)
	f.Done(f.Create("by the directory's name", "project", "project"))
	for _, line := range second.Processes() {
		WantNoText(t, line, "h2c-join-")
	}
}

func TestLeavingAndRevoking(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := NewStandInUser(t)
	u.Refused("joined no hub", "leave")
	local := f.Join(u, "laptop").Enable()

	id := f.Create(u.Writes("new.txt", "x"))
	request := f.Asked(id)
	u.Refused(id, "leave")
	u.H2C("leave", "--force")
	WantText(t, *f.Failed(id, "lost").Result, "left the hub")
	Want(t, "nodes", len(f.Nodes()), 0)
	WantNoText(t, u.H2C("status"), "node")
	local.Answer(request, "allow")
	local.Done(id)

	f.Join(u, "laptop")
	id = f.Speaking(f.Create("@@hang")).ID
	f.Run("revoke", "laptop")
	f.Failed(id, "lost")
	sandbox.Eventually(t, "the node knows", func() bool { return strings.Contains(u.H2C("status"), "rejects its credential") })
	Want(t, "on the node", local.Peek(id).Status, api.StatusRunning)
	Want(t, "leaving", u.H2C("leave"), "Left the hub.\n")

	f.Join(u, "laptop")
	f.Stop()
	u.H2C("disable")
	u.Refused("--force", "leave")
	WantText(t, u.H2C("leave", "--force"), "h2c-hub revoke")
}
