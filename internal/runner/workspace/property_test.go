package workspace_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/testkit/sandbox"
)

var seeds = flag.Uint64("seeds", 2, "how many random sets of edits to try")

// An editor makes random changes among so few names that they collide.
type editor struct {
	project
	*rand.Rand
	dir string
}

func (e editor) pick(choices ...string) string {
	return choices[e.IntN(len(choices))]
}

// vacant returns a path at which a file can be made, having cleared the way.
func (e editor) vacant() string {
	names := []string{"a", "b", "d", "sp ace", "-é", "q\"\t\n", "[*]"}
	if runtime.GOOS == "linux" { // elsewhere a name must be Unicode
		names = append(names, "caf\xe9")
	}
	path := filepath.Join(e.dir, e.pick(names...))
	if e.IntN(2) == 0 {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			sandbox.Must(e.t, os.Remove(path))
		}
		path = filepath.Join(path, e.pick("c", "b"))
	}
	sandbox.Must(e.t, os.RemoveAll(path))
	sandbox.Must(e.t, os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (e editor) content() string {
	var content strings.Builder
	for range e.IntN(8) {
		content.WriteString(e.pick("1\n", "2\n", "1\n", "\n", "dos\r\n", "é\n", "\xe9\n", "no end", "\x00", "diff --git a/a b/a\n"))
	}
	return content.String()
}

func (e editor) edit() {
	for range 12 {
		switch e.IntN(10) {
		case 0:
			e.vacant()
		case 1:
			sandbox.Must(e.t, os.Symlink(e.pick(".gitignore", "nowhere"), e.vacant()))
		case 2:
			sandbox.Must(e.t, os.WriteFile(e.vacant(), []byte(e.content()), 0o755))
		case 3:
			e.shIn(e.dir, e.pick("git add -A", "git add -A; git commit -q --allow-empty -m x", "git reset -q", "git reset -q --hard"))
		default:
			e.Write(e.vacant(), e.content())
		}
	}
}

func forEachSeed(t *testing.T, check func(*testing.T, editor)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			check(t, editor{project: p, Rand: rand.New(rand.NewPCG(seed, 0)), dir: p.Project})
		})
	}
}

func TestPatchReproducesRandomEdits(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(_ *testing.T, e editor) {
		e.edit()
		e.replay(e.edit)
	})
}

func TestApplyReproducesRandomEdits(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(t *testing.T, e editor) {
		w := e.addWorktree()
		e.dir = w.Path
		for _, user := range []string{"", "git commit -q --allow-empty -m x"} { // after which it takes a real merge
			e.sh(user)
			e.edit()
			e.apply(w)
			equal(t, e.files("."), e.files(w.Path))
		}
		equal(t, e.unsaved(w), nil)
	})
}
