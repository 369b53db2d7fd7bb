//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestCallerAnswersAQuestion(t *testing.T) {
	t.Parallel()
	c := NewUser(t).Enable()
	question := Tool("AskUserQuestion", Object{"questions": []Object{{
		"question": "Which colour?", "header": "Colour", "multiSelect": false,
		"options": []Object{{"label": "Red", "description": "warm"}, {"label": "Teal", "description": "cool"}},
	}}})
	for _, mode := range []string{"approve", "approve_all", "accept_edits", "bypass"} {
		id := c.Create(question, "permission_mode", mode)
		request := c.Asked(id)
		Want(t, "summary", request.Summary, "Which colour?")
		c.Refused("/v1/task/permission", AnswerTo(request, "allow", "answers", Object{"Colour?": "Teal"}), 400, "invalid_request", "Which colour?")
		c.Answer(request, "allow", "answers", Object{"Which colour?": "Teal"})
		WantText(t, *c.Done(id).Result, "Teal")
		c.Refused("/v1/task/permission", AnswerTo(request, "allow", "answers", Object{"Which colour?": "Red"}), 409, "no_pending_request")
	}
}

func TestEachModeAsksWhatItPromises(t *testing.T) {
	t.Parallel()
	for mode, wanted := range map[string]struct {
		asked, denied []string
	}{
		"approve":      {asked: []string{"Write", "Write", "Bash"}},
		"approve_all":  {asked: []string{"Read", "Write", "Write", "Bash"}},
		"accept_edits": {asked: []string{"Write", "Bash"}},
		"read_only":    {denied: []string{"Write by mode", "Write by mode", "Bash by mode"}},
		"bypass":       {},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			u := NewUser(t)
			u.Write("notes.txt", "readable")
			u.Write("doomed.txt", "")
			c := u.Enable()
			id := c.Create(u.Reads("notes.txt")+u.Writes("inside.txt", "x")+u.Writes("~/outside.txt", "x")+Bash("rm doomed.txt"), "permission_mode", mode)

			Want(t, "asked", c.AnswerAll(id, "allow"), wanted.asked)
			task := c.Done(id)
			Want(t, "denied", summarise(task.Denied), wanted.denied)
			WantText(t, *task.Result, "readable")
			acted := mode != "read_only"
			Want(t, "what was done", []bool{u.Exists("inside.txt"), u.Exists("~/outside.txt"), !u.Exists("doomed.txt")}, []bool{acted, acted, acted})
		})
	}
}

func TestBypassLogsEachCall(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	u.Write("notes.txt", "")
	c := u.Enable()
	var logged []api.Decision
	for _, e := range c.Events(c.Create(u.Reads("notes.txt")+Bash("touch made"), "skip_permissions", true)) {
		if e.Decision != nil && e.Decision.Behavior == api.BehaviorAllow {
			logged = append(logged, *e.Decision)
		}
	}
	Want(t, "logged", summarise(logged), []string{"Read by mode", "Bash by mode"})
	Want(t, "the command ran", u.Exists("made"), true)
}

func TestCancelAtEveryStage(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	waiting := c.Create(u.Writes("never.txt", "x"))
	queued := c.Create(u.Writes("never.txt", "x"), "permission_mode", "bypass")
	request := c.Asked(waiting)
	for _, id := range []string{queued, waiting, waiting} {
		c.Cancel(id)
		Want(t, "pending", len(c.Failed(id, "cancelled").Pending), 0)
		WantOneEnding(t, c.Events(id))
	}
	c.Refused("/v1/task/permission", AnswerTo(request, "allow"), 409, "no_pending_request")
	Want(t, "written", u.Exists("never.txt"), false)
	c.Refused("/v1/task/cancel", Body("task_id", c.Done(c.Create("hello")).ID), 409, "already_ended", "done")
}

func TestAMessageThatRacesTheEndIsActedOnOrRefused(t *testing.T) {
	t.Parallel()
	u := NewUser(t)
	c := u.Enable()
	for round := range 8 {
		id := c.Create("@@say 3 1 x")
		c.Speaking(id)
		word := fmt.Sprint("word", round)
		got := c.Send("/v1/task/message", Body("task_id", id, "text", "@@say 1 0 "+word, "interrupt", round%2 == 0))
		result := *c.Done(id).Result
		if acted := result == word; acted != (got.Status == 200) || !acted && got.Status != 409 {
			t.Errorf("the message got %d, and the task said %q", got.Status, result)
		}
	}
}
