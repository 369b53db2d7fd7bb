package workspace_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func (p project) apply(w workspace.Worktree) []string {
	p.t.Helper()
	applied, err := p.open().Apply(p.t.Context(), w)
	sandbox.Must(p.t, err)
	return applied.Files
}

// refusedApply returns the error of an Apply that must change nothing.
func (p project) refusedApply(w workspace.Worktree) error {
	p.t.Helper()
	files, records := p.files("."), p.records()
	_, err := p.open().Apply(p.t.Context(), w)
	equal(p.t, p.files("."), files)
	equal(p.t, p.records(), records)
	return err
}

func TestApplyMergesWithTheUsersEdits(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, `echo task >>a; git commit -qam x; rm -r d; mkdir -p e/f; printf '\0\351' >e/f/bin; chmod +x e/f/bin
		ln -s a link; echo x >x.log`)
	p.sh(`(echo user; seq 20) >a; git add a; echo user >>b; echo u >u`)
	index, head, work := p.Read(".git/index"), p.Git("rev-parse", "HEAD"), p.files(w.Path)

	equal(t, p.apply(w), []string{"a", "d/c", "e/f/bin", "link"})
	equal(t, p.Read(".git/index"), index)
	equal(t, p.Git("rev-parse", "HEAD"), head)
	equal(t, p.files(w.Path), work)
	equal(t, p.Exists("d") || p.Exists("x.log"), false)
	p.shIn(w.Path, "(echo user; seq 20; echo task) >a; echo user >>b; echo u >u")
	equal(t, p.files("."), p.files(w.Path))
}

func TestApplyAfterFollowUps(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, "echo 1 >b; echo n >n; echo u >unwanted; echo k >kept")
	equal(t, p.apply(w), []string{"b", "kept", "n", "unwanted"})
	p.sh("echo mine >n; git gc -q --prune=now")
	equal(t, p.apply(w), nil)

	p.shIn(w.Path, "echo 2 >b; echo kept >>.gitignore; rm unwanted")
	equal(t, p.apply(w), []string{".gitignore", "b", "unwanted"})

	p.shIn(w.Path, `echo 3 >b; git commit -qam x; rm -rf "$PWD"`)
	applied, err := p.open().Apply(t.Context(), w)
	sandbox.Must(t, err)
	equal(t, applied, workspace.Applied{Files: []string{"b"}, Left: []string{"n"}})
	equal(t, p.apply(w), nil)
	equal(t, p.Read("b")+p.Read("n")+p.Read("kept"), "3\nmine\nk\n")
	equal(t, p.Exists("unwanted"), false)
}

func TestApplyBringsBackWhatWasUndone(t *testing.T) {
	t.Parallel()
	const work = "sed -i.bak 's/^2$/two/; s/^19$/nineteen/' a; rm a.bak b; echo n >n; chmod +x d/c"
	const everything = "a b d/c n"
	tests := []struct{ name, undo, followUp, want string }{
		{"nothing", "", "", ""},
		{"one hunk, and the new file", "sed -i.bak s/two/2/ a; git clean -qfd", "", "a n"},
		{"checkout", "git checkout -q .", "", "a b d/c"},
		{"committed", "git add .; git commit -qm x", "", ""},
		{"reverted", "git add .; git commit -qm x; git revert -n HEAD; git commit -qm y", "", everything},
		{"stashed, on another branch, and reset",
			"git stash -qu; git stash apply -q; git add .; git commit -qm x; git branch other; git reset -q --hard HEAD^", "", everything},
		{"before a follow-up to the same lines", "git stash -qu", "sed -i.bak s/two/zwei/ a; rm a.bak; echo m >n", everything},
		{"before a follow-up that takes some back", "git clean -qfd", "git checkout -q a; echo m >>n", "a n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p, w := withApplied(t, work)
			p.sh(test.undo)
			p.shIn(w.Path, test.followUp)
			equal(t, strings.Join(p.apply(w), " "), test.want)
			equal(t, p.files("."), p.files(w.Path))
		})
	}
}

func TestApplyFindsWhichVersionTheCheckoutHas(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, "echo 1 >b; echo x >gone")
	p.apply(w)
	p.sh("git add .; git commit -qm x")
	p.shIn(w.Path, "echo 2 >b; rm gone")
	p.apply(w)
	p.sh("git checkout -q .")
	equal(t, p.unsaved(w), []string{"b", "gone"})
	equal(t, p.apply(w), []string{"b", "gone"})
	equal(t, p.files("."), p.files(w.Path))
}

