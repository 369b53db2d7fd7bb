package workspace_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func (p project) addWorktree() workspace.Worktree {
	p.t.Helper()
	return p.startWorktree(workspace.Start{})
}

func (p project) startWorktree(start workspace.Start) workspace.Worktree {
	p.t.Helper()
	w, err := p.open().AddWorktree(p.t.Context(), p.Path(worktreePath), start)
	sandbox.Must(p.t, err)
	return w
}

func (p project) remove(w workspace.Worktree) {
	p.t.Helper()
	sandbox.Must(p.t, p.open().RemoveWorktree(p.t.Context(), w))
}

// records is what git knows of refs and worktrees.
func (p project) records() string {
	p.t.Helper()
	var all strings.Builder
	for _, file := range p.save(".git", "objects") {
		packsNone := file.Name == "packed-refs" && !strings.Contains(file.Content, "refs/")
		if file.Mode.IsRegular() && isRecord.MatchString(file.Name) && !packsNone {
			fmt.Fprintln(&all, file.Name, file.Content)
		}
	}
	return all.String()
}

var isRecord = regexp.MustCompile(`^(HEAD|config|packed-refs|refs/.*|worktrees/[^/]*/(HEAD|gitdir|locked))$`)

func TestWorktreeStartsFromHead(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git checkout -qb feature; echo f >f; git add f; git commit -qm unpushed")
	want := p.files(".")
	p.sh("echo uncommitted >>a")
	w := p.addWorktree()
	equal(t, w, workspace.Worktree{Path: p.Path("~/trees/task"), Branch: "h2c/task", Base: p.Git("rev-parse", "HEAD")})
	equal(t, p.files(w.Path), want)
	equal(t, p.Git("-C", w.Path, "status", "--short", "--branch"), "## h2c/task")
}

func TestFailedAddLeavesNothing(t *testing.T) {
	t.Parallel()
	tests := []struct{ name, before, want string }{
		{"no commit", "git checkout -q --orphan new", "has none yet"},
		{"branch taken", "git branch task", "already exists"},
		{"folder taken", "mkdir ~/tree; echo mine >~/tree/mine", "exists"},
		{"checkout fails", `echo 'b filter=x' >.gitattributes; git add .; git commit -qm x
			git config filter.x.smudge false; git config filter.x.required true`, "smudge"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh(test.before)
			records, home, taken := p.records(), p.files("~/"), p.Exists("~/tree")
			_, err := p.open().AddWorktree(t.Context(), p.Path("~/tree"), workspace.Start{Branch: "task"})
			failsWith(t, err, test.want)
			equal(t, p.records(), records)
			equal(t, p.files("~/"), home)
			equal(t, p.Exists("~/tree"), taken)
		})
	}
}

func TestABranchInTheWayGivesTheNextName(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git branch h2c")
	records := p.records()
	w := p.addWorktree()
	equal(t, p.Git("-C", w.Path, "branch", "--show-current")+" "+w.Branch, "h2c-task h2c-task")
	sandbox.Must(t, p.open().DropWorktree(t.Context(), w.Path))
	equal(t, p.records(), records)
}

func TestAWorktreeFollowsItsRepository(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.sh(`mv "$PWD" ~/moved`)
	p.Project = p.Path("~/moved")
	sandbox.Must(t, p.open().Reconnect(w))
	p.shIn(w.Path, "echo x >>a; git commit -qam x; rm .git")
	sandbox.Must(t, p.open().Reconnect(w))
	equal(t, p.Git("-C", w.Path, "status", "--short", "--branch"), "## h2c/task")
	equal(t, p.apply(w), []string{"a"})
}

func TestManyWorktreesAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	repo, records := p.open(), p.records()
	var group errgroup.Group
	for i := range 3 {
		group.Go(func() error {
			w, err := repo.AddWorktree(t.Context(), p.Path(fmt.Sprint("~/trees/", i)), workspace.Start{})
			if err != nil {
				return err
			}
			p.Write(fmt.Sprintf("%s/new/%d", w.Path, i), "x")
			if _, err := repo.Apply(t.Context(), w); err != nil {
				return err
			}
			return repo.RemoveWorktree(t.Context(), w)
		})
	}
	sandbox.Must(t, group.Wait())
	equal(t, len(p.files("new")), 3)
	equal(t, p.records(), records)
}

func TestRemoveWorktreeInAnyState(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"echo x >>a; git commit -qam x; echo u >u; git init -q nested; ln -s ~/mine link",
		"git worktree lock .; git branch --set-upstream-to main; rm .git",
		`rm -rf "$PWD"`,
		"rm -rf $(git rev-parse --git-dir)",
		"git checkout -q --detach; git branch -D h2c/task",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p, w := worktreeAfter(t, "the user's own", func(p project, w workspace.Worktree) {
				p.remove(w)
				p.sh("git worktree add -q ~/mine; git worktree add -q ~/unplugged; rm -rf ~/unplugged")
				p.Write("~/records", p.records())
				p.Write(p.addWorktree().Path+"/n", "")
				p.apply(w)
			})
			records, mine := p.Read("~/records"), p.files("~/mine")
			p.shIn(w.Path, script)
			p.remove(w)
			p.remove(w)
			equal(t, p.Exists(w.Path), false)
			equal(t, p.records(), records)
			equal(t, p.files("~/mine"), mine)
		})
	}
}

