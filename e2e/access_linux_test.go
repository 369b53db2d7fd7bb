package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestHomeModeLetsInOnlyTheUsersOwnPrograms(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Env["H2C_HOME"] = "1"
	c := u.enable().as("")
	want(t, "caller", c.done(c.create("hello")).SubmittedBy, "local")

	for _, header := range [][]string{
		{"User-Agent", "Mozilla/5.0"}, {"Sec-Fetch-Site", "cross-site"}, {"Origin", c.url}, {"X-Forwarded-For", "127.0.0.1"}, {"Forwarded", "for=127.0.0.1"},
	} {
		c.as("", header...).refused("/v1/tasks", "", 401, "unauthorized", "~/.h2c/key")
	}

	// Through --url, h2c is a plain HTTP client.
	fromTask := fmt.Sprintf("(env -u H2C_TASK setsid %s/h2c tasks --url %s 2>&1 &) | cat", bin, c.url)
	wantText(t, *c.done(c.create(bash(fromTask), "permission_mode", "bypass")).Result, "needs a key")
}

func TestATaskCannotApproveItself(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.enable()
	request := c.asked(c.create(u.write("new.txt", "x"), "isolation", "shared"))
	inTask := func(command string) string {
		u.Write("attempt.sh", command+" 2>&1; true")
		return *c.done(c.create(bash("sh attempt.sh"), "permission_mode", "bypass", "isolation", "shared")).Result
	}

	h2c := "env -u H2C_TASK " + bin + "/h2c "
	commands := []string{"enable", "serve -C /", "disable", "key add mine", "key rotate", "open --print", "connect curl", "approve " + request.TaskID}
	result := inTask("{ " + h2c + strings.Join(commands, "; "+h2c) + "; }")
	want(t, "refusals", strings.Count(result, "not available inside an h2c task"), len(commands))
	wantNoText(t, result, c.key)

	// Even with the key, which a shell command can read.
	wantText(t, inTask(fmt.Sprintf("HOME=$TMPDIR H2C_KEY=%s %sapprove %s --url %s", c.key, h2c, request.TaskID, c.url)), "may not approve")
	want(t, "pending", len(c.peek(request.TaskID).Pending), 1)
}
