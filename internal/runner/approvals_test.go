package runner_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestEachModeAsksWhatItPromises(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.user.Write("notes.txt", "readable")
		for mode, wanted := range map[string]struct{ asked, denied []string }{
			"approve":      {asked: []string{"Write", "Write", "Bash"}},
			"approve_all":  {asked: []string{"Read", "Write", "Write", "Bash"}},
			"accept_edits": {asked: []string{"Write", "Bash"}},
			"read_only":    {denied: []string{"Write by mode", "Write by mode", "Bash by mode"}},
			"bypass":       {},
		} {
			r.user.Write("doomed", "")
			id := r.create(r.reads("notes.txt")+r.writes(mode)+r.writes("~/"+mode)+Bash("rm doomed"), "permission_mode", mode)
			Want(r.t, mode+" asked", r.allowAll(id), wanted.asked)
			shown := r.done(id)
			Want(r.t, mode+" denied", summarise(shown.Denied), wanted.denied)
			WantText(r.t, *shown.Result, "readable")
			acted := mode != "read_only"
			Want(r.t, mode+" acted", []bool{r.user.Exists(mode), r.user.Exists("~/" + mode), !r.user.Exists("doomed")}, []bool{acted, acted, acted})
		}
	})
}

func TestBypassLogsEachCall(t *testing.T) {
	inBubble(t, func(r *rig) {
		var logged []api.Decision
		for e := range r.events(r.create(r.reads("notes.txt")+Bash("touch made"), "skip_permissions", true)) {
			if e.Decision != nil && e.Decision.Behavior == api.BehaviorAllow {
				logged = append(logged, *e.Decision)
			}
		}
		Want(r.t, "logged", summarise(logged), []string{"Read by mode", "Bash by mode"})
		Want(r.t, "the command ran", r.user.Exists("made"), true)
	})
}

func TestOnlyTheAnswerThatCountedMayBeRepeated(t *testing.T) {
	inBubble(t, func(r *rig) {
		first, other := []any{"updatedInput", Object{"command": "touch first"}}, []any{"updatedInput", Object{"command": "touch other"}}
		for _, answers := range [][2][]any{{nil, other}, {first, other}, {first, nil}, {nil, {"message", "too late"}}} {
			id := r.create(Bash("touch asked"))
			request := r.asked(id)
			r.answer(request, "allow", answers[0]...)
			r.answer(request, "allow", answers[0]...)
			r.wantError(r.reply(request, "allow", answers[1]...), api.ErrNoPendingRequest, "settled otherwise")
			r.done(id)
		}
	})
}

func TestInputThatCannotBeStoredIsDenied(t *testing.T) {
	inBubble(t, func(r *rig) {
		nested := strings.Repeat("[", 9990) + strings.Repeat("]", 9990)
		shown := r.done(r.create(`@@tool Bash {"command": "touch made", "nested": ` + nested + "}"))
		Want(r.t, "denied", summarise(shown.Denied), []string{"Bash by mode"})
	})
}

func TestALargeRequestIsShownWhole(t *testing.T) {
	inBubble(t, func(r *rig) {
		content := strings.Repeat("é", 150_000) // more than a row of the store holds
		request := r.asked(r.create(Tool("Write", Object{"file_path": r.user.Path("large"), "content": content})))
		Want(r.t, "whole", Decode[Object](r.t, string(request.Input))["content"] == content, true)
	})
}

func TestAnUnansweredRequestIsDeniedAndStopsTheClocks(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create(r.writes("late"), "timeout_seconds", 60)
		r.asked(id)
		time.Sleep(r.Settings.ApprovalTimeout + time.Second) // which is longer than stall_timeout too
		shown := r.done(id)
		Want(r.t, "denied, time and file", []any{summarise(shown.Denied), took(shown), r.user.Exists("late")},
			[]any{[]string{"Write by expiry"}, r.Settings.ApprovalTimeout, false})
	})
}

func TestAQuestionGoesToTheCallerInEveryMode(t *testing.T) {
	inBubble(t, func(r *rig) {
		question := Tool("AskUserQuestion", Object{"questions": []Object{{"question": "Which colour?"}}})
		for _, mode := range []string{"approve", "approve_all", "accept_edits", "bypass"} {
			id := r.create(question, "permission_mode", mode)
			request := r.asked(id)
			Want(r.t, "summary", request.Summary, "Which colour?")
			r.wantError(r.reply(request, "allow", "answers", Object{"Colour?": "Teal"}), api.ErrInvalidRequest, "Which colour?")
			r.answer(request, "allow", "answers", Object{"Which colour?": "Teal"})
			WantText(r.t, *r.done(id).Result, "Teal")
			r.wantError(r.reply(request, "allow", "answers", Object{"Which colour?": "Red"}), api.ErrNoPendingRequest, "")
		}
	})
}

func TestACancelEndsATaskThatIsQueuedOrWaiting(t *testing.T) {
	inBubble(t, func(r *rig) {
		waiting, queued := r.create(r.writes("never")), r.create(r.writes("never"), "permission_mode", "bypass")
		request := r.asked(waiting)
		for _, id := range []string{queued, waiting, waiting} {
			sandbox.Must(r.t, r.Queue.Cancel(r.t.Context(), id))
			Want(r.t, "pending", len(r.failed(id, api.FailureCancelled).Pending), 0)
		}
		r.wantError(r.reply(request, "allow"), api.ErrNoPendingRequest, "")
		Want(r.t, "written", r.user.Exists("never"), false)
	})
}

func TestAMessageThatRacesTheEndIsActedOnOrRefused(t *testing.T) {
	inBubble(t, func(r *rig) {
		for round := range 12 {
			id := r.create("@@say 2 1000 x")
			time.Sleep(time.Duration(round/4+1) * time.Second) // before, at and after the moment when it ends
			err := r.say(id, "@@say 1 0 heard", round%2 == 0)
			result := *r.done(id).Result
			if acted := result == "heard"; acted != (err == nil) || !acted && !errors.Is(err, api.ErrAlreadyEnded) {
				r.t.Errorf("the message got %v, and the task said %q", err, result)
			}
		}
	})
}
