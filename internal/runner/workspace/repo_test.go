package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// refused returns whether Open took the folder for one with no repository at all.
func (p project) refused(dir string, words ...string) (noGit bool) {
	p.t.Helper()
	_, err := workspace.Open(p.t.Context(), p.Path(dir))
	failsWith(p.t, err, words...)
	return errors.Is(err, workspace.ErrNoGit)
}

func TestOpenSaysWhyThereIsNoRepository(t *testing.T) {
	p := newProject(t)
	p.sh("git init -q --bare ~/bare")
	equal(t, p.refused("~/", "not a git repository"), true)
	equal(t, p.refused("~/bare", "work tree"), true)
	equal(t, p.refused("missing", "missing"), true)
	t.Setenv("PATH", p.Home)
	equal(t, p.refused("~/", `"git"`, "not found"), true)
	equal(t, p.refused("d", `"git"`, "not found"), false)
}

func TestARepositoryThatGitRefusesIsNotTakenForNone(t *testing.T) {
	t.Parallel()
	for script, words := range map[string]string{
		"echo '[' >>.git/config":                     "bad config",
		"rm .git/HEAD":                               "not a git repository",
		"rm -rf .git; echo 'gitdir: /nowhere' >.git": "/nowhere",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh(script)
			equal(t, p.refused(".", words), false)
		})
	}
	if p := newProject(t); os.Geteuid() == 0 {
		p.sh("chown -R 65534 .")
		equal(t, p.refused("d", "safe.directory"), false)
	}
}

func TestOldGit(t *testing.T) {
	p := newProject(t)
	p.top = ""
	installed, err := exec.LookPath("git")
	sandbox.Must(t, err)
	p.Write("~/bin/git", fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *' version') echo git version $CLAIMED;; *) [ \"$CLAIMED\" != 2.30.2 ] || echo --path-format=absolute; exec %q \"$@\";; esac", installed))
	p.sh("chmod +x ~/bin/git")
	t.Setenv("PATH", p.Path("~/bin")+":"+os.Getenv("PATH"))

	t.Setenv("CLAIMED", "2.30.2")
	equal(t, p.refused(".", "git 2.31 or newer", "git 2.30 is installed"), false)

	t.Setenv("CLAIMED", "2.37.1 (Apple Git-137.1)")
	_, err = p.open().AddWorktree(t.Context(), p.Path("~/tree"), workspace.Start{})
	failsWith(t, err, "git 2.38 or newer")
}

func TestProjectInsideALinkedWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`mv "$PWD" ~/'a:"b'; cd ~/'a:"b'; git worktree add -q ~/linked; ln -s ~/linked/d ~/link`)
	p.Project = p.Path("~/link")
	equal(t, p.open().Top, p.Path("~/linked"))
	equal(t, listed(p.during("echo x >>c; echo x >>../b")), "modified b, modified d/c")
}

func TestInheritedVariablesDoNotMislead(t *testing.T) {
	p := newProject(t)
	p.top = ""
	p.sh("git init -q ~/other")
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"} {
		t.Setenv(name, p.Path("~/other/.git"))
	}
	t.Setenv("GIT_DIFF_OPTS", "-u0")
	t.Setenv("GIT_GLOB_PATHSPECS", "1")
	changes := p.replay(func() { p.sh(`seq 20 | sed s/10/x/ >a; printf '\351\n' >b`) })
	equal(t, listed(changes), "modified a, modified b")
}

// hostileConfig also makes ~/ran if any of the user's programs is run.
const hostileConfig = `
	printf '#!/bin/sh\ntouch ~/ran; exit 1' >~/spy; chmod +x ~/spy; mkdir ~/hooks
	for hook in post-checkout post-index-change reference-transaction pre-commit; do cp ~/spy ~/hooks/$hook; done
	echo '* diff=spy' >~/attributes
	git config core.splitIndex true; git update-index --split-index --untracked-cache --index-version 4
	for setting in diff.noprefix=true diff.mnemonicPrefix=true diff.renames=copies diff.context=0 diff.relative=true \
		diff.suppressBlankEmpty=true diff.external=~/spy diff.spy.textconv=~/spy diff.spy.command=~/spy \
		color.ui=always color.status=always status.showUntrackedFiles=no status.branch=true status.renames=true \
		core.quotePath=false core.abbrev=4 core.autocrlf=input core.safecrlf=true core.ignoreStat=true \
		core.attributesFile=~/attributes core.hooksPath=~/hooks core.fsmonitor=~/spy log.showSignature=true \
		commit.gpgSign=true gpg.program=~/spy user.useConfigOnly=true branch.autoSetupMerge=always submodule.recurse=true
	do key=${setting%%=*}; echo "[${key%.*}] ${key##*.} = ${setting#*=}"; done | sed "s,~,$HOME," >>.git/config`

func TestUsersConfigDoesNotMatter(t *testing.T) {
	p := enteredProject(t)
	p.top = ""
	p.sh("printf 'dos\\r\\n' >dos; " + hostileConfig)
	const task = `seq 20 | sed s/10/x/ >a; mv b é; printf '\351\n' >d/c`

	baseline := p.watch()
	p.sh("cp -R . ~/copy; rm -rf ~/copy/.git; " + task)
	p.Write("~/patch", p.changes(baseline).Patch)
	p.shIn(p.Path("~/copy"), "git apply ~/patch")
	equal(t, p.files("~/copy"), p.files("."))

	w := p.addWorktree()
	p.shIn(w.Path, "echo new >new")
	equal(t, p.unsaved(w), []string{"new"})
	equal(t, p.apply(w), []string{"new"})
	p.remove(w)
	equal(t, p.Exists("~/ran"), false)
}

func TestAFinderNoticesWhenTheRepositoryChanges(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var finder workspace.Finder
	find := func() *workspace.Repo {
		repo, err := finder.Open(t.Context(), p.Path("d"))
		sandbox.Must(t, err)
		return repo
	}
	equal(t, find().Top, p.Project)
	p.sh("git init -q d")
	equal(t, find().Top, p.Path("d"))
	first := find()
	equal(t, find() == first, true)
	p.sh(`git -C d config core.worktree "$HOME"`)
	equal(t, find().Top, p.Home)
	p.sh("rm -rf d/.git")
	equal(t, find().Top, p.Project)
}
