package workspace_test

import (
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

const (
	cloneLib = `git config --global protocol.file.allow always; git config --global init.templateDir ''; git clone -q . ~/lib; `
	addDeep  = `git clone -q . ~/deep; (cd ~/lib; git remote remove origin; git submodule -q add ../deep deep; git commit -qm deep); `
	addLib   = `git submodule -q add ../home/lib lib; git commit -qm lib; git submodule -q update --init --recursive`
)

// withLib has the submodule lib, with two commits.
func withLib(t testing.TB) project {
	return madeBy(t, sandbox.New(t), firstCommit+cloneLib+"git -C ~/lib commit -q --allow-empty -m second; "+addLib)
}

// withDeep also has the submodule deep in lib.
func withDeep(t testing.TB) project {
	return madeBy(t, sandbox.New(t), firstCommit+cloneLib+addDeep+addLib)
}

// needing returns the least project in which some scripts can run.
func needing(t testing.TB, scripts string) project {
	switch {
	case strings.Contains(scripts, "deep"):
		return withDeep(t)
	case strings.Contains(scripts, "lib"):
		return withLib(t)
	}
	return newProject(t)
}

func TestChangesInOtherRepositoriesInside(t *testing.T) {
	t.Parallel()
	const commit = "echo x >>lib/a; git -C lib commit -qam x; "
	tests := []struct{ name, before, task, want string }{
		{"nothing", "echo mine >>lib/a; echo u >lib/u", ":", ""},
		{"edits", "echo mine >>lib/a", `echo x >>lib/b; printf '\351' >lib/n; rm lib/deep/b; echo x >lib/x.log`, "modified lib/b, deleted lib/deep/b, added lib/n"},
		{"a commit in both", "", commit + "git commit -qam x", "modified lib, modified lib/a"},
		{"a commit, though told to ignore it", "git config submodule.lib.ignore all; git config diff.ignoreSubmodules all", commit, "modified lib, modified lib/a"},
		{"the user's revision committed", commit, "git commit -qam x", ""},
		{"a revision only in the index", "", "git update-index --cacheinfo 160000,$(git -C lib rev-parse HEAD^),lib", "modified lib"},
		{"nested", "git init -q nested; echo x >nested/x", "echo y >>nested/x; git -C nested add x; git -C nested commit -qm x", "modified nested/x"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := needing(t, test.before+test.task)
			p.sh(test.before)
			changes := p.replay(func() { p.sh(test.task) })
			equal(t, listed(changes), test.want)
			if strings.HasPrefix(test.task, commit) {
				contains(t, changes.Patch, "+Subproject commit "+p.Git("-C", "lib", "rev-parse", "HEAD"))
			}
		})
	}
}

func TestRepositoriesInsideThatComeAndGo(t *testing.T) {
	t.Parallel()
	const empty, fill = "git submodule -q deinit lib", "git submodule -q update --init --recursive; "
	tests := []struct{ name, before, task, want, skipped string }{
		{"filled", empty, fill, "", ""},
		{"filled and edited", empty, fill + "echo x | tee -a lib/a lib/deep/n", "modified lib/a, added lib/deep/n", ""},
		{"emptied", "", empty, "deleted lib/", "lib/"},
		{"removed", "", "git rm -q lib", "modified .gitmodules, deleted lib", ""},
		{"new and gone", "git init -q old; echo x >old/x", "rm -rf old/.git; git init -q new", "added new/, deleted old/", "new/ old/"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := needing(t, test.before+test.task)
			p.sh(test.before)
			changes := p.during(test.task)
			equal(t, listed(changes), test.want)
			equal(t, append(changes.Skipped, changes.Unseen...), strings.Fields(test.skipped))
		})
	}
}

func TestASubmodulesFilesAreWithheldAfterAResume(t *testing.T) {
	t.Parallel()
	p := withDeep(t)
	p.watch()
	p.sh("echo x | tee -a lib/deep/a lib/deep/b")
	baseline, err := workspace.Resume(t.Context(), p.Path("~/scratch"))
	sandbox.Must(t, err)
	baseline.Withhold(func(path string) bool { return path == p.Path("lib/deep/a") })
	changes := p.changes(baseline)
	equal(t, listed(changes), "modified lib/deep/a, modified lib/deep/b")
	equal(t, changes.Withheld, []string{"lib/deep/a"})
}

func TestACommitInAWorktreesSubmoduleIsUnsaved(t *testing.T) {
	t.Parallel()
	p := withLib(t)
	w := p.addWorktree()
	equal(t, p.unsaved(w), nil)
	inside := project{Sandbox: new(*p.Sandbox), t: t}
	inside.Project = w.Path
	equal(t, listed(inside.during("git submodule -q update --init; touch lib/new")), "added lib/new")
	p.shIn(w.Path, "git -C lib commit -q --allow-empty -m x; git submodule -q deinit -f lib")
	equal(t, p.unsaved(w), []string{"lib/"})
}

func TestAFilterThatATaskGivesASubmoduleIsNotRun(t *testing.T) {
	p := madeBy(t, sandbox.Enter(t), firstCommit+cloneLib+addLib)
	changes := p.during(`cd lib; git config filter.x.clean 'touch ~/ran; cat'; echo '* filter=x' >.gitattributes; echo x >>a`)
	equal(t, changes.Unseen, []string{"lib/"})
	equal(t, p.Exists("~/ran"), false)
}
