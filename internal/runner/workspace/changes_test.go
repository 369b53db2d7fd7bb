package workspace_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestPatchReproducesTheTask(t *testing.T) {
	t.Parallel()
	const conflict = `git checkout -qb other; echo 1 >b; git commit -qam 1; git checkout -q main; echo 2 >b; git commit -qam 2
		git merge other || true`
	const sparse = "mkdir e; echo e >e/e; git add .; git commit -qm e; git sparse-checkout init --cone --sparse-index || git sparse-checkout init --cone; git sparse-checkout set d"
	tests := []struct{ name, before, task, want string }{
		{"nothing", "", ":", ""},
		{"earlier edits", "echo x >>a; echo u >u; rm b; echo s >s; git add s", "echo y >>d/c", "modified d/c"},
		{"earlier edits go on", "echo x >>a; echo u >u; rm b", "echo y >>a; rm u; echo b >b", "modified a, added b, deleted u"},
		{"earlier edits stashed", "echo x >>a; echo u >u", "git stash -qu", "modified a, deleted u"},
		{"same size, same second", "echo 1 >b", "echo 2 >b", "modified b"},
		{"same size, as old as the index", "git config core.trustCtime false; touch -t 202001010000 b; git add b; touch -r b .git/index",
			"echo 2 >b; touch -r .git/index b", "modified b"},
		{"committed", "echo x >>a", "echo n >n; git add .; git commit -qm x", "added n"},
		{"other branch", "git checkout -qb other; echo o >o; git rm -q b; git add o; git commit -qm o", "git checkout -q main", "added b, deleted o"},
		{"no commit yet", "rm -rf .git; git init -q", "echo x >>a; echo n >n", "modified a, added n"},
		{"SHA-256", "rm -rf .git; git init -q --object-format=sha256", `printf '\351' >b`, "modified b"},
		{"unfinished merge", conflict, "echo 3 >b", "modified b"},
		{"intent to add, and untracked by the user", "echo n >n; git add -N n; git rm -q --cached a; git rm -q b", "echo x | tee -a a n", "modified a, modified n"},
		{"touched, renamed, emptied and made executable", "", "touch -t 203001010000 .gitignore; git mv d/c z; : >e; : >b; chmod +x a",
			"modified a, modified b, deleted d/c, added e, added z"},
		{"symlinks", "ln -s a l", "rm l b; ln -s nowhere l; ln -s a b; echo x >>d/c", "modified b, modified d/c, modified l"},
		{"file and folder swap", "", "rm -r b d; mkdir b; echo x >b/x; echo d >d", "deleted b, added b/x, added d, deleted d/c"},
		{"folder becomes a symlink", "", "mv d e; ln -s e d", "added d, deleted d/c, added e/c"},
		{"Latin-1, and a patch in a file", `printf 'caf\351\n' >old`,
			`printf 'th\351\n' >>old; printf '\351' >'*'; ln -s "$(printf '\351')" l; echo 'diff --git a/b b/b' >a; echo x >b`,
			"added *, modified a, modified b, added l, modified old"},
		{"Latin-1 forced to be text", "echo '* diff' >.gitattributes", `printf '\351\0' >b; printf 'x\0' >a`, "modified a, modified b"},
		{"large", "seq 200000 >big; tee a b gone same <big >alone; chmod +x big",
			"echo x >>big; git checkout a; rm gone; touch same", "modified a, modified big, deleted gone"},
		{"marked as unchanged", "git update-index --assume-unchanged a d/c; git update-index --skip-worktree b; echo mine >>b; rm d/c",
			"echo x >>a; echo x >>b", "modified a, modified b"},
		{"sparse", sparse, "echo x >>d/c; mkdir f; echo f >f/f", "modified d/c, added f/f"},
		{"ignored, or beside that, or committed all the same", "echo f >>.gitignore; mkdir logs; echo x | tee old.log logs/x.log u",
			"echo y | tee -a old.log new.log logs/readme f; git add -f f; git commit -qm f; printf 'u\na\n' >>.gitignore",
			"modified .gitignore, added f, added logs/readme"},
		{"no longer ignored", "echo out/ >>.gitignore; mkdir out; echo o >out/o; echo x >x.log", "rm .gitignore; git add .; git commit -qm x", "deleted .gitignore"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh(test.before)
			equal(t, listed(p.replay(func() { p.sh(test.task) })), test.want)
		})
	}
}

