//go:build e2e

package e2e

import (
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestConsoleFinishesWork(t *testing.T) {
	onBothSites(t, NewUser, nil, func(t *testing.T, s *site) {
		p := s.open()
		bringsAWorktreeHome(t, s, p)
		retriesAndDiscards(t, s, p)
	})
}

func bringsAWorktreeHome(t *testing.T, s *site, p *tab) {
	u := s.u
	u.Git("config", "user.name", "Tester")
	u.Git("config", "user.email", "tester@example.com")
	first := s.Shell(`head -c 7000000 /dev/urandom > big.bin; printf 'caf\351\n' > latin.txt`, "isolation", "worktree", "title", "Tidy the readme")
	last := s.Shell("sed -i s/two/deux/ README.md", "sessionId", first.SessionID, "check", "grep deux README.md")
	p.seeIn(".task-list", "Worktree open", "Check passed")
	p.showTask(last.ID).see("This work is only in its worktree.")
	p.review("open-work")
	p.press("Review and bring it home")
	p.seeIn(".changes", "3 files changed", "big.bin", "café", "deux", "Passed", last.Worktree.Path)
	p.review("branch")
	p.choose("[aria-label='Changes of']", first.ID)
	p.reload()
	p.seeIn(".changes", "2 files changed", "big.bin", "café")
	WantNoText(t, p.text(".changes .file"), "deux")

	u.Write("README.md", "one\nzwei\nthree\n")
	p.press("Apply")
	p.seeIn(".worktree .problem", "Nothing was applied", "README.md", "send this in the box below")
	WantNoText(t, p.text(".worktree"), "h2c run")
	p.review("conflict")
	Want(t, "the checkout after a conflict", []any{u.Read("README.md"), u.Exists("big.bin")}, []any{"one\nzwei\nthree\n", false})

	p.press("Commit…")
	p.fill("[name=message]", "Say it in French")
	p.review("commit")
	p.press("Commit")
	p.seeIn(".worktree", "Committed 3 files", "for you to merge")
	Want(t, "the branch", strings.TrimSpace(u.Git("log", "-1", "--format=%s", last.Worktree.Branch)), "Say it in French")

	u.Git("checkout", "README.md")
	p.press("Apply")
	p.seeIn(".worktree", "Applied 3 files")
	Want(t, "the checkout", []any{u.Read("README.md"), u.Read("latin.txt"), u.Exists("big.bin")}, []any{"one\ndeux\nthree\n", "caf\xe9\n", true})
	p.goTo("/").gone(".task-list", "Worktree open")
}

func retriesAndDiscards(t *testing.T, s *site, p *tab) {
	u := s.u
	ready := u.Path("~/ready")
	id := s.Create(Bash("echo draft > draft.txt"), "isolation", "worktree", "permission_mode", "bypass",
		"check", "cat "+ready, "check_retries", 0)
	failed := s.Failed(id, api.FailureCheckFailed)
	p.seeIn(".task-list", "Check failed")
	p.showTask(id).seeIn(".shell-run", "Failed with 1", "No such file")
	p.review("check")
	p.press("Changes")
	p.seeIn(".changes", "Failed with 1", "No such file", "draft.txt")
	p.press("Conversation")

	u.Write(ready, "all is well\n")
	p.press("Retry")
	Want(t, "what it retries", s.Done(p.taskID(id)).RetryOf, id)
	p.done()
	p.seeIn(".turn", "owner retried", "Passed")
	WantNoText(t, p.text("main button"), "Retry")
	Want(t, "the worktree's file", u.Read(failed.Worktree.Path+"/draft.txt"), "draft\n")

	p.press("Changes")
	p.press("Discard…")
	p.press("Discard")
	p.seeIn(".worktree", "It has been deleted.")
	Want(t, "what is left", []bool{u.Exists(failed.Worktree.Path), u.Exists("draft.txt")}, []bool{false, false})
	Want(t, "the box", p.text(".follow-up"), "")
}
