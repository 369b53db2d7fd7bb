//go:build unix

package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/h2c/h2c/internal/sandbox"
)

// unprivileged runs a test as someone to whom permissions apply, which root is not.
func unprivileged(t *testing.T, test func(project)) {
	if os.Geteuid() != 0 {
		test(newProject(t))
		return
	}
	self, err := os.Executable()
	sandbox.Must(t, err)
	s := sandbox.New(t)
	s.Run("cp", self, "test")
	s.Run("chmod", "-R", "a+rwx", filepath.Dir(filepath.Dir(s.Project)))

	const nobody = 65534
	cmd := s.Command("./test", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestUnreadableFiles(t *testing.T) {
	unprivileged(t, func(p project) {
		p.sh("echo x >old; echo x >opened; mkdir shut; chmod 0 old opened shut")
		changes := p.during("echo x >new; echo x >>a; echo x >>b; chmod 0 new b; chmod 600 opened")
		equal(t, listed(changes), "modified a, modified b, added new, modified opened")
		equal(t, changes.Skipped, []string{"b", "new", "opened"})
		equal(t, strings.Count(changes.Patch, "diff --git"), 1)
	})
}

func TestWorktreeWithoutPermissions(t *testing.T) {
	unprivileged(t, func(p project) {
		w := p.addWorktree()
		p.shIn(w.Path, "echo x >>a; echo x >>d/c; echo x >secret; chmod 0 secret; chmod 500 d")
		p.sh("chmod 500 d")
		failsWith(t, p.refusedApply(w), "permission denied")

		p.sh("chmod 700 d")
		equal(t, p.apply(w), []string{"a", "d/c"})
		equal(t, p.unsaved(w), []string{"secret"})
		p.remove(w)
		equal(t, p.Exists(w.Path), false)
	})
}
