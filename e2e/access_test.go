package e2e

import (
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

// newColdUser is NewStandInUser without a spare worker, where that would only be two more processes.
func newColdUser(t *testing.T) *User {
	t.Helper()
	u := NewStandInUser(t)
	u.Env["H2C_WARM"] = "0"
	return u
}

func TestKeysAreMadeUsedAndEndedWhileTheInboxRuns(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	c := u.Enable()
	key := func(args ...string) *Caller {
		return c.As(strings.TrimSpace(u.H2C(append([]string{"key"}, args...)...)))
	}
	agent, phone := key("add", "agent"), key("add", "phone", "--scopes", "read,approve")
	WantNoText(t, u.Read("~/.h2c/keys.json")+u.H2C("key", "list", "--json"), agent.Key)
	WantText(t, u.H2C("key", "list"), "owner", "agent", "read,approve")
	u.Refused("revok", "key", "revok", "agent")
	u.Refused("Usage: h2c key revoke NAME", "key", "revoke")
	u.Refused("no inbox", "key", "rotate", "--inbox", "-C", u.Home)

	id := NewAgent(agent, "2025-11-25").Create(u.Writes("new.txt", "x"))
	request := agent.Asked(id)
	agent.Refused("/v1/task/permission", AnswerTo(request, "allow"), 403, "forbidden")
	phone.Answer(request, "allow")
	agent.Done(id)

	u.H2C("key", "revoke", "agent")
	agent.Refused("/v1/tasks", "", 401, "unauthorized")
	own, owner := key("rotate", "--inbox"), c.As(u.Read("~/.h2c/key"))
	c.Refused("/v1/tasks", "", 401, "unauthorized")
	shown := u.H2C("enable")
	WantText(t, shown, own.Key)
	WantNoText(t, shown, owner.Key)
	owner.OK("/v1/tasks", "")
	key("rotate").OK("/v1/tasks", "")
	owner.Refused("/v1/tasks", "", 401, "unauthorized")
}
