package workspace_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func (p project) tryCommit(ctx context.Context, w workspace.Worktree, hooks bool) (workspace.Committed, error) {
	return p.open().Commit(ctx, w, workspace.CommitOptions{Message: "#1 done", Env: p.Environ(), Hooks: hooks})
}

func (p project) commit(w workspace.Worktree) workspace.Committed {
	p.t.Helper()
	done, err := p.tryCommit(p.t.Context(), w, true)
	sandbox.Must(p.t, err)
	return done
}

func (p project) whole(w workspace.Worktree) string {
	p.t.Helper()
	patch, err := p.open().WholeDiff(p.t.Context(), w, p.Path("~/scratch"), nil, func(path string) bool { return strings.HasSuffix(path, ".secret") })
	sandbox.Must(p.t, err)
	return patch
}

// filesIn names the files that a patch has.
func filesIn(patch string) string {
	var names []string
	for line := range strings.Lines(patch) {
		if rest, ok := strings.CutPrefix(line, "diff --git a/"); ok {
			names = append(names, strings.Fields(rest)[0])
		}
	}
	return strings.Join(names, " ")
}

func TestCommitKeepsTheTasksOwnCommits(t *testing.T) {
	t.Parallel()
	for _, away := range []string{"", "git checkout -qb other; ", "git checkout -q --detach; "} {
		p, w := withWorktree(t)
		p.shIn(w.Path, away+"echo x >>a; git commit -qam own; rm b; echo n >n; echo x >x.log")
		done := p.commit(w)
		equal(t, done, workspace.Committed{Commit: p.Git("rev-parse", w.Branch), Files: []string{"b", "n"}, Left: []string{"x.log"}})
		equal(t, p.Git("log", "--format=%s by %an", "main.."+w.Branch), "#1 done by test\nown by test")
		equal(t, p.Git("-C", w.Path, "status", "--short", "--branch")+p.Git("status", "--short"), "## h2c/task")
		if away == "" {
			equal(t, p.commit(w), workspace.Committed{Commit: done.Commit, Left: done.Left})
		}
	}
}

func TestCommitRefuses(t *testing.T) {
	t.Parallel()
	const diverge = "git checkout -qb other; echo 1 >b; git commit -qam 1; git checkout -q h2c/task; echo 2 >b; git commit -qam 2; "
	for task, words := range map[string]string{
		"echo x >x.log":                      "no work",
		`rm -rf "$PWD"`:                      "is gone",
		diverge + "git checkout -q other":    "has left its branch",
		diverge + "git merge other || true":  `conflicts in "b"`,
		diverge + "git rebase other || true": "middle of a rebase",
	} {
		p, w := withWorktree(t)
		p.shIn(w.Path, task)
		records := p.records()
		_, err := p.tryCommit(t.Context(), w, true)
		failsWith(t, err, words)
		equal(t, p.records(), records)
	}
}

func TestCommitRunsTheUsersHooksOnlyIfItMay(t *testing.T) {
	t.Parallel()
	const hook = `; printf '#!/bin/sh\necho lint says no; test -e ~/pass' >$d/pre-commit; chmod +x $d/pre-commit`
	for name, user := range map[string]string{
		"in .git":     "d=.git/hooks; mkdir $d" + hook,
		"in a commit": "d=hooks; mkdir $d; git config core.hooksPath $d" + hook + "; git add .; git commit -qnm hooks",
		"ignored":     "d=hooks.log; mkdir $d; git config core.hooksPath $d" + hook,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh(user)
			w := p.addWorktree()
			p.shIn(w.Path, "echo n >n; if [ -d hooks ]; then echo 'touch ~/ran' >hooks/pre-commit; fi")
			work := p.files(w.Path)
			_, err := p.tryCommit(t.Context(), w, false)
			equal(t, errors.Is(err, workspace.ErrHooks), true)
			_, err = p.tryCommit(t.Context(), w, true)
			failsWith(t, err, "lint says no")
			equal(t, []any{p.files(w.Path), p.Git("rev-parse", w.Branch)}, []any{work, w.Base})

			p.Write("~/pass", "")
			contains(t, strings.Join(p.commit(w).Files, " "), "n")
			equal(t, p.Exists("~/ran"), false)
		})
	}
}

