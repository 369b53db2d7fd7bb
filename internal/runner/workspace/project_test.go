package workspace_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// TestMain leaves h2c's git no home and nothing of the real user's, so that tests can run side by side.
func TestMain(m *testing.M) {
	env := map[string]string{
		"PATH": os.Getenv("PATH"), "TMPDIR": os.TempDir(), "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_CONFIG_COUNT": "2", "GIT_CONFIG_KEY_0": "core.fsync", "GIT_CONFIG_VALUE_0": "none",
		"GIT_CONFIG_KEY_1": "core.checkStat", "GIT_CONFIG_VALUE_1": "minimal", // see gitConfig
	}
	os.Clearenv()
	for name, value := range env {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// A project is a throwaway user's repository.
type project struct {
	*sandbox.Sandbox
	t   testing.TB
	top string // as long as Project is this, git need not be asked where the repository is
}

func (p project) sh(script string) {
	p.t.Helper()
	p.shIn(p.Project, script)
}

func (p project) shIn(dir, script string) {
	p.t.Helper()
	if script != "" {
		p.Run("sh", "-ec", `cd "$0"; `+script, dir)
	}
}

func (p project) open() *workspace.Repo {
	p.t.Helper()
	if p.Project == p.top {
		return workspace.At(p.top)
	}
	repo, err := workspace.Open(p.t.Context(), p.Project)
	sandbox.Must(p.t, err)
	return repo
}

func (p project) watch() *workspace.Baseline {
	p.t.Helper()
	baseline, err := p.open().Watch(p.t.Context(), p.Path("~/scratch"))
	sandbox.Must(p.t, err)
	return baseline
}

func (p project) changes(baseline *workspace.Baseline) workspace.Changes {
	p.t.Helper()
	changes, err := baseline.Changes(p.t.Context())
	sandbox.Must(p.t, err)
	return changes
}

func (p project) during(script string) workspace.Changes {
	p.t.Helper()
	baseline := p.watch()
	p.sh(script)
	return p.changes(baseline)
}

// replay runs a task, and checks that its patch turns the old files into the new.
func (p project) replay(task func()) workspace.Changes {
	p.t.Helper()
	p.restore(p.save(".", ".git"), "~/copy", strings.NewReplacer())
	baseline := p.watch()
	task()
	changes := p.changes(baseline)
	if !utf8.ValidString(changes.Patch) || strings.ContainsRune(changes.Patch, 0) {
		p.t.Fatalf("the patch is not text: %q", changes.Patch)
	}
	if changes.Patch != "" {
		p.Write("~/patch", changes.Patch)
		if strings.Contains(p.Read(".git/config"), "sha256") { // git apply needs a repository only to know that
			p.Git("init", "-q", "--object-format=sha256", p.Path("~/copy"))
		}
		p.Git("-C", p.Path("~/copy"), "apply", p.Path("~/patch"))
	}
	equal(p.t, p.files("~/copy"), p.files("."))
	return changes
}

// files describes all that git could see in a folder, but for logs, which are ignored.
func (p project) files(dir string) map[string]string {
	p.t.Helper()
	files := map[string]string{}
	for _, file := range p.save(dir, ".git") {
		switch {
		case file.Mode.IsDir() || strings.HasSuffix(file.Name, ".log"):
		case file.Mode.IsRegular():
			files[file.Name] = fmt.Sprint(file.Mode&0o100, " ", file.Content)
		default:
			files[file.Name] = file.Content
		}
	}
	return files
}

// differing names the files that differ between two such descriptions.
func differing(before, after map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return before[name] == after[name] })
}

func listed(changes workspace.Changes) string {
	var entries []string
	for _, file := range changes.Files {
		entries = append(entries, string(file.Kind)+" "+file.Path)
	}
	return strings.Join(entries, ", ")
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in %.2000q", part, text)
		}
	}
}

// noise returns bytes that git can't compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func failsWith(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
}
