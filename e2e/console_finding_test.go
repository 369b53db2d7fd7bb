//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestConsoleFindsTasks(t *testing.T) {
	onBothSites(t, NewStandInUser, nil, func(t *testing.T, s *site) {
		first := s.Done(s.Create("@@say 1 0 the aardvark is fed"))
		second := s.Done(s.Create("@@say 1 0 and so is the zebra", "sessionId", first.SessionID))
		waiting := s.Create(Bash("touch made"))
		s.Asked(waiting)
		withdrawn := s.Create("on second thoughts", "sessionId", first.SessionID)
		s.Cancel(withdrawn)
		for i := range 105 {
			s.Cancel(s.Create(fmt.Sprintf("chore %03d", i)))
		}
		ahead, behind := s.Create("ahead of it"), s.Create("behind it")

		p := s.open()
		p.seeIn(".urgent", "touch made")
		p.seeIn(".task-list", "Queued, no. 2", "chore 104", "All · 111")
		Want(t, "rows", p.count(".task-list .row"), 51)
		p.press("Older")
		p.see("chore 010")
		p.press("Older")
		p.see("aardvark")
		p.reload()
		p.see("aardvark", "touch made")
		WantNoText(t, p.text(".task-list"), "chore 010")

		p.press("@@say 1 0 the aardvark")
		p.seeIn(".prose", "the aardvark is fed", "and so is the zebra")
		Want(t, "the turns", p.text(".turn > .prompt"), first.Title+"\n"+second.Title)
		p.showTask(withdrawn).seeIn(".turn", "aardvark", "on second thoughts", "Claude never got this")
		p.review("withdrawn")
		p.back(2)
		p.press("Newer")
		p.seeIn(".task-list", "chore 010")

		p.fill("[type=search]", "ZEBRA")
		p.gone(".task-list", "chore")
		p.choose("[aria-label=Time]", "1")
		if s.fleet != nil {
			p.choose("[aria-label='Of project']", "shop")
		}
		p.reload()
		p.see("zebra")
		Want(t, "the search and its rows", []any{p.value("[type=search]"), p.count(".task-list .row")}, []any{"ZEBRA", 2})
		p.review("search")
		p.choose("[aria-label=Status]", "failed")
		p.see("No tasks match")
		p.back(1)
		p.seeIn(".task-list", "zebra")

		p.showTask(behind).seeIn(".activity", "has the checkout", "“Worktree”")
		p.seeIn(".status", "Queued, no. 2")
		p.review("queued")
		Want(t, "the link to what it waits for", evaluate[string](p, "person.finds('Open that task').hash"), "#/task/"+waiting)
		s.Answer(s.Asked(waiting), "deny")
		s.Done(ahead)
		p.done()
		p.goTo("/report").seeIn(".report", "Cancelled\n106", "Had calls denied", "Done, 1 denied", "behind it")
		p.review("morning")

		s.u.H2C("disable")
		s.u.Enable("--daily-budget-usd", "0.000001")
		held := s.Create("tomorrow")
		p.goTo("/").seeIn(".task-list", "On hold", "Until ")
		p.review("held")
		p.showTask(held).seeIn(".activity", "budget")
		Want(t, "the status", s.Peek(held).Status, api.StatusQueued)
	})
}

func TestConsoleFiltersByTimeAndSaysWhatNeverStarted(t *testing.T) {
	onBothSites(t, NewUser, nil, func(t *testing.T, s *site) {
		s.remember(past{prompt: "last week", minutesAgo: 5 * 24 * 60})
		s.u.Write("doomed/file", "")
		ahead := s.Asked(s.Create(Bash("rm -r doomed")))
		id := s.Create("nowhere to work", "cwd", "doomed")
		s.Answer(ahead, "allow")
		s.Failed(id, api.FailureWorkerError)
		WantNoText(t, s.u.Sent(), "nowhere to work")

		p := s.open()
		p.seeIn(".task-list", "last week", "Could not start")
		p.choose("[aria-label=Time]", "1")
		p.gone(".task-list", "last week")
		p.press("nowhere to work")
		p.seeIn(".failure", "Could not start", "doomed")
		p.seeIn(".byline", "Claude never got this")
		p.review("unstarted")
		p.goTo("/report").seeIn(".report", "nowhere to work")
		WantNoText(t, p.text(".report"), "last week")
		p.choose("[aria-label=Period]", "7")
		p.seeIn(".report", "last week")
	})
}