func TestAHookThatATaskWroteIsNotRunWithoutLeave(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.sh("git config core.hooksPath hooks")
	p.shIn(w.Path, "mkdir hooks; echo 'touch ~/ran' >hooks/post-commit; chmod +x hooks/post-commit")
	_, err := p.tryCommit(t.Context(), w, false)
	equal(t, errors.Is(err, workspace.ErrHooks), true)
	p.sh("mkdir hooks")
	_, err = p.tryCommit(t.Context(), w, false)
	sandbox.Must(t, err)
	equal(t, p.Exists("~/ran"), false)
}

func TestCommitIsSignedAsTheUserSigns(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.Write("~/gpg", "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\nmine\\n-----END PGP SIGNATURE-----\\n'")
	p.sh("chmod +x ~/gpg; git config commit.gpgSign true; git config gpg.program ~/gpg")
	p.Write(w.Path+"/n", "n")
	contains(t, p.Git("cat-file", "commit", p.commit(w).Commit), "gpgsig", "mine")
}

func TestACommitThatIsCancelledInAHookCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.sh(`mkdir .git/hooks; echo 'if mkdir ~/began; then sleep 600; fi' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	p.Write(w.Path+"/n", "n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := p.tryCommit(ctx, w, true)
		ended <- err
	}()
	sandbox.Eventually(t, "the hook runs", func() bool { return p.Exists("~/began") })
	cancel()
	equal(t, errors.Is(<-ended, context.Canceled), true)
	equal(t, p.commit(w).Files, []string{"n"})
}

func TestAFollowUpSettlesAConflictByMerging(t *testing.T) {
	t.Parallel()
	const merge = "git commit -qam own; git merge main || true; echo both >b"
	for name, followUp := range map[string]string{
		"committed":     merge + "; git commit -qam merged",
		"not committed": merge,
		"rebased":       "git commit -qam own; git rebase main || true; echo both >b; git add b; GIT_EDITOR=true git rebase --continue",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, w := worktreeAfter(t, "a conflict", func(p project, w workspace.Worktree) {
				p.shIn(w.Path, "echo task >>a")
				p.apply(w)
				p.shIn(w.Path, "echo task >b")
				p.sh("echo user >b; echo m >moved; git add b moved; git commit -qm moved")
				failsWith(t, p.refusedApply(w), "conflicts")
			})
			p.shIn(w.Path, followUp)
			equal(t, filesIn(p.whole(w)), "a b")
			equal(t, p.apply(w), []string{"b"})
			equal(t, p.files("."), p.files(w.Path))
			p.commit(w)
			equal(t, p.Git("merge-base", "main", w.Branch), p.Git("rev-parse", "main"))
			equal(t, p.unsaved(w), nil)
		})
	}
}

func TestTheWholeDiffNamesEveryFile(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	equal(t, p.whole(w), "")
	p.Write(w.Path+"/0.bin", noise(300<<10))
	p.shIn(w.Path, `echo x >>a; git commit -qam x; rm b; printf 'th\351\n' >latin; echo TOKEN >x.secret; echo x >x.log`)
	objects, patch := p.files(".git/objects"), p.whole(w)
	equal(t, p.files(".git/objects"), objects)
	contains(t, patch, "# Not shown (private): \"x.secret\"\n# At the end (large): \"0.bin\"\ndiff --git a/a")
	equal(t, filesIn(patch), "a b latin 0.bin")

	p.Write("~/patch", patch)
	p.sh("git apply ~/patch; echo TOKEN >x.secret")
	equal(t, p.files("."), p.files(w.Path))
}
