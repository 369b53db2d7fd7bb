package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestEnablingManyTimesAtOnceGivesOneInbox(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	sandbox.Must(t, os.Symlink(u.Project, u.Path("~/link")))
	u.Write("~/.h2c/config.yaml", "warm: 0\nmax_concurrent: none")
	u.Refused("config.yaml:2: max_concurrent", "enable")
	u.Write("~/.h2c/config.yaml", "")

	outputs := make([]Outcome, 4)
	var all sync.WaitGroup
	for i := range outputs {
		all.Go(func() { outputs[i] = u.Try("enable", "--json", "-C", []string{u.Project, u.Path("~/link")}[i%2]) })
	}
	all.Wait()
	c := u.Enable()
	for _, output := range outputs {
		enabled := Decode[generated.H2CEnableResult](t, output.Stdout+output.Stderr)
		Want(t, "pid", enabled.Inbox.PID, int64(c.PID))
		Want(t, "key", enabled.Key, c.Key)
	}
	u.Refused("already running", "serve")
	u.Refused("h2c disable", "enable", "--max-concurrent", "7")
}

func TestStatusTellsTheTruthAfterAKillAndAllStateIsPrivate(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	u.Write("~/.h2c/key", "h2c_AbcdEfgh") // which anybody may read
	c := u.Enable()
	c.Done(c.Create("first"))
	c.Speaking(c.Create("@@hang"))
	c.Create("queued")
	Want(t, "counts", u.Status().Tasks, generated.TaskCounts{Done: 1, Running: 1, Queued: 1})

	c.Kill()
	status := u.Status()
	Want(t, "after the kill", status, generated.Status{
		Project: u.Project, Version: control.Version, Tasks: generated.TaskCounts{Done: 1, Failed: 1, Queued: 1}, LastClient: status.LastClient,
	})
	Want(t, "last client", status.LastClient.Address, "127.0.0.1")
	Want(t, "all", Decode[[]generated.Status](t, u.H2C("status", "--all", "--json")), []generated.Status{status})

	sandbox.Must(t, filepath.WalkDir(u.Path("~/.h2c"), func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return nil
	}))
}

func TestBusyInboxFinishesWhatItAcceptedAfterItsLastWindowCloses(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	first, last := newWindow(u), newWindow(u)
	c := first.enable()
	Want(t, "pid", last.enable().PID, c.PID)
	first.close()
	request := c.Asked(c.Create(u.Writes("new.txt", "x")))
	queued := c.Create("next")

	last.close()
	sandbox.Eventually(t, "it notices", func() bool { return strings.Contains(u.Status().Lifetime, "no new tasks") })
	c.Refused("/v1/task/create", Body("prompt", "late"), 503, "stopping")
	c.Answer(request, "allow")
	c.Done(queued)

	WantText(t, u.H2C("enable"), "until you disable it.")
	c.Create("open again")
}

func TestHomeModeStartsTheInboxWithTheServer(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	u.Env["H2C_HOME"], u.Env["H2C_LISTEN"] = "1", "192.0.2.1"
	status := Decode[generated.Status](t, string(newWindow(u).tool("h2c_status", Object{}).StructuredContent))
	WantText(t, status.URL, "http://127.0.0.1:")
	u.Refused("H2C_HOME", "enable", "--lan")
}

func TestServeRunsInTheForegroundUntilASignalOrUntilItsFilesGo(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	serve := func() (*exec.Cmd, *Caller, *Printout) {
		cmd, stdout, stderr := u.Start("serve", "--json")
		stdout.Await("\n", 1)
		return cmd, NewCaller(t, Decode[generated.Status](t, stdout.String()), u.Read("~/.h2c/key")), stderr
	}
	cmd, c, _ := serve()
	id := c.Create("@@hang")
	c.Speaking(id)
	sandbox.Must(t, cmd.Process.Signal(os.Interrupt))
	sandbox.Must(t, cmd.Wait())

	cmd, c, stderr := serve()
	c.Failed(id, "interrupted")
	c.Speaking(c.Create("@@hang"))
	sandbox.Must(t, os.Remove(project.Project{Dir: u.Project, Home: home.Dir(u.Path("~/.h2c"))}.Database()))
	Want(t, "exit code", ExitCode(cmd), 1)
	WantText(t, stderr.String(), "the inbox stopped, because ", "was deleted, moved or replaced")
	u.AwaitNoProcess()
}

func TestStatusSaysWhenTheInboxIsOlderThanTheInstalledH2C(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	old := u.Path("~/h2c")
	program, err := os.ReadFile(filepath.Join(Bin, "h2c"))
	sandbox.Must(t, err)
	const marker = "Go\x00\x00" // the name of the ELF note that holds the build id
	head := string(program[:32<<10])
	id := strings.Index(head, marker) + len(marker)
	if macID := strings.Index(head, `Go build ID: "`); macID >= 0 {
		id = macID + len(`Go build ID: "`)
	}
	program[id] ^= 1
	sandbox.Must(t, os.WriteFile(old, program, 0o755))
	sandbox.Must(t, os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)))

	sandbox.Eventually(t, "the copy can be run", func() bool { return u.Command(old, "enable").Run() == nil })
	WantNoText(t, u.Run(old, "status"), "older than")
	WantText(t, u.H2C("status"), "older than the installed h2c")
}
