package workspace_test

import (
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestABranchMustBeNewAndValid(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git branch fix/one")
	repo := p.open()
	for name, words := range map[string]string{
		"main": "already exists", "main/x": "already exists", "fix": `"fix/one" already exists`,
		"a b": "not a name", "a..b": "not a name", "x.lock": "not a name", "@{-1}": "not a name", "--force": "not a name", "a\x00": "not a name",
		"HEAD": "other than a branch", "refs/heads/x": "other than a branch",
	} {
		failsWith(t, repo.CheckBranch(t.Context(), name), words)
	}
	sandbox.Must(t, repo.CheckBranch(t.Context(), "fix/oné"))
}

func TestABaseIsABranchOrATag(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first := p.Git("rev-parse", "HEAD")
	p.sh("git branch old; git tag -am x v1; git update-ref refs/remotes/origin/old HEAD; echo x >>a; git commit -qam x; echo y >>a; git stash -q")
	w, repo := p.startWorktree(workspace.Start{Base: "v1"}), p.open()
	equal(t, w.Base+p.Git("-C", w.Path, "rev-parse", "HEAD"), first+first)
	for _, base := range []string{"old", "origin/old", "refs/tags/v1"} {
		commit, _, err := repo.FindBase(t.Context(), base)
		sandbox.Must(t, err)
		equal(t, commit, first)
	}
	for _, base := range []string{"missing", "stash", "main~1", ":/x", "--all", first} {
		failsWith(t, repo.CheckBase(t.Context(), base), base)
	}
}

func TestANamedBranchGoesOnlyIfItIsOursAndEmpty(t *testing.T) {
	t.Parallel()
	tests := []struct{ name, task, branches string }{
		{"empty", "echo u >u", "main"},
		{"with a commit", "echo x >>a; git commit -qam x", "fix\nmain"},
		{"made again by the user", "git checkout -q --detach; git branch -qD fix; git branch fix", "fix\nmain"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			w := p.startWorktree(workspace.Start{Branch: "fix"})
			p.shIn(w.Path, test.task)
			p.remove(w)
			equal(t, p.Git("branch", "--format=%(refname:short)"), test.branches)
		})
	}
}

func TestAHalfMadeWorktreeTakesOnlyItsOwnBranchWithIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git branch mine")
	records := p.records()
	w := p.startWorktree(workspace.Start{Branch: "fix/it"})
	p.shIn(w.Path, "git commit -q --allow-empty -m set-up")
	sandbox.Must(t, p.open().DropWorktree(t.Context(), w.Path))
	equal(t, p.records(), records)

	p.sh("mkdir ~/trees/task") // killed before it had a branch
	sandbox.Must(t, p.open().DropWorktree(t.Context(), w.Path))
	equal(t, []any{p.records(), w.Remains()}, []any{records, false})
}

func TestWhatIsCommittedOnANamedBranchIsSaved(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	w := p.startWorktree(workspace.Start{Branch: "fix"})
	p.shIn(w.Path, "echo x >>a; git commit -qam WORK; echo u >u")
	equal(t, p.unsaved(w), []string{"u"})
	p.commit(w)
	equal(t, p.unsaved(w), nil)
}
