package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

const firstCommit = `git init -q -b main --template=; seq 20 >a; echo b >b; mkdir d; echo c >d/c; echo '*.log' >.gitignore
	git add .; git commit -qm first
`

// gitConfig lets git trust the stamps of a fixture's copies, as it does those of a real project's files.
// Maintenance would go on in the background.
const gitConfig = "[core]\ncheckStat = minimal\nfsync = none\n[maintenance]\nauto = false\n"

const worktreePath = "~/trees/task"

func newProject(t testing.TB) project {
	t.Helper()
	return madeBy(t, sandbox.New(t), firstCommit)
}

// enteredProject is newProject for a test in which h2c's git needs the user's home. It cannot be parallel.
func enteredProject(t testing.TB) project {
	t.Helper()
	return madeBy(t, sandbox.Enter(t), firstCommit)
}

func madeBy(t testing.TB, s *sandbox.Sandbox, script string) project {
	t.Helper()
	return shared(t, s, script, func(p project) { p.sh(script) })
}

func withWorktree(t testing.TB) (project, workspace.Worktree) {
	t.Helper()
	return worktreeAfter(t, "nothing", func(project, workspace.Worktree) {})
}

// withApplied returns a worktree in which a script has run, and whose work has been applied.
func withApplied(t testing.TB, script string) (project, workspace.Worktree) {
	t.Helper()
	return worktreeAfter(t, script, func(p project, w workspace.Worktree) {
		p.shIn(w.Path, script)
		p.apply(w)
	})
}

// worktreeAfter returns a new worktree after some steps, which have the same result whenever they have the same name.
func worktreeAfter(t testing.TB, name string, steps func(project, workspace.Worktree)) (project, workspace.Worktree) {
	t.Helper()
	p := shared(t, sandbox.New(t), "a worktree after "+name, func(p project) {
		p.sh(firstCommit)
		w := p.addWorktree()
		p.Write("~/base", w.Base)
		steps(p, w)
	})
	return p, workspace.Worktree{Path: p.Path(worktreePath), Branch: "h2c/task", Base: p.Read("~/base")}
}

// A fixture is what has been made in a sandbox. Starting git takes most of these tests' time, and copying is cheaper.
type fixture struct {
	sync.Mutex
	root  string
	files []savedFile
}

var fixtures sync.Map // by name

// shared builds a project the first time that its name is asked for, and after that copies what came of it.
func shared(t testing.TB, s *sandbox.Sandbox, name string, build func(project)) project {
	t.Helper()
	p, root := project{s, t, s.Project}, filepath.Dir(s.Project)
	for _, role := range []string{"AUTHOR", "COMMITTER"} { // for scripts only: h2c must do without
		p.Env["GIT_"+role+"_NAME"], p.Env["GIT_"+role+"_EMAIL"] = "test", "test@example.com"
	}
	stored, _ := fixtures.LoadOrStore(name, new(fixture))
	f := stored.(*fixture)
	f.Lock()
	defer f.Unlock()
	if f.files != nil {
		p.restore(f.files, root, strings.NewReplacer(f.root, root))
		return p
	}
	p.Write("~/.gitconfig", gitConfig)
	build(p)
	f.root, f.files = root, p.save(root, "")
	return p
}

// A savedFile may also be a folder or a symlink.
type savedFile struct {
	Name    string
	Mode    fs.FileMode
	Content string
	Written time.Time // of a regular file
}

// save returns all that is in a folder, but for what has one name.
func (p project) save(dir, except string) (files []savedFile) {
	p.t.Helper()
	root := p.Path(dir)
	sandbox.Must(p.t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		file := savedFile{Name: strings.TrimPrefix(path[len(root):], "/")}
		switch {
		case err != nil:
			return err
		case info.Name() == except && info.IsDir() && path != root:
			return fs.SkipDir
		case info.Name() == except && !info.IsDir():
			return nil
		case info.Mode().Type() == fs.ModeSymlink:
			file.Content, err = os.Readlink(path)
		case !info.IsDir():
			file.Content, file.Written = p.Read(path), info.ModTime()
		}
		file.Mode = info.Mode()
		files = append(files, file)
		return err
	}))
	return files
}

func (p project) restore(files []savedFile, dir string, contents *strings.Replacer) {
	p.t.Helper()
	for _, file := range files {
		switch path, content := filepath.Join(p.Path(dir), file.Name), contents.Replace(file.Content); file.Mode.Type() {
		case fs.ModeDir:
			sandbox.Must(p.t, os.MkdirAll(path, file.Mode))
		case fs.ModeSymlink:
			sandbox.Must(p.t, os.Symlink(content, path))
		default:
			sandbox.Must(p.t, os.WriteFile(path, []byte(content), file.Mode))
			sandbox.Must(p.t, os.Chtimes(path, time.Time{}, file.Written))
		}
	}
}