func TestAChangeWithinTheSecondOfACheckoutIsSeen(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	w := p.addWorktree()
	p.Project = w.Path
	baseline := p.watch()
	baseline.Untouched()
	p.Write("b", "2\n")
	equal(t, listed(p.changes(baseline)), "modified b")
}

func TestLineCounts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	changes := p.during(`seq 3 21 >a; rm b; printf '\0' >bin; printf '\351\n' >latin; echo é >é`)
	equal(t, changes.Files, []workspace.File{
		{Path: "a", Kind: workspace.Modified, Additions: 1, Deletions: 2},
		{Path: "b", Kind: workspace.Deleted, Deletions: 1},
		{Path: "bin", Kind: workspace.Added, Binary: true},
		{Path: "latin", Kind: workspace.Added, Additions: 1},
		{Path: "é", Kind: workspace.Added, Additions: 1},
	})
	equal(t, strings.Contains(changes.Patch, "+++ b/é\n@@ -0,0 +1 @@\n+é\n"), true)
}

func TestAPatchStartsWithWhatCanBeRead(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`printf 'caf\351\n' >latin`)
	changes := p.replay(func() {
		p.Write("0.bin", noise(300<<10))
		p.sh(`echo x >>b; printf 'th\351\n' >latin`)
	})
	contains(t, changes.Patch[:2000], "+++ b/b\n", "# -café\n# +thé\n", "diff --git a/0.bin")
	if readable := workspace.WithoutBinary(changes.Patch); len(readable) > 1000 || !strings.Contains(readable, "# +thé\ndiff --git a/0.bin") {
		t.Fatalf("without binary data, the patch is %.2000q", readable)
	}
}

func TestPatchAppliesToACheckoutWithConvertedLineEnds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`git config core.autocrlf true; rm a; git checkout -q a; cp -R . ~/copy`)
	changes := p.during(`printf 'x\r\n' >>a`)
	equal(t, changes.Files, []workspace.File{{Path: "a", Kind: workspace.Modified, Additions: 1}})
	p.Write("~/patch", changes.Patch)
	p.shIn(p.Path("~/copy"), "git apply ~/patch")
	equal(t, p.Read("~/copy/a"), p.Read("a"))
}

func TestRepositoryIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("echo s >>b; git stash -q; echo x >>a; git add a; echo y >>a; echo u >u; git config core.splitIndex true; git update-index --split-index")
	before := p.files(".git")
	equal(t, listed(p.during(`echo z >>a; printf '\351' >n`)), "modified a, added n")
	equal(t, p.files(".git"), before)
}

func TestGarbageCollectionSpoilsNoPatch(t *testing.T) {
	t.Parallel()
	const gc = "; git reflog expire --expire=now --all; git gc -q --prune=now"
	for name, before := range map[string]string{
		"staged and packed":          "echo mine >>a; git add a; git repack -qad",
		"staged and large":           "seq 200000 >a; git add a",
		"once stashed":               "echo mine >>a; git stash -q; git stash pop -q",
		"staged, beside a duplicate": "echo mine >>a; git add a; echo same | tee u v",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh(before)
			equal(t, listed(p.replay(func() { p.sh("echo task >>a; git add a" + gc) })), "modified a")
		})
	}
	changes := newProject(t).during("echo x >a; rm b; echo n >n; git commit -q --amend -am x" + gc)
	equal(t, listed(changes), "modified a, deleted b, added n")
	equal(t, changes.Skipped, []string{"a", "b"})
	equal(t, strings.Count(changes.Patch, "diff --git"), 1)
}

func TestZones(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("mkdir -p d/open d/named; echo old >d/old; git init -q d/nested")
	_, err := p.open().Watch(t.Context(), p.Path("~/scratch"),
		workspace.Zone{Prefix: "d/open/"},
		workspace.Zone{Prefix: "d/", TrackedOnly: true, Withheld: true},
		workspace.Zone{Prefix: "d/named/", Withheld: true})
	sandbox.Must(t, err)
	p.sh("echo x | tee -a d/c d/old d/new d/nested/x d/open/x d/named/x; git add d/new; git commit -qm x; git init -q d/later")
	baseline, err := workspace.Resume(t.Context(), p.Path("~/scratch"))
	sandbox.Must(t, err)
	changes := p.changes(baseline)
	equal(t, listed(changes), "modified d/c, added d/named/x, added d/open/x")
	equal(t, changes.Withheld, []string{"d/c", "d/named/x"})
}

func TestWithheldFilesAreOnlyNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("echo SECRET=1 >old.env; echo SECRET=2 >gone.env; echo SECRET=3 >d/tracked.env; git add d; git commit -qm x")
	baseline := p.watch()
	baseline.Withhold(func(path string) bool { return strings.HasPrefix(path, p.Project) && strings.HasSuffix(path, ".env") })
	p.sh(`echo x | tee -a old.env d/tracked.env b; rm gone.env; printf 'SECRET=\351' >new.env`)
	changes := p.changes(baseline)
	equal(t, listed(changes), "modified b, modified d/tracked.env, deleted gone.env, added new.env, modified old.env")
	equal(t, changes.Withheld, []string{"d/tracked.env", "gone.env", "new.env", "old.env"})
	equal(t, strings.Contains(changes.Patch, "env") || !strings.Contains(changes.Patch, "+x"), false)
}

func TestPipesAreNotFiles(t *testing.T) {
	t.Parallel()
	equal(t, listed(newProject(t).during("rm b; mkfifo b pipe")), "deleted b")
}

func TestScratchInsideTheCheckout(t *testing.T) {
	p := enteredProject(t)
	baseline, err := p.open().Watch(t.Context(), "scratch")
	sandbox.Must(t, err)
	equal(t, listed(p.changes(baseline)), "")
}

func TestStagingIsRetried(t *testing.T) {
	p := enteredProject(t)
	p.sh(`echo 'n filter=flaky' >.gitattributes; git config filter.flaky.required true
		git config filter.flaky.clean 'mkdir ~/failed 2>/dev/null && exit 1; cat'`)
	equal(t, listed(p.during("echo n >n")), "added n")
	equal(t, p.Exists("~/failed"), true)
}

func TestFilesPastTheLimit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	grow := func(name string, size int64) {
		p.Write(name, "")
		sandbox.Must(t, os.Truncate(p.Path(name), size))
	}
	grow("old", 50<<30)
	baseline := p.watch()
	p.sh("echo x >>b")
	equal(t, listed(p.changes(baseline)), "modified b")

	p.sh("rm old")
	changes := p.changes(baseline)
	equal(t, listed(changes), "modified b, deleted old")
	equal(t, changes.Skipped, []string{"old"})

	grow("new", 128<<20+1)
	changes = p.changes(baseline)
	equal(t, listed(changes), "modified b, added new, deleted old")
	equal(t, changes.Patch, "")
	equal(t, changes.Omitted, `"new" is larger than the limit of 128 MB for a patch`)
}

func TestPatchPastTheLimit(t *testing.T) {
	workspace.LimitPatches(t, 10_000)
	// More than a pipe holds, so git is still writing when it has to stop.
	changes := newProject(t).during(`seq 1000 | tee $(seq 100 139)`)
	equal(t, len(changes.Files), 40)
	equal(t, changes.Files[39].Additions, 1000)
	equal(t, changes.Patch, "")
	equal(t, changes.Omitted, "the patch is larger than the limit of 128 MB")
}

func TestResume(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	scratch := p.Path("~/scratch")
	hasNone := func() {
		t.Helper()
		_, err := workspace.Resume(t.Context(), scratch)
		equal(t, errors.Is(err, fs.ErrNotExist), true)
	}
	hasNone()

	p.sh("echo u >u; seq 200000 >big; echo x >x.log")
	first := p.watch()
	p.sh("echo x >>u; echo x >>big; rm .gitignore")
	want := p.changes(first)
	equal(t, listed(want), "deleted .gitignore, modified big, modified u")
	resumed, err := workspace.Resume(t.Context(), scratch)
	sandbox.Must(t, err)
	equal(t, p.changes(resumed), want)

	sandbox.Must(t, os.Truncate(p.Path("~/scratch/baseline/manifest"), 20))
	hasNone()
	resumed.Discard()
	equal(t, p.Exists(scratch), false)
}

func TestCancelledWatchLeavesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.open().Watch(ctx, p.Path("~/scratch"))
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, p.Exists("~/scratch"), false)
}
