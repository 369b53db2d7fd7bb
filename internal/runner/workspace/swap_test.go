package workspace_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAnApplyThatIsKilledAtAnyStepIsTakenBack(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("ln -s a link; echo x >edited; git add .; git commit -qm x")
	w := p.addWorktree()
	p.shIn(w.Path, "mkdir -p e/f; mv a e/f/z; rm -r b d link; mkdir b; echo x >b/x; echo d >d; ln -s d link; echo y >>edited")
	p.sh("echo mine >>a; mkdir -m 700 d/empty")
	before, repo := p.save(".", ".git"), p.open()
	killAfter := repo.PlanApply(t, w)

	for taken, more := 0, true; more; taken++ {
		more = killAfter(taken)
		if !p.Exists("edited") || !p.Exists("a") && !p.Exists("e/f/z") {
			t.Fatalf("after %d steps, a file is missing", taken)
		}
		sandbox.Must(t, repo.Recover(t.Context()))
		equal(t, p.save(".", ".git"), before)
	}
}

func TestWhatIsWrittenAfterAKilledApplyStays(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, "echo task | tee -a a b n")
	p.sh("(echo before; seq 20) >a")
	before, repo := p.Read("a"), p.open()
	repo.PlanApply(t, w)(math.MaxInt)
	p.sh("echo after | tee a n")

	failsWith(t, repo.Recover(t.Context()), `"a" has changed since`, repo.Leftovers()[0])
	equal(t, p.Read("a")+p.Read("n")+p.Read("b"), "after\nafter\nb\n")
	equal(t, p.Read(filepath.Join(repo.Leftovers()[0], "old/a")), before)
	sandbox.Must(t, repo.Recover(t.Context()))
}

func TestWhateverComesNextTakesAKilledApplyBack(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, "echo task | tee -a a b")
	killAfter := p.open().PlanApply(t, w)
	killAfter(1)
	p.watch()
	equal(t, p.Git("status", "--short", "--ignored"), "")
	killAfter(1)
	equal(t, p.unsaved(w), []string{"a", "b"})
	killAfter(1)
	equal(t, p.apply(w), []string{"a", "b"})
	equal(t, p.open().Leftovers(), nil)
}
