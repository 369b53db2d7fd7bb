package runner_test

import (
	"errors"
	"os"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestCwdStaysInsideTheProjectAndAConversationStaysThere(t *testing.T) {
	inBubble(t, func(r *rig) {
		u := r.user
		u.Write("sub/file", "")
		u.Write(u.Project+"-sibling/file", "")
		sandbox.Must(r.t, errors.Join(os.Symlink(u.Home, u.Path("out")), os.Symlink("sub", u.Path("in"))))
		for _, cwd := range []string{"..", "/", "out", "sub/../..", u.Project + "-sibling", "missing", "sub/file"} {
			r.wantRefused(api.ErrInvalidRequest, "not a directory inside", "cwd", cwd)
		}

		first := r.done(r.create("@@seen "+u.Path("sub"), "cwd", "in"))
		Want(r.t, "cwd, and what Claude was told", []string{first.Cwd, *first.Result}, []string{"sub", "seen=" + u.Path("sub")})
		Want(r.t, "changes without git", first.Changes, nil)
		Want(r.t, "the follow-up's cwd", r.done(r.create("x", "sessionId", first.SessionID)).Cwd, "sub")
		r.wantRefused(api.ErrInvalidRequest, "sub", "sessionId", first.SessionID, "cwd", ".")
	})
}

func TestACwdWithGuardsOfItsOwnIsRefused(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.user.Write("sub/.claude/settings.json", `{"permissions": {"allow": ["Bash"]}}`)
		blocker, queued := r.create("@@hang"), r.create("x", "cwd", "sub")

		r.user.Write("sub/.claude/settings.local.json", `{"permissions": {"deny": ["Read(./.env)"]}}`)
		r.wantRefused(api.ErrInvalidRequest, "settings.local.json has permissions.deny", "cwd", "sub")
		sandbox.Must(r.t, r.Queue.Cancel(r.t.Context(), blocker))
		WantText(r.t, *r.failed(queued, api.FailureWorkerError).Result, "permissions.deny")
	})
}
