//go:build unix

package workspace_test

import (
	"errors"
	"flag"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/h2c/h2c/internal/testkit/sandbox"
)

var lostPrivileges = flag.Bool("unprivileged", false, "this is the run that unprivileged starts")

// dropPrivileges takes root's from the programs that the calling thread starts, on a system that can.
var dropPrivileges = func() error { return errors.ErrUnsupported }

// unprivileged runs a test so that permissions apply. Root stays root for that, since another user may not get into TMPDIR.
func unprivileged(t *testing.T, test func(project)) {
	t.Parallel()
	if os.Geteuid() != 0 || *lostPrivileges {
		test(newProject(t))
		return
	}
	runtime.LockOSThread() // so the thread ends with the test
	if err := dropPrivileges(); err != nil {
		t.Skip("no permissions apply to root: ", err)
	}
	self, err := os.Executable()
	sandbox.Must(t, err)
	out, err := sandbox.New(t).Command(self, "-unprivileged", "-test.v", "-test.run=^"+t.Name()+"$").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS") {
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
