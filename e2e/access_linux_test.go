package e2e

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestHomeModeLetsInOnlyTheUsersOwnPrograms(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Env["H2C_HOME"] = "1"
	c := u.Enable("--warm", "0").As("")

	for _, header := range [][]string{
		{"User-Agent", "Mozilla/5.0"}, {"Sec-Fetch-Site", "cross-site"}, {"Origin", c.URL}, {"X-Forwarded-For", "127.0.0.1"}, {"Forwarded", "for=127.0.0.1"},
	} {
		c.As("", header...).Refused("/v1/tasks", "", 401, "unauthorized", "~/.h2c/key")
	}

	// Through --url, h2c is a plain HTTP client.
	fromTask := fmt.Sprintf("(env -u H2C_TASK setsid %s/h2c tasks --url %s 2>&1 &) | cat", Bin, c.URL)
	task := c.Shell(fromTask)
	Want(t, "caller", task.SubmittedBy, "local")
	WantText(t, *task.Result, "needs a key")
}

func TestATaskCannotApproveItself(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Env["LEAKED"] = strings.TrimSpace(u.H2C("key", "add", "agent"))
	c := u.Enable("--warm", "0")
	request := c.Asked(c.Create(u.Writes("new.txt", "x"), "isolation", "shared"))

	h2c := "env -u H2C_TASK " + Bin + "/h2c "
	commands := []string{"enable", "serve -C /", "disable", "key add mine", "key rotate", "open --print", "connect curl", "approve " + request.TaskID}
	// Even with the key, which a shell command can read.
	withKey := fmt.Sprintf("HOME=$TMPDIR H2C_KEY=%s %sapprove %s --url %s", c.Key, h2c, request.TaskID, c.URL)
	u.Write("attempt.sh", "exec 2>&1\n"+h2c+strings.Join(commands, "\n"+h2c)+"\n"+withKey+"\necho $LEAKED")
	result := *c.Shell("sh attempt.sh", "isolation", "shared").Result

	Want(t, "refusals", strings.Count(result, "not available inside an h2c task"), len(commands))
	WantText(t, result, "may not approve")
	WantNoText(t, result, c.Key, u.Env["LEAKED"])
	Want(t, "pending", len(c.Peek(request.TaskID).Pending), 1)
}
