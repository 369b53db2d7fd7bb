//go:build unix

package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/h2c/h2c/internal/testkit/sandbox"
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

func TestApplyKeepsFilesAsPrivateAsTheyWere(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	p := newProject(t)
	p.sh("echo x | tee private shared read-only script unknown; git add .; git commit -qm x")
	w := p.addWorktree()
	wantModes := func(modes map[string]string) {
		t.Helper()
		p.apply(w)
		for name, want := range modes {
			info, err := os.Stat(p.Path(name))
			sandbox.Must(t, err)
			equal(t, name+" "+info.Mode().String(), name+" "+want)
		}
	}

	p.sh("chmod 600 private a; chmod 664 shared; chmod 444 read-only; chmod 640 script")
	p.shIn(w.Path, `mv a renamed; mkdir -m 700 folder; echo y | tee -a private shared read-only renamed new new-private folder/n
		chmod +x script; chmod 700 new-private`)
	wantModes(map[string]string{
		"private": "-rw-------", "shared": "-rw-rw-r--", "read-only": "-r--r--r--", "script": "-rwxr-x---", "renamed": "-rw-------",
		"new": "-rw-r--r--", "new-private": "-rwx------", "folder": "drwx------",
	})

	p.sh("git add .; git config core.fileMode false; chmod 700 unknown")
	p.shIn(w.Path, "git add .; echo y >>unknown")
	wantModes(map[string]string{"unknown": "-rwx------"})
}

func TestApplyKeepsAFilesOwner(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	p, w := withWorktree(t)
	p.sh("chown 1234:5678 a")
	p.shIn(w.Path, "echo x >>a")
	p.apply(w)
	equal(t, strings.Fields(p.Run("ls", "-n", "a"))[2:4], []string{"1234", "5678"})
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
