package queue

import (
	"testing"
	"testing/synctest"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func (r *rig) after(names ...string) (a args) {
	for _, name := range names {
		a.After = append(a.After, r.ids[name])
	}
	return a
}

func (r *rig) in(name string) args { return args{WorktreeOf: r.ids[name]} }

func (r *rig) fail(name string) {
	r.end(r.task(name), task.Failf(api.FailureAPIError, "It broke."))
	synctest.Wait()
}

// retry makes each name that is retried stand for its retry, and returns those of the dependents.
func (r *rig) retry(name string) (dependents []string) {
	id, others, err := r.Retry(r.t.Context(), task.Caller{Approver: true}, r.ids[name])
	sandbox.Must(r.t, err)
	r.ids[name] = id
	for _, id := range others {
		record, _ := r.Store.Record(id)
		r.ids[record.Task.Title], dependents = id, append(dependents, record.Task.Title)
	}
	synctest.Wait()
	return dependents
}

func TestATaskWaitsForItsDependenciesAndHoldsNobodyUp(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.submit("a", apart)
		r.submit("b", apart)
		r.submit("both", r.after("a", "b"))
		r.submit("later", alone)
		r.wantStarted("a", "b", "later")
		r.finish("later")
		r.finish("a")
		r.wantBlocked("both", "after", "b")

		time.Sleep(2 * ttl)
		r.Close()
		r.open(r.Store)
		r.wantStarted()
		r.finish("b")
		r.wantStarted("both")

		_, err := r.try("orphan", args{After: []string{"task_1"}})
		r.wantError(err, api.ErrNotFound)
	})
}

func TestAFailureRunsDownAChainAndARetryBringsItBack(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.converse("a", apart)
		r.submit("other", apart)
		r.submit("b", r.after("a"))
		r.submit("c", r.after("b", "other"))
		r.fail("a")
		r.fail("other")
		r.submit("late", r.after("a"))
		for _, name := range []string{"b", "c", "late"} {
			want(r.t, name, r.show(name).Failure, api.FailureDependencyFailed)
		}
		_, _, err := r.Retry(r.t.Context(), task.Caller{}, r.ids["b"])
		r.wantError(err, api.ErrConflict)
		r.wantStarted("a", "other")

		first := r.ids["a"]
		want(r.t, "with a", r.retry("a"), []string{"b", "late"})
		again, _, _ := r.Retry(r.t.Context(), task.Caller{}, first)
		want(r.t, "a second retry, and the conversation", []any{again, r.show("a").SessionID, r.task("a").Job.Continues}, []any{r.ids["a"], "s", true})
		want(r.t, "with the other", r.retry("other"), []string{"c"})
		want(r.t, "one with no conversation continues", r.task("other").Job.Continues, false)
		r.wantStarted("a", "other")
		for _, name := range []string{"a", "other", "b"} {
			r.finish(name)
		}
		r.wantStarted("b", "late")
		r.finish("late")
		r.wantStarted("c")
	})
}

func TestAWorktreeTakesOneTaskAtATimeWhileItLasts(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.converse("maker", apart)
		r.submit("joiner", r.in("maker"))
		r.submit("follow-up", args{SessionID: "s"})
		r.wantStarted("maker")
		r.fail("maker")
		r.wantStarted("joiner")
		r.wantBlocked("follow-up", "worktree", "joiner")

		discard := task.Operation{TaskID: r.ids["maker"], Worktree: &api.TaskWorktreeArgs{}}
		_, err := r.Do(r.t.Context(), discard)
		r.wantError(err, api.ErrConflict)
		r.finish("joiner")
		r.finish("follow-up")
		_, err = r.Do(r.t.Context(), discard)
		sandbox.Must(r.t, err)
		want(r.t, "state", r.show("joiner").Worktree.State, api.WorktreeStateDiscarded)
		for _, a := range []args{r.in("joiner"), {SessionID: "s"}} {
			_, err = r.try("too late", a)
			r.wantError(err, api.ErrConflict)
		}
	})
}

func TestATaskThatJoinsAWorktreeNeedsOneToHaveBeenMade(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.submit("plain", alone)
		_, err := r.try("x", r.in("plain"))
		r.wantError(err, api.ErrInvalidRequest)

		r.hold(task.Hold{Reason: "Wait."})
		r.submit("maker", apart)
		r.submit("joiner", r.in("maker"))
		sandbox.Must(r.t, r.Cancel(r.t.Context(), r.ids["maker"]))
		synctest.Wait()
		want(r.t, "failure", r.show("joiner").Failure, api.FailureDependencyFailed)
		want(r.t, "retried", r.retry("maker"), []string{"joiner"})
		want(r.t, "its worktree", r.task("joiner").Job.WorktreeID, r.ids["maker"])
	})
}

func TestOnlyWhoCouldCreateATaskMayRetryItOrJoinItsWorktree(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.submit("maker", args{Isolation: api.IsolationWorktree, PermissionMode: api.ModeBypass})
		r.fail("maker")
		joiner, err := task.NewRequest(task.Caller{}, args{Prompt: "joiner", WorktreeOf: r.ids["maker"]})
		sandbox.Must(r.t, err)
		_, err = r.Submit(r.t.Context(), joiner)
		r.wantError(err, api.ErrForbidden)
		_, _, err = r.Retry(r.t.Context(), task.Caller{}, r.ids["maker"])
		r.wantError(err, api.ErrForbidden)
	})
}

func TestAWithheldConversationWaitsWithoutAgeing(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.converse("first", alone)
		r.finish("first")
		release := r.Withhold("s", "A person has it.")
		r.submit("follow-up", args{SessionID: "s"})
		r.submit("other", alone)
		r.finish("other")
		time.Sleep(2 * ttl)
		r.wantStarted("first", "other")
		r.wantBlocked("follow-up", "A person has it.")
		release()
		r.wantStarted("follow-up")
	})
}

func TestAMessageIsEitherReadOrRefused(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.submit("task", args{PermissionMode: api.ModeBypass})
		tell := func(id string, approver bool) error {
			_, err := r.Do(r.t.Context(), task.Operation{TaskID: r.ids["task"], Message: &task.Message{ID: id, From: task.Caller{Approver: approver}}})
			return err
		}
		r.wantError(tell("laxer", false), api.ErrForbidden)
		sandbox.Must(r.t, tell("in time", true))
		want(r.t, "sealed with a message unread", r.task("task").Seal(false), false)
		unread, err := r.task("task").Unread(nil)
		want(r.t, "unread, error and sealed", []any{len(unread), err, r.task("task").Seal(false)}, []any{1, nil, true})
		r.wantError(tell("late", true), api.ErrAlreadyEnded)
	})
}
