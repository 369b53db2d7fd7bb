package supervisor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/h2c/h2c/internal/proc"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

const lockName = "~/.h2c/projects/p/workers.lock"

// With hurryVariable a supervisor's grace is brief, since the escapes fork for all of it.
const (
	hurryVariable = "HURRY"
	briefGrace    = 100 * time.Millisecond
)

// TestMain also plays the programs that the tests need, chosen by ROLE.
func TestMain(m *testing.M) {
	if os.Getenv(hurryVariable) != "" {
		grace = briefGrace
	}
	Main()
	switch os.Getenv("ROLE") {
	case "inbox":
		playInbox(os.Args[1], os.Args[2])
	case "inside":
		fmt.Println(Inside(os.Args[1]))
		syscall.Exit(0)
	}
	m.Run()
}

// playInbox starts a script once it is sent a line, and passes on its output.
func playInbox(lock, script string) {
	_, _ = fmt.Scanln()
	p, err := Start(Spec{Path: "sh", Args: []string{"-c", script}, Env: os.Environ(), Lock: lock})
	if err != nil {
		panic(err)
	}
	go p.Stdin.Write(make([]byte, 1<<20)) //nolint:errcheck // it is never read
	_, _ = io.Copy(os.Stdout, p.Stdout)
	syscall.Exit(0)
}

type worker struct {
	*Process
	*sandbox.Sandbox
	t     *testing.T
	lines *bufio.Reader
}

func start(t *testing.T, path string, args ...string) worker {
	t.Helper()
	return startIn(t, sandbox.New(t), path, args...)
}

func hurried(t *testing.T) *sandbox.Sandbox {
	s := sandbox.New(t)
	s.Env[hurryVariable] = "1"
	return s
}

func startIn(t *testing.T, s *sandbox.Sandbox, path string, args ...string) worker {
	t.Helper()
	s.Env["SELF"], _ = os.Executable()
	p, err := Start(Spec{Path: path, Args: args, Dir: s.Project, Env: s.Environ(), Lock: s.Path(lockName)})
	sandbox.Must(t, err)
	t.Cleanup(func() {
		p.Stop()
		_ = p.Wait()
		sandbox.Must(t, errors.Join(p.Stdout.Close(), p.Stderr.Close()))
		p.Stdin.Close()
	})
	return worker{p, s, t, bufio.NewReader(p.Stdout)}
}

func shell(t *testing.T, script string) worker {
	t.Helper()
	return start(t, "sh", "-c", script)
}

func (w worker) line() string {
	w.t.Helper()
	line, err := w.lines.ReadString('\n')
	sandbox.Must(w.t, err)
	return strings.TrimSpace(line)
}

// process reads a line that holds a PID.
func (w worker) process() proc.Info {
	w.t.Helper()
	pid, err := strconv.Atoi(w.line())
	sandbox.Must(w.t, err)
	p, err := proc.Stat(pid)
	sandbox.Must(w.t, err)
	return p
}

func (w worker) rest(r io.Reader) string {
	w.t.Helper()
	text, err := io.ReadAll(r)
	sandbox.Must(w.t, err)
	return string(text)
}

// witness is shell that opens a FIFO for all later commands to inherit. It has
// a writer for as long as any of them lives.
const witness = "mkfifo alive; exec 7<>alive; "