func TestRemoveKeepsABranchThatTheUserIsOn(t *testing.T) {
	t.Parallel()
	p, w := withWorktree(t)
	p.sh("git checkout -q --ignore-other-worktrees h2c/task")
	p.remove(w)
	equal(t, p.Git("rev-parse", "HEAD"), w.Base)
}

func TestRemoveRefusesWhatIsNotOurs(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git init -q ~/clone")
	for _, path := range []string{"", "d", p.Project, p.Path(".."), p.Path(".git"), p.Path("~/clone")} {
		err := p.open().RemoveWorktree(t.Context(), workspace.Worktree{Path: path, Branch: "task", Base: "HEAD"})
		failsWith(t, err, "not a worktree that h2c made")
	}
}

// unsaved names a commit by its subject alone.
func (p project) unsaved(w workspace.Worktree) []string {
	p.t.Helper()
	names, err := p.open().Unsaved(p.t.Context(), w)
	sandbox.Must(p.t, err)
	for i, name := range names {
		if words := strings.Fields(name); words[0] == "commit" {
			names[i] = words[2]
		}
	}
	return names
}

// The first release left these: a branch, and a chain of commits for what it had applied.
func TestAWorktreeOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("git worktree add -q -b h2c/task ~/task")
	w := workspace.Worktree{Path: p.Path("~/task"), Branch: "h2c/task", Base: p.Git("rev-parse", "HEAD")}
	p.shIn(w.Path, `export GIT_COMMITTER_NAME=h2c GIT_COMMITTER_EMAIL=h2c@localhost; last=HEAD
		for content in 1 2; do
			echo $content | tee b n; git add .; last=$(git commit-tree -m 'Snapshot by h2c' -p HEAD -p $last $(git write-tree))
		done
		git reset -q; git update-ref refs/h2c/applied/h2c/task $last; echo 3 >b`)
	p.sh("echo 2 >b") // n was applied too, and cleaned away
	equal(t, p.unsaved(w), []string{"b", "n"})
	equal(t, p.apply(w), []string{"b", "n"})
	equal(t, p.unsaved(w), nil)
	p.remove(w)
	equal(t, p.Git("for-each-ref", "--format=%(refname)"), "refs/heads/main")
}

func TestUnsavedAfterAnApply(t *testing.T) {
	t.Parallel()
	const commit = "git add .; git commit -qm x; "
	const elsewhere = "git checkout -qb other; " + commit + "git checkout -q main; "
	tests := []struct{ name, user, want string }{
		{"cleaned", "git clean -qfd", "n WORK"},
		{"checked out", "git checkout -q .", "a b WORK"},
		{"committed, then rewritten", commit + "echo later | tee a b n", ""},
		{"committed with edits, then rewritten", "echo user | tee -a a n; " + commit + "echo later | tee a n", ""},
		{"committed without a line", "echo user >n; " + commit, "n WORK"},
		{"committed on another branch", elsewhere, ""},
		{"only in a stash, a deleted branch and a commit that was reset",
			"git stash -qu; git stash apply -q; " + elsewhere + "git merge -q other; git reset -q --hard HEAD^; git branch -qD other", "a b n WORK"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p, w := withApplied(t, "echo task >>a; git commit -qam WORK; rm b; echo task >n")
			p.sh(test.user)
			equal(t, strings.Join(p.unsaved(w), " "), test.want)
		})
	}
}

func TestUnsaved(t *testing.T) {
	t.Parallel()
	const commit = "echo x >>a; git commit -qam WORK; "
	const apply = "apply"
	tests := []struct{ name, task, user, followUp, want string }{
		{"nothing", "", "", "", ""},
		{"all kinds", commit + "git update-index --assume-unchanged b; echo x | tee -a b .gitignore; rm d/c; echo u >u; echo x >x.log; git init -q nested", "", "", ".gitignore a b d/c nested/ u x.log WORK"},
		{"applied, and committed before and after", commit + "rm b; echo u >u; echo x >x.log", apply, "git commit -qam MORE", "x.log"},
		{"more after apply", commit + "echo u >u; echo v >v", apply, "rm u; echo x >>b; git commit -qam MORE", "b u MORE WORK"},
		{"merged", commit, "git merge -q h2c/task; echo later >a; git commit -qam later", "", ""},
		{"merged, but for a file", commit + "echo u >u", "git merge -q h2c/task", "", "u"},
		{"merged into another branch", commit, "git branch release h2c/task", "", ""},
		{"squashed", commit, "git merge -q --squash h2c/task; git commit -qm squashed", "", ""},
		{"conflicting, and only in another worktree", commit, "echo y >>a; git worktree add -q ~/other -b other h2c/task", "", "a WORK"},
		{"detached", "git checkout -q --detach; " + commit, "", `rm -rf "$PWD"`, "a WORK"},
		{"left on the branch", commit + "git checkout -q --detach HEAD^", "", "", "WORK"},
		{"folder deleted", commit, "", `rm -rf "$PWD"`, "a WORK"},
		{"forgotten by git", commit + "echo u >u", "rm -rf .git/worktrees", "", "a u WORK"},
		{"submodule", "git clone -q . lib; git add lib; git commit -qm WORK", "git merge -q h2c/task", "", "lib/"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p, w := withWorktree(t)
			p.shIn(w.Path, test.task)
			if test.user == apply {
				p.apply(w)
			} else {
				p.sh(test.user)
			}
			p.shIn(w.Path, test.followUp)
			objects := p.files(".git/objects")
			equal(t, strings.Join(p.unsaved(w), " "), test.want)
			equal(t, p.files(".git/objects"), objects)
		})
	}
}
