package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/scripted"
)

func TestTheBilledLoginIsShownAndTheAPIKeyCanBeWithheld(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	c.Done(c.Create("hello"))
	WantText(t, u.Status().Login, "ANTHROPIC_API_KEY")
	WantText(t, u.H2C("doctor"), "billed to the API key", "use_api_key")

	// This user has no other login.
	u.H2C("disable")
	u.Write("~/.h2c/config.yaml", "use_api_key: off")
	c = u.Enable()
	WantText(t, *c.Failed(c.Create("hello"), "auth").Result, "Not logged in")
	u.Refused("logged out", "doctor")
}

func TestAPromptArrivesByteForByte(t *testing.T) {
	t.Parallel()
	c := NewUser(t).Enable()
	prompt := "--dangerously-skip-permissions\n@@echo\n" + strings.Repeat("请把这一行原样交给模型。\r\n\t\"$(x)\" <&> \\n\n", 4000) + "完"
	id := c.Create(prompt)
	Want(t, "digest", *c.Done(id).Result, scripted.Digest(prompt))
	Want(t, "stored whole", Decode[api.TaskTextResult](t, c.OK("/v1/task/text?part=prompt&task_id="+id, "")).Text == prompt, true)
}
