package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/runner"
	"github.com/h2c/h2c/internal/task"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// An apply starts its own program as its guard, which must not run the tests again.
func init() {
	if len(os.Args) > 1 && os.Args[1] == "apply" {
		os.Exit(0)
	}
}

// A checkout is a rig whose project is a repository.
type checkout struct{ *rig }

func inCheckout(t *testing.T, test func(checkout), changes ...func(*config.Settings)) {
	inBubble(t, func(r *rig) {
		r.user.Write("~/.gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[maintenance]\nauto = false\n[core]\nfsync = none\n")
		c := checkout{r}
		c.sh("git init -q -b main --template=; echo one >file; git add .; git commit -qm first")
		test(c)
	}, changes...)
}

func (c checkout) sh(script string) string {
	c.t.Helper()
	return strings.TrimSpace(c.user.Run("sh", "-ec", script))
}

// work has a task run a command.
func (c checkout) work(command string, fields ...any) api.Task {
	c.t.Helper()
	return c.done(c.create(Bash(command), append(fields, "permission_mode", "bypass")...))
}

func (c checkout) tryAction(id string, action api.TaskWorktreeArgsAction) (*api.TaskWorktreeResult, error) {
	result, err := c.Queue.Do(c.t.Context(), task.Operation{TaskID: id, Caller: c.caller, Worktree: &api.TaskWorktreeArgs{TaskID: id, Action: action}})
	return result.Worktree, err
}

func (c checkout) act(id string, action api.TaskWorktreeArgsAction) *api.TaskWorktreeResult {
	c.t.Helper()
	result, err := c.tryAction(id, action)
	sandbox.Must(c.t, err)
	return result
}

func (c checkout) wantNoAction(id string, action api.TaskWorktreeArgsAction, kind error, words ...string) {
	c.t.Helper()
	_, err := c.tryAction(id, action)
	for _, word := range words {
		c.wantError(err, kind, word)
	}
}

func (c checkout) wholeDiff(id string) (string, error) {
	result, err := c.Queue.Do(c.t.Context(), task.Operation{TaskID: id, Caller: c.caller, WholeDiff: true})
	return result.Patch, err
}

func (c checkout) prune(force bool) runner.Pruned {
	c.t.Helper()
	pruned, err := runner.Pruning{Project: c.Project, Store: c.Store, Before: time.Now().Add(time.Second), Force: force}.Run(c.t.Context())
	sandbox.Must(c.t, err)
	return pruned
}

func (c checkout) wantNoWorktree() {
	c.t.Helper()
	left, _ := filepath.Glob(filepath.Join(c.Project.Home.Worktrees(), "*", "*"))
	Want(c.t, "what is left", []any{len(left), c.user.Git("branch")}, []any{0, "* main"})
}

func TestAWorktreeIsSetUpBeforeItsTaskOrLeavesNothing(t *testing.T) {
	const setup = `test -e ~/online || { echo no; echo network; exit 7; }; echo "$H2C_PROJECT_DIR" >from; echo installed`
	inCheckout(t, func(c checkout) {
		failed := c.failed(c.create(Bash("cp from new"), "branch", "deps", "permission_mode", "bypass"), api.FailureSetupFailed)
		WantText(c.t, *failed.Result, "exited with 7: no network")
		c.wantNoWorktree()

		c.user.Write("~/online", "")
		id, _, err := c.Queue.Retry(c.t.Context(), owner, failed.ID)
		sandbox.Must(c.t, err)
		retry := c.done(id)
		Want(c.t, "its work", []any{ChangedPaths(retry), c.user.Read(retry.Worktree.Path + "/new")}, []any{[]string{"new"}, c.user.Project + "\n"})
		WantText(c.t, Encode(slices.Collect(c.events(id))), `"output":"installed`)
	}, func(s *config.Settings) { s.WorktreeSetup = setup })
}

func TestABranchOrABaseThatCannotWorkIsRefusedAtOnce(t *testing.T) {
	inCheckout(t, func(c checkout) {
		blocker := c.create("@@hang")
		Want(c.t, "the blocker", c.peek(blocker).Status, api.StatusRunning)
		first := c.create("x", "branch", "fix/one", "after", []string{blocker})
		for _, refused := range [][3]string{
			{"branch", "main", "already exists"}, {"branch", "a b", "not a name"}, {"branch", "fix/one", first}, {"branch", "fix", first},
			{"base", "fix/one", "no branch or tag"},
		} {
			c.wantRefused(api.ErrInvalidRequest, refused[2], refused[0], refused[1])
		}
		c.create("x", "base", "fix/one", "after", []string{first})

		c.user.Git("branch", "fix/one") // the user is quicker
		sandbox.Must(c.t, c.say(blocker, "stop", true))
		WantText(c.t, *c.failed(first, api.FailureSetupFailed).Result, "already exists")
		Want(c.t, "branches", c.user.Git("branch", "--format=%(refname:short)"), "fix/one\nmain")
	})
}

