package workspace_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// prepared adds a worktree, and prepares it with a script.
func (p project) prepared(script string, zones ...workspace.Zone) (w workspace.Worktree, unfilled []string) {
	p.t.Helper()
	w = p.addWorktree()
	var setup func() error
	if script != "" {
		setup = func() error {
			p.shIn(w.Path, script)
			return nil
		}
	}
	unfilled, err := p.open().Prepare(p.t.Context(), w, zones, setup)
	sandbox.Must(p.t, err)
	return w, unfilled
}

func TestWhatIsCopiedIntoAWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Write(".gitignore", ".env\n*.key\nmodules/\nvendor/\nsecrets/\nCLAUDE.local.md\n")
	p.Write(".worktreeinclude", "\uFEFF.env\r\n*.key\n!no.key\nvendor/**/c\nsecrets/\nunignored\n")
	p.sh("git add .; git commit -qm x; echo x >>a; ln -s a link.key; ln -s ../shared CLAUDE.md; echo shared >../shared; ln -s c d/CLAUDE.md")
	copied := strings.Fields(`.claude/CLAUDE.md .claude/rules/r.md .env AGENTS.md CLAUDE.local.md a.key d/.claude/skills/s/SKILL.md
		d/secrets/s only/.env vendor/v/c vendor/v/v.key`)
	for _, name := range slices.Concat(copied, strings.Fields(".claude/settings.local.json no.key modules/m/.env vendor/v/other unignored state/.env")) {
		p.Write(name, name)
	}
	p.sh("chmod 600 .env")

	w, _ := p.prepared("", workspace.Zone{Prefix: "state/", Withheld: true})
	tracked := strings.Fields(p.Git("ls-files"))
	equal(t, slices.Sorted(maps.Keys(p.files(w.Path))), slices.Sorted(slices.Values(slices.Concat(tracked, copied, []string{"CLAUDE.md", "d/CLAUDE.md"}))))
	equal(t, p.Run("ls", "-l", w.Path+"/.env")[:10]+p.Read(w.Path+"/CLAUDE.md")+p.files(w.Path)["d/CLAUDE.md"], "-rw-------shared\nc")
	equal(t, p.whole(w), "")
	equal(t, p.unsaved(w), nil)
}

func TestWhatWasPreparedIsWorkOnlyOnceATaskChangesIt(t *testing.T) {
	t.Parallel()
	const setup = "echo lock >>a; rm b; echo made >made; mkdir out.log; echo x >out.log/x"
	tests := []struct{ name, task, work, left string }{
		{"committed by the task", "git add -A; git commit -qm x", "", ""},
		{"left alone, written again, or no longer ignored", "rm made; echo made >made; echo >.gitignore", ".gitignore", ""},
		{"changed", "echo x | tee -a a b made CLAUDE.md out.log/y env.log", "CLAUDE.md a b made", "env.log out.log/"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.sh("echo rules >CLAUDE.md; echo env.log >.worktreeinclude; echo secret >env.log")
			w, _ := p.prepared(setup)
			p.shIn(w.Path, test.task+"; echo n >n")
			work := strings.TrimSpace(test.work + " n")

			equal(t, filesIn(p.whole(w)), work)
			equal(t, strings.Join(p.apply(w), " "), work)
			equal(t, p.Read("CLAUDE.md"), p.Read(w.Path+"/CLAUDE.md"))
			equal(t, strings.Join(p.commit(w).Left, " "), test.left)
			equal(t, strings.Fields(p.Git("diff", "--name-only", "main", w.Branch)), strings.Fields(work))
			equal(t, strings.Join(p.unsaved(w), " "), test.left)
		})
	}
}

func TestTakingBackAChangeToACopyDoesNotDeleteTheOriginal(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Write("CLAUDE.md", "rules\n")
	w, _ := p.prepared("")
	for _, content := range []string{"more\n", "rules\n"} {
		p.Write(w.Path+"/CLAUDE.md", content)
		p.apply(w)
		equal(t, p.Read("CLAUDE.md"), content)
	}
}

func TestSubmodulesAreFilledFromTheCheckout(t *testing.T) {
	t.Parallel()
	p := withDeep(t)
	want := p.files(".")
	p.sh("rm -rf ~/lib ~/deep; echo mine >>lib/a")
	w, unfilled := p.prepared("")
	equal(t, []any{p.files(w.Path), unfilled}, []any{want, []string(nil)})
	equal(t, p.Git("-C", w.Path, "status", "--short")+p.Git("-C", w.Path+"/lib", "remote", "get-url", "origin"), p.Path("~/lib"))
	equal(t, p.unsaved(w), nil)
	p.sh("git -C lib hash-object -w b") // git touches an object that it has, and the clone shares the file
	equal(t, p.unsaved(w), nil)
	p.shIn(w.Path, "git -C lib/deep commit -q --allow-empty -m x")
	equal(t, p.unsaved(w), []string{"lib/"})
}

func TestASubmoduleThatTheCheckoutLacksIsForTheSetUp(t *testing.T) {
	t.Parallel()
	p := withLib(t)
	p.sh("git -C ~/lib commit -q --allow-empty -m x; git update-index --cacheinfo 160000,$(git -C ~/lib rev-parse HEAD),lib; git commit -qm x")
	w, unfilled := p.prepared("test -z \"$(ls -A lib)\"; git submodule -q update --init")
	equal(t, []any{unfilled, p.Exists(w.Path + "/lib/a")}, []any{[]string{"lib"}, true})
	p.Git("-C", w.Path, "status")
	equal(t, p.unsaved(w), nil)
}