func (w worker) survivors() bool {
	w.t.Helper()
	fd, err := syscall.Open(w.Path("alive"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	sandbox.Must(w.t, err)
	defer syscall.Close(fd)
	_, err = syscall.Read(fd, make([]byte, 1))
	return errors.Is(err, syscall.EAGAIN)
}

// escapes are ways to outlive a parent. Each says when it is ready, and ends
// by itself if the supervisor fails.
var escapes = map[string]string{
	"nohup":             `nohup sh -c 'echo; sleep 60' &`,
	"setsid":            `setsid sh -c 'echo; sleep 60' &`,
	"double fork":       `(setsid sh -c '(echo; sleep 60) &' &);`,
	"stopped":           `setsid sleep 60 & kill -STOP $!; echo;`,
	"ignores SIGTERM":   `setsid sh -c 'trap "" TERM; echo; sleep 60' &`,
	"keeps forking":     `setsid sh -c 'trap "" TERM; echo; for i in $(seq 300); do setsid sleep 9 & sleep 0.02; done' &`,
	"hops":              `export H='[ $1 -gt 0 ] && sh -c "$H" - $(($1-1)) &'; (trap "" TERM; echo; setsid sh -c "$H" - 20000);`,
	"hops its session":  `export S='[ $1 -gt 0 ] && setsid sh -c "$S" - $(($1-1)) &'; (trap "" TERM; echo; sh -c "$S" - 20000);`,
	"has a tricky name": `ln -s "$(command -v sh)" ') Z 1 1 ('; setsid './) Z 1 1 (' -c 'echo; sleep 60; :' &`,
}

func allEscapes() string {
	return witness + strings.Join(slices.Collect(maps.Values(escapes)), "\n") + "\n"
}

func (w worker) awaitEscapes() {
	w.t.Helper()
	for range escapes {
		w.line()
	}
	if !w.survivors() {
		w.t.Fatal("the witness sees nobody")
	}
}

func TestNothingSurvives(t *testing.T) {
	signal := func(ancestor int, signal syscall.Signal) func(worker) {
		return func(w worker) {
			fmt.Fprintln(w.Stdin, "echo $$")
			ancestors, err := proc.Ancestors(w.process().PID)
			sandbox.Must(w.t, err)
			sandbox.Must(w.t, ancestors[ancestor].Signal(signal))
		}
	}
	const terminated = "was ended by signal 15 (terminated)"
	for name, c := range map[string]struct {
		end  func(worker)
		want string
	}{
		"Stop":               {func(w worker) { w.Stop(); w.Stop() }, terminated},
		"worker exits":       {func(w worker) { fmt.Fprintln(w.Stdin, "exit 3") }, "exited with code 3"},
		"worker kills group": {func(w worker) { fmt.Fprintln(w.Stdin, "kill -9 0") }, "was ended by signal 9 (killed)"},
		"worker lingers":     {func(w worker) { fmt.Fprintln(w.Stdin, `trap "" TERM; echo`); w.line(); w.Stop() }, "was ended by signal 9 (killed)"},
		"supervisor SIGTERM": {signal(0, syscall.SIGTERM), terminated},
		"supervisor SIGKILL": {signal(0, syscall.SIGKILL), "lost its supervisor"},
		"supervisor SIGSTOP": {func(w worker) { signal(0, syscall.SIGSTOP)(w); w.Stop() }, terminated},
		"guard SIGTERM":      {signal(1, syscall.SIGTERM), terminated},
		"guard SIGKILL":      {signal(1, syscall.SIGKILL), terminated},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := startIn(t, hurried(t), "sh", "-c", allEscapes()+`while read -r command; do eval "$command"; done`)
			w.awaitEscapes()
			began := time.Now()
			c.end(w)
			if err := w.Wait(); err == nil || err.Error() != c.want {
				t.Errorf("the worker %v, want %s", err, c.want)
			}
			if took := time.Since(began); took < briefGrace || took > 8*time.Second {
				t.Errorf("took %s, with a grace of %s", took, briefGrace)
			}
			if w.survivors() {
				t.Error("a descendant is left")
			}
		})
	}
}

func TestInboxKilledAfterItsFileWasDeleted(t *testing.T) {
	t.Parallel()
	s := hurried(t)
	self, _ := os.Executable()
	s.Run("cp", self, "h2c")
	s.Env["ROLE"] = "inbox"
	inbox := s.Command("./h2c", s.Path(lockName), allEscapes()+"sleep 60")
	stdin, _ := inbox.StdinPipe()
	stdout, _ := inbox.StdoutPipe()
	sandbox.Must(t, inbox.Start())
	t.Cleanup(func() { _, _ = inbox.Process.Kill(), inbox.Wait() })
	sandbox.Must(t, os.Remove(s.Path("h2c")))
	fmt.Fprintln(stdin)
	w := worker{Sandbox: s, t: t, lines: bufio.NewReader(stdout)}
	w.awaitEscapes()

	brief, cancel := context.WithTimeout(t.Context(), 5*pollInterval)
	defer cancel()
	if err := AwaitAll(brief, s.Path(lockName)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("AwaitAll beside a live worker: %v", err)
	}
	sandbox.Must(t, inbox.Process.Kill())
	long, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	sandbox.Must(t, AwaitAll(long, s.Path(lockName)))
	if w.survivors() {
		t.Error("a descendant is left")
	}
}

func TestAwaitAllBeforeAnyWorker(t *testing.T) {
	sandbox.Must(t, AwaitAll(t.Context(), sandbox.New(t).Path(lockName)))
}

func TestStopLetsAStoppedWorkerTidyUpAndSparesOthers(t *testing.T) {
	bystander := start(t, "cat")
	w := shell(t, `trap 'echo tidied; exit 0' TERM; sleep 60 & echo $$; wait`)
	sandbox.Must(t, w.process().Signal(syscall.SIGSTOP))
	w.Stop()
	sandbox.Must(t, w.Wait())
	if got := w.rest(w.lines); got != "tidied\n" {
		t.Errorf("output %q", got)
	}
	fmt.Fprintln(bystander.Stdin, "alive")
	if got := bystander.line(); got != "alive" {
		t.Errorf("the other worker said %q", got)
	}
}