func TestApplyLeavesWhatTheUserMadeOfTheWork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const files = "beside moved renamed overwritten deleted"
	p.sh("for file in " + files + `; do printf "$file %s\n" 1 2 3 4 5 6 7 8 9 >$file; done; git add .; git commit -qm x`)
	w := p.addWorktree()
	p.shIn(w.Path, "echo task | tee -a new-beside "+files+"; echo other >folder")
	p.apply(w)
	for _, step := range []struct{ user, left string }{
		{"echo user | tee -a beside new-beside; (echo task; git show :moved) >moved", ""},
		{"mv renamed z", ""},
		{"(git show :overwritten; echo user) >overwritten; rm deleted folder; mkdir folder; echo user >folder/n", "deleted folder overwritten"},
	} {
		p.sh(step.user)
		p.Write(w.Path+"/b", step.user)
		applied, err := p.open().Apply(t.Context(), w)
		sandbox.Must(t, err)
		equal(t, applied, workspace.Applied{Files: []string{"b"}, Left: strings.Fields(step.left)})
		equal(t, p.unsaved(w), applied.Left)
	}
}

func TestAFollowUpCanConflictWithWhatTheUserMadeOfTheWork(t *testing.T) {
	t.Parallel()
	for _, followUp := range []string{"echo more >n", "rm n", "mv n m; echo more >m"} {
		p, w := withApplied(t, "echo task >n")
		p.Write("n", "user\n")
		p.shIn(w.Path, followUp)
		failsWith(t, p.refusedApply(w), `conflicts with the checkout in "n"`)
	}
}

func TestApplyAfterEitherSideMoved(t *testing.T) {
	t.Parallel()
	const commit = "echo x >>b; git commit -qam x; "
	tests := []struct{ name, user, task, want string }{
		{"folder deleted", "", commit + `rm -rf "$PWD"`, "b"},
		{"folder emptied", "", commit + "rm -r .git .gitignore *", "b"},
		{"task on its own branch, and its link deleted", "", "git checkout -qb feature; " + commit + "echo x >>a; rm .git", "a b"},
		{"task rebased", "echo 1 >a; git commit -qam 1; echo 2 >a", commit + "git rebase -q main", "b"},
		{"user on an unrelated branch", "git checkout -q --orphan other; git rm -qf a", commit, "b"},
		{"user renamed a file, and has the same new one", "mv a z; echo n >n", "echo x >>a; echo n >n", "z"},
		{"file and folder swap", "mkdir d/empty; echo u >>a", "rm -r b d; mkdir b; echo x >b/x; echo d >d", "b b/x d d/c"},
		{"folder becomes a symlink", "", "mv d e; ln -s e d", "d d/c e/c"},
		{"outside a sparse checkout", "git sparse-checkout set --cone e", "echo x >>d/c", "d/c"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p, w := withWorktree(t)
			p.sh(test.user)
			p.shIn(w.Path, test.task)
			before := p.files(".")
			equal(t, strings.Join(p.apply(w), " "), test.want)
			equal(t, differing(before, p.files(".")), strings.Fields(test.want))
		})
	}
}

func TestConflictChangesNothing(t *testing.T) {
	t.Parallel()
	tests := []struct{ name, user, task, want string }{
		{"tracked", "echo user >b; git commit -qam x; git update-index --skip-worktree d/c; echo user | tee .gitignore d/c",
			"rm b; echo task | tee .gitignore d/c", ".gitignore b d/c"},
		{"not tracked", "echo user | tee file ignored untracked; seq 200000 >large; echo ignored >>.gitignore",
			"mkdir file; echo task | tee file/n ignored large untracked", "file ignored large untracked"},
		{"ignored, above or below", "echo user | tee file d/x.log; ln -s ~ link; printf 'file\nlink' >>.gitignore",
			"rm -r d; mkdir file link; echo task | tee d file/n link/n", "d file/n link/n"},
		{"outside a sparse checkout", "git sparse-checkout set --cone e", "rm d/c", "d/c"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p, w := withWorktree(t)
			p.sh(test.user)
			p.shIn(w.Path, "echo harmless >>a; "+test.task)
			err := p.refusedApply(w)
			conflict, ok := errors.AsType[*workspace.ConflictError](err)
			if !ok {
				t.Fatalf("got %v, want a conflict", err)
			}
			equal(t, conflict.Paths, strings.Fields(test.want))
		})
	}
}

func TestFailedApplyIsTakenBack(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, "echo x >>a; rm -r b d; echo d >d; mkdir -p e/f; echo g >e/f/g")
	p.Write(".git/refs/h2c/applied/h2c/task.lock", "")
	failsWith(t, p.refusedApply(w), "task.lock")
	equal(t, p.Exists("e"), false)
}

func TestApplyRefusesToMoveASubmodule(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.shIn(w.Path, "echo x >>a; git clone -q . lib; git add .")
	failsWith(t, p.refusedApply(w), `submodule "lib"`)
}
