package runner_test

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestDoneMeansChecked(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.user.Write("sub/file", "")
		// The stand-in obeys the check's output, as Claude would read it.
		r.user.Write("~/advice", strings.Repeat("noise\n", 5000)+Bash("touch sub/fixed"))
		check := "test -e fixed || { cat ~/advice >&2; exit 3; }; echo passed"
		shown := r.done(r.create("x", "check", check, "cwd", "sub", "permission_mode", "bypass"))
		Want(r.t, "check", *shown.Check, api.Check{Command: check, Output: new("passed"), Attempts: 2})

		shown = r.failed(r.create("x", "check", "echo no; exit 4", "check_retries", 1), api.FailureCheckFailed)
		Want(r.t, "check", *shown.Check, api.Check{Command: "echo no; exit 4", ExitCode: 4, Output: new("no"), Attempts: 2})
		r.failed(r.create("x", "check", "false", "max_turns", 1), api.FailureMaxTurns)
	})
}

func TestAListedCheckAsksAfterEditsThatNobodyApproved(t *testing.T) {
	const check = "echo a, b >> ran"
	inBubble(t, func(r *rig) {
		r.wantRefused(api.ErrForbidden, check, "check", "true")
		r.caller = submitter
		id := r.create(r.writes("approved"), "check", check)
		r.caller = owner
		Want(r.t, "asked", r.allowAll(id), []string{"Write"})

		id = r.create(r.writes("planted"), "check", check, "permission_mode", "accept_edits")
		request := r.asked(id)
		Want(r.t, "the request", request.Summary, check)
		r.answer(request, "deny")
		r.failed(id, api.FailureCheckFailed)

		Want(r.t, "the next task asked", r.allowAll(r.create("x", "check", check)), []string{"Bash"})
		r.done(r.create("x", "check", check))
		Want(r.t, "runs", r.user.Read("ran"), strings.Repeat("a, b\n", 3))
	}, func(s *config.Settings) {
		s.Caps.Modes, s.Checks = []string{"approve", "accept_edits"}, []string{check}
	})
}
