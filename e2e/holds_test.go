package e2e

import (
	"strings"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func awaitReason(t *testing.T, c *Caller, id, words string) {
	t.Helper()
	sandbox.Eventually(t, id+" waits for: "+words, func() bool { return strings.Contains(c.Peek(id).BlockedReason, words) })
}

func TestAnOldOrBrokenClaudeIsNamed(t *testing.T) {
	t.Parallel()
	for words, script := range map[string]string{
		"claude update": `[ "$1" = --version ] && echo 2.1.99`,
		"no-such-node":  `exec no-such-node "$@"`,
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			u := NewStandInUser(t)
			u.WrapClaude(script)
			c := u.Enable()
			awaitReason(t, c, c.Create("hello"), words)
			u.Refused(strings.Replace(words, "no-such-node", "--version", 1), "doctor")
		})
	}
}
