package hub

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/hub/relay"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted"
)

func TestTextsOfSeveralPiecesCrossTheHub(t *testing.T) {
	_, n, far, _ := newFleet(t)
	n.user.Git("init", "-q")
	long := func(unit string) string { return strings.Repeat(unit, relay.PieceSize/len(unit)+1000) }
	prompt := "@@echo\n" + long(`提示 "é"`)
	want(t, "digest", *far.done(far.create(prompt, "permission_mode", "read_only")).Result, scripted.Digest(prompt))

	theirs, ours := long("theirs"), long("ours")
	id := far.create(n.writes("big.txt", theirs))
	request := far.asked(id)
	want(t, "the input is whole", Decode[Object](t, string(request.Input))["content"] == theirs, true)
	sandbox.Must(t, far.answer(request, "allow", "updatedInput", Object{"file_path": n.user.Path("big.txt"), "content": ours}))
	far.done(id)
	want(t, "the file and the patch have ours", []bool{n.user.Read("big.txt") == ours, strings.Contains(far.patch(id), "+"+ours+"\n")}, []bool{true, true})
}

func TestAMessageReachesATaskThatIsQueuedRunningOrWaiting(t *testing.T) {
	_, n, far, local := newFleet(t)
	for _, c := range []caller{far, local} {
		wantTaken := func(id, message string) {
			var sent, taken []string
			for _, e := range c.events(id) {
				if e.Message != nil {
					sent = append(sent, e.Message.MessageID)
				}
				if e.MessageTaken != nil {
					taken = append(taken, e.MessageTaken.MessageID)
				}
			}
			want(t, "sent and taken", [][]string{sent, taken}, [][]string{{message}, {message}})
		}

		running, queued := c.create("@@hang"), c.create("FIRST-WORDS")
		early := c.say(queued, "@@seen FIRST-WORDS notes.txt", "attachments", Attach("notes.txt", "x"))
		wantTaken(running, c.say(c.speaking(running), "@@say 1 0 steered", "interrupt", true))
		wantTaken(queued, early)
		want(t, "answers", []string{*c.done(running).Result, *c.done(queued).Result}, []string{"steered", "seen=FIRST-WORDS,notes.txt"})

		waiting := c.create(n.writes("one", "x"))
		request := c.asked(waiting)
		gentle := c.say(waiting, "GENTLE-WORDS", "idempotency_key", "k")
		c.say(waiting, "GENTLE-WORDS", "idempotency_key", "k")
		sandbox.Must(t, c.answer(request, "allow"))
		wantTaken(waiting, gentle)

		waiting = c.create(n.writes("two", "x"))
		c.asked(waiting)
		wantTaken(waiting, c.say(waiting, "@@say 1 0 instead", "interrupt", true))
		shown := c.done(waiting)
		want(t, "answer, denials and file", []any{*shown.Result, shown.DeniedCount, n.user.Exists("two")}, []any{"instead", int64(0), false})
	}
}

func TestARunningTaskShowsItsUsageSoFar(t *testing.T) {
	_, n, far, _ := newFleet(t)
	id := far.create(n.writes("file", "x"))
	far.asked(id)
	n.beatUntil("it has a usage", func() bool { return far.peek(id).Usage != nil })
}

func TestAChainAndItsFollowUpsKeepOneWorktreeThroughARetry(t *testing.T) {
	_, n, far, local := newFleet(t)
	n.user.Git("init", "-q")
	n.user.Git("commit", "-qm", "first", "--allow-empty")
	implement := far.create(Bash("echo work > file"), "isolation", "worktree", "permission_mode", "bypass", "max_turns", 1)
	review := far.create(Bash("cp file seen"), "worktree_of", implement, "after", []string{implement}, "permission_mode", "bypass")
	far.failed(review, api.FailureDependencyFailed)

	retry, dependents := far.retry(implement)
	first, second := far.done(retry), far.done(dependents[0])
	want(t, "the worktree, and a new conversation", []any{second.Worktree, second.SessionID != first.SessionID}, []any{far.peek(implement).Worktree, true})
	WantText(t, far.patch(second.ID), "+work")

	_, err := far.try("x", "sessionId", second.SessionID, "isolation", "none")
	far.wantError(err, api.ErrInvalidRequest, "continues there")
	want(t, "branch", far.done(far.create("x", "sessionId", second.SessionID, "permission_mode", "read_only")).Branch, first.Branch)

	local.done(local.create("a private aside", "sessionId", second.SessionID, "permission_mode", "read_only"))
	WantText(t, *far.failed(far.create("x", "sessionId", second.SessionID), api.FailureSessionNotFound).Result, "on the node itself")
}

func TestARetryGainsNoTrust(t *testing.T) {
	const check = "touch ran"
	_, n, far, local := newFleet(t, func(s *config.Settings) { s.Checks = []string{check} })
	for _, c := range []caller{far, local} {
		denied := func(id string) string {
			request := c.asked(id)
			want(t, "the request", request.Summary, check)
			sandbox.Must(t, c.answer(request, "deny"))
			return c.failed(id, api.FailureCheckFailed).ID
		}
		id := c.withoutApprove().create(n.writes("approved", "x")+n.writes("planted", "x"), "check", check)
		sandbox.Must(t, c.answer(c.asked(id), "allow", "permission_mode", "bypass"))
		retry, _ := c.retry(denied(id))
		denied(retry)
	}

	refused := far.failed(far.withoutApprove().create("x", "check", check+" unlisted"), api.FailureWorkerError)
	retry, _ := far.retry(refused.ID)
	WantText(t, *far.failed(retry, api.FailureWorkerError).Result, "the owner's checks")
	want(t, "a check ran", n.user.Exists("ran"), false)
}
