package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/h2c/h2c/internal/sandbox"
	"github.com/h2c/h2c/internal/workspace"
)

func (p project) addWorktree() workspace.Worktree {
	p.t.Helper()
	w, err := p.open().AddWorktree(p.t.Context(), p.Path("~/trees/task"), "h2c/task")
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
	return p.Git("for-each-ref") + p.Git("worktree", "list") + p.Read(".git/config")
}

func TestWorktreeStartsFromHead(t *testing.T) {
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
	tests := []struct{ name, before, want string }{
		{"no commit", "git checkout -q --orphan new", "has none yet"},
		{"branch taken", "git branch task", "already exists"},
		{"folder taken", "mkdir ~/tree; echo mine >~/tree/mine", "exists"},
		{"checkout fails", `echo 'b filter=x' >.gitattributes; git add .; git commit -qm x
			git config filter.x.smudge false; git config filter.x.required true`, "smudge"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t)
			p.sh(test.before)
			records, home, taken := p.records(), p.files("~/"), p.Exists("~/tree")
			_, err := p.open().AddWorktree(t.Context(), p.Path("~/tree"), "task")
			failsWith(t, err, test.want)
			equal(t, p.records(), records)
			equal(t, p.files("~/"), home)
			equal(t, p.Exists("~/tree"), taken)
		})
	}
}

func TestManyWorktreesAtOnce(t *testing.T) {
	p := newProject(t)
	repo, records := p.open(), p.records()
	var group errgroup.Group
	for i := range 12 {
		group.Go(func() error {
			w, err := repo.AddWorktree(t.Context(), p.Path(fmt.Sprintf("~/%d/tree", i)), fmt.Sprint("h2c/", i))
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
	equal(t, len(p.files("new")), 12)
	equal(t, p.records(), records)
}

func TestRemoveWorktreeInAnyState(t *testing.T) {
	for _, script := range []string{
		"echo x >>a; git commit -qam x; echo u >u; git init -q nested; ln -s ~/mine link",
		"git worktree lock .",
		"rm .git",
		`rm -rf "$PWD"`,
		"rm -rf $(git rev-parse --git-dir)",
		"git checkout -q --detach; git branch -D h2c/task",
		"git branch --set-upstream-to main",
	} {
		t.Run(script, func(t *testing.T) {
			p := newProject(t)
			p.sh("git worktree add -q ~/mine; git worktree add -q ~/unplugged; rm -rf ~/unplugged")
			records, mine := p.records(), p.files("~/mine")
			w := p.addWorktree()
			p.apply(w)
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
	p := newProject(t)
	w := p.addWorktree()
	p.sh("git checkout -q --ignore-other-worktrees h2c/task")
	p.remove(w)
	equal(t, p.Git("rev-parse", "HEAD"), w.Base)
}

func TestRemoveRefusesWhatIsNotOurs(t *testing.T) {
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

func TestUnsaved(t *testing.T) {
	const commit = "echo x >>a; git commit -qam WORK; "
	const apply = "apply"
	tests := []struct{ name, task, user, followUp, want string }{
		{"nothing", "", "", "", ""},
		{"all kinds", commit + "echo x >>b; rm d/c; echo u >u; echo x >x.log; git init -q nested", "", "", "WORK b d/c nested/ u x.log"},
		{"applied", commit + "echo u >u; echo x >x.log", apply, "", "x.log"},
		{"applied, then committed", "echo x >>a", apply, "git commit -qam WORK", ""},
		{"more after apply", commit + "echo u >u; echo v >v", apply, "rm u; echo x >>b; git commit -qam MORE", "MORE u"},
		{"merged", commit, "git merge -q h2c/task; echo later >a; git commit -qam later", "", ""},
		{"merged, but for a file", commit + "echo u >u", "git merge -q h2c/task", "", "u"},
		{"merged into another branch", commit, "git branch release h2c/task", "", ""},
		{"squashed", commit, "git merge -q --squash h2c/task; git commit -qm squashed", "", ""},
		{"only in another worktree", commit, "git worktree add -q ~/other -b other h2c/task", "", "WORK"},
		{"conflicting", commit, "echo y >>a", "", "WORK"},
		{"detached", "git checkout -q --detach; " + commit, "", `rm -rf "$PWD"`, "WORK"},
		{"left on the branch", commit + "git checkout -q --detach HEAD^", "", "", "WORK"},
		{"folder deleted", commit, "", `rm -rf "$PWD"`, "WORK"},
		{"forgotten by git", commit + "echo u >u", "rm -rf .git/worktrees", "", "WORK u"},
		{"marked as unchanged", "git update-index --assume-unchanged a; echo x >>a", "", "", "a"},
		{"submodule", "git clone -q . lib; git add lib; git commit -qm WORK", "git merge -q h2c/task", "", "lib/"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t)
			w := p.addWorktree()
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