func TestAReviewerIsShownTheWorkSinceItsBase(t *testing.T) {
	inCheckout(t, func(c checkout) {
		c.sh("git tag v1; touch later; git add .; git commit -qm later")
		first := c.work("seq 30000 >long; echo own >>file", "branch", "fix/it", "base", "v1", "title", "Fix it")
		review := c.done(c.create("@@seen +own +30000 later whole.diff", "worktree_of", first.ID, "permission_mode", "read_only"))
		Want(c.t, "what the reviewer sees", *review.Result, "seen=+own,whole.diff")
		WantText(c.t, c.sh("cat $(find ~/.local -name whole.diff)"), "+own", "+30000")

		c.act(first.ID, "commit")
		Want(c.t, "the branch", c.user.Git("log", "--format=%s by %an", "v1..fix/it"), "Fix it by Ada")
		Want(c.t, "state", c.peek(review.ID).Worktree.State, api.WorktreeStateCommitted)
	})
}

func TestWorkThatCannotBeAppliedStaysOpenUntilItIsDiscarded(t *testing.T) {
	inCheckout(t, func(c checkout) {
		first := c.work("mkdir -p nested; cd nested; git init -q --template=", "isolation", "worktree")
		Want(c.t, "the state when nothing could be applied", c.act(first.ID, "apply").Worktree.State, api.WorktreeStateOpen)

		c.user.Write(first.Worktree.Path+"/file", "task\n")
		c.user.Write("file", "user\n")
		c.wantNoAction(first.ID, "apply", api.ErrApplyConflict, `"file"`, "--worktree-of "+first.ID, "git merge main")
		Want(c.t, "state", c.peek(first.ID).Worktree.State, api.WorktreeStateOpen)

		for range 2 {
			Want(c.t, "state", c.act(first.ID, "discard").Worktree.State, api.WorktreeStateDiscarded)
		}
		c.wantNoWorktree()
		c.wantNoAction(first.ID, "commit", api.ErrConflict, "discarded")
		_, err := c.wholeDiff(first.ID)
		c.wantError(err, api.ErrNoDiff, "discarded")
		c.wantRefused(api.ErrConflict, "discarded", "sessionId", first.SessionID)
		Want(c.t, "pruned", c.prune(false), runner.Pruned{Tasks: 1, Kept: []runner.Kept{}})
	})
}

func TestWhoMayBringWorkHomeAndWhen(t *testing.T) {
	inCheckout(t, func(c checkout) {
		c.caller = submitter
		for _, field := range []string{"branch", "base"} {
			c.wantRefused(api.ErrForbidden, field, field, "main")
		}
		id := c.create(Bash("touch new"), "isolation", "worktree")
		request := c.asked(id)
		c.caller = owner
		c.wantNoAction(id, "discard", api.ErrConflict, "still waiting")
		c.answer(request, "allow")
		c.done(id)

		c.caller = submitter
		for _, action := range api.TaskWorktreeArgsAction("").Values() {
			c.wantNoAction(id, action, api.ErrForbidden, "scope approve")
		}
		c.caller = owner
		c.sh("mkdir .git/hooks; echo 'touch ~/ran' >.git/hooks/post-commit; chmod +x .git/hooks/post-commit")
		c.wantNoAction(id, "commit", api.ErrForbidden, "post-commit")
		Want(c.t, "the hook ran", c.user.Exists("~/ran"), false)

		person, err := runner.Attach(c.t.Context(), c.Project, c.Store, id)
		sandbox.Must(c.t, err)
		c.wantNoAction(id, "discard", api.ErrConflict, "h2c attach")
		WantText(c.t, Encode(c.prune(true).Kept), "h2c attach")
		person.Release()
		Want(c.t, "worktrees that are pruned by force", c.prune(true).Worktrees, 1)
		c.wantNoWorktree()
	}, func(s *config.Settings) { s.Caps.Modes = []string{"approve"} })
}

func TestWhichRepositoryIsComparedForACwdInAnother(t *testing.T) {
	inCheckout(t, func(c checkout) {
		c.sh("git init -q --template= lib; git init -q --template= ignored; echo ignored >.gitignore")
		both := "touch " + c.user.Path("outside") + " " + c.user.Path("lib/inside")
		Want(c.t, "changes with a cwd in a nested one", ChangedPaths(c.work(both, "cwd", "lib")), []string{"lib/inside", "outside"})
		Want(c.t, "changes in an ignored one", ChangedPaths(c.work("touch "+c.user.Path("ignored/new"), "cwd", "ignored")), []string{"new"})
	})
}