func TestWaitDoesNotSitOutTheGrace(t *testing.T) {
	sandbox.Eventually(t, "one stop is quicker than the grace", func() bool {
		w := shell(t, `setsid sleep 60 & echo; exec sleep 60`)
		w.line()
		began := time.Now()
		w.Stop()
		return w.Wait() != nil && time.Since(began) < grace/2
	})
}

func TestStopOrKillAtOnce(t *testing.T) {
	for _, end := range slices.Repeat([]func(worker){worker.Stop, worker.Kill}, 10) {
		w := start(t, "sleep", "60")
		end(w)
		if w.Wait() == nil {
			t.Fatal("the worker ran to its end")
		}
	}
}

func TestOrphansAreReapedMeanwhile(t *testing.T) {
	w := shell(t, `(sleep 60 & echo $!); exec cat`)
	orphan := w.process()
	sandbox.Must(t, orphan.Signal(syscall.SIGKILL))
	sandbox.Eventually(t, "the orphan is reaped", func() bool { return !orphan.Exists() })
}

func TestWorkerGetsItsSpecAndNothingElse(t *testing.T) {
	t.Setenv("SECRET", "inherited")
	args := []string{"", "a b", "\"\n\\", "\xff", "世界", strings.Repeat("x", 100_000)}
	script := `pwd; echo "$H2C_TASK$SECRET"; ls /proc/$$/fd/[3-5] 2>&-; printf '%s|' "$@" >args; echo oops >&2`
	w := start(t, "sh", append([]string{"-c", script, "-"}, args...)...)
	sandbox.Must(t, w.Wait())
	if got, want := w.rest(w.Stdout), w.Project+"\n1\n"; got != want {
		t.Errorf("stdout %q, want %q", got, want)
	}
	if got := w.rest(w.Stderr); got != "oops\n" {
		t.Errorf("stderr %q", got)
	}
	if w.Read("args") != strings.Join(args, "|")+"|" {
		t.Error("the arguments changed on their way")
	}
}

func TestOutputEndsThoughAnOutsiderHoldsIt(t *testing.T) {
	w := shell(t, `echo $$; read -r _; echo last`)
	held, err := os.OpenFile(proc.Path(w.process().PID, "fd/1"), os.O_WRONLY, 0)
	sandbox.Must(t, err)
	defer held.Close()
	fmt.Fprintln(w.Stdin)
	if got := w.rest(w.lines); got != "last\n" {
		t.Errorf("output %q", got)
	}
}

func TestWorkerThatCannotStart(t *testing.T) {
	s := sandbox.New(t)
	s.Write("text", "not a program")
	for want, spec := range map[string]Spec{
		exec.ErrNotFound.Error(): {Path: "no-such-program"},
		"permission denied":      {Path: s.Path("text")},
		"chdir " + s.Path("no"):  {Path: "/bin/sh", Dir: s.Path("no")},
		"invalid argument":       {Path: "/bin/sh", Args: []string{"\x00"}},
	} {
		spec.Lock = s.Path(lockName)
		p, err := Start(spec)
		sandbox.Must(t, err)
		if err := p.Wait(); !errors.Is(err, ErrNotStarted) || !strings.Contains(err.Error(), want) {
			t.Errorf("the worker %v, want %s", err, want)
		}
	}
}

func TestInside(t *testing.T) {
	const hidden = `env -u H2C_TASK setsid -f "$SELF" `
	for command, want := range map[string]string{
		`"$SELF" /elsewhere`:              "true",
		hidden + `~/.h2c`:                 "true",
		`ln -s ~ l;` + hidden + `l/.h2c`:  "true",
		hidden + `"$PWD"`:                 "false",
		`mkdir ~/.h2;` + hidden + `~/.h2`: "false",
	} {
		if got := shell(t, "export ROLE=inside;"+command+"; exec cat").line(); got != want {
			t.Errorf("%s: inside is %s", command, got)
		}
	}
}

func TestSupervised(t *testing.T) {
	w := shell(t, `(setsid sleep 60 & echo $!); exec cat`)
	orphan := w.process()
	for pid, want := range map[int]bool{orphan.PID: true, os.Getpid(): false} {
		if got, err := Supervised(pid, w.Path("~/.h2c")); got != want || err != nil {
			t.Errorf("Supervised(%d) = %v, %v", pid, got, err)
		}
	}
	w.Stop()
	_ = w.Wait()
	if _, err := Supervised(orphan.PID, w.Path("~/.h2c")); err == nil {
		t.Error("no error for a process that has gone")
	}
}

func BenchmarkStartAndWait(b *testing.B) {
	s := sandbox.New(b)
	for b.Loop() {
		p, err := Start(Spec{Path: "true", Env: s.Environ(), Lock: s.Path(lockName)})
		sandbox.Must(b, err)
		sandbox.Must(b, errors.Join(p.Wait(), p.Stdin.Close(), p.Stdout.Close(), p.Stderr.Close()))
	}
}
