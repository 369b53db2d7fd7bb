//go:build e2e

package e2e

import (
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestTasksEnvironmentHasNoKeyAndNoWindow(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	named := strings.TrimSpace(u.H2C("key", "add", "agent"))
	own := strings.TrimSpace(u.H2C("key", "rotate"))
	u.Env["H2C_KEY"], u.Env["MY_HEADER"], u.Env["AGENTS_KEY"] = own, "Bearer "+own, "key="+named+";"
	u.Write("~/other/file", "")
	others := u.Enable("-C", u.Path("~/other")).Key
	u.Env["ANOTHER_INBOX"] = others
	u.Env["CLAUDE_CODE_MESSAGING_TOKEN"], u.Env["HARMLESS"] = "the-windows-token", "kept"
	c := u.Enable()
	result := *c.Done(c.Create(Bash("env"), "permission_mode", "bypass")).Result
	WantText(t, result, "HARMLESS=kept")
	WantNoText(t, result, own, named, others, "the-windows-token")
}
