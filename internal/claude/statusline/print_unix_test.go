//go:build unix

package statusline

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func stopped(string) generated.Status { return generated.Status{} }

// TestMain makes the test binary `h2c statusline`, for the lines that Attach writes.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "statusline" {
		os.Exit(m.Run())
	}
	var opts Options
	opts.Bind(pflag.CommandLine)
	pflag.Parse()
	if Print(context.Background(), os.Stdin, os.Stdout, opts, stopped) != nil {
		os.Exit(1)
	}
}

func printed(t *testing.T, stdin io.Reader, opts Options, look func(string) generated.Status) string {
	t.Helper()
	var stdout strings.Builder
	sandbox.Must(t, Print(t.Context(), stdin, &stdout, opts, look))
	return strings.TrimSuffix(stdout.String(), "\n")
}

// attachSelf turns the bar on over a command, and returns the line that Claude Code would run.
func (u user) attachSelf(theirs string) (line, executable string) {
	self, err := os.Executable()
	sandbox.Must(u.t, err)
	executable = u.Path("~/it's $HOME/h2c")
	sandbox.Must(u.t, os.Mkdir(filepath.Dir(executable), 0o755))
	sandbox.Must(u.t, os.Symlink(self, executable))
	u.Env["GORACE"] = "atexit_sleep_ms=0"

	entry, err := json.Marshal(map[string]string{"type": "command", "command": theirs})
	sandbox.Must(u.t, err)
	u.Write(userFile, `{"statusLine":`+string(entry)+`}`)
	u.on(executable)
	sandbox.Must(u.t, lookUp(u.Path(userFile), &line, settingsKey, "command"))
	return line, executable
}

// untilClosed returns a function that waits until no process has the named pipe
// open for writing any more.
func untilClosed(t *testing.T, path string) func() string {
	sandbox.Must(t, syscall.Mkfifo(path, 0o600))
	read := make(chan []byte, 1)
	go func() {
		text, _ := os.ReadFile(path)
		read <- text
	}()
	return func() string {
		select {
		case text := <-read:
			return string(text)
		case <-time.After(20 * time.Second):
			t.Fatal("their command is still running")
			return ""
		}
	}
}

func TestBar(t *testing.T) {
	sandbox.Enter(t)
	for want, inbox := range map[string]generated.Status{
		"⏹️ h2c: off":                                             {Port: 9578, Tasks: generated.TaskCounts{Running: 1}},
		"▶️ h2c: on | :9578":                                      {Running: true, Port: 9578},
		"▶️ h2c: on | :9578 | queue held":                         {Running: true, Port: 9578, Paused: "The API is down."},
		"▶️ h2c: on | :9578 | 2 running | 1 waiting for approval": {Running: true, Port: 9578, Tasks: generated.TaskCounts{Running: 2, Waiting: 1}},
	} {
		if got := printed(t, strings.NewReader(""), Options{}, func(string) generated.Status { return inbox }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhichProject(t *testing.T) {
	s := sandbox.Enter(t)
	for _, c := range []struct{ stdin, variable, want string }{
		{`{"cwd":"/a/sub","workspace":{"project_dir":"/a"}}`, "/b", "/a"},
		{`not JSON`, "/b", "/b"},
		{`{}`, "", s.Project},
	} {
		t.Setenv("CLAUDE_PROJECT_DIR", c.variable)
		var got string
		printed(t, strings.NewReader(c.stdin), Options{}, func(project string) generated.Status {
			got = project
			return generated.Status{}
		})
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTheirOutputComesFirst(t *testing.T) {
	sandbox.Enter(t)
	t.Setenv("COLUMNS", "60")
	for theirs, want := range map[string]string{
		`cat`:                            `{"a": 1} │ `,
		`printf ' one\ntwo\r\n\n'`:       " one\ntwo │ ",
		`echo half; exit 3`:              "half │ ",
		`no-such-command`:                "",
		`printf '\033[31mred'`:           "\x1b[31mred\x1b[0m │ ",
		`printf '%050d' 0`:               strings.Repeat("0", 50) + "\n",
		`printf '\033[%050dmx' 0`:        "\x1b[" + strings.Repeat("0", 50) + "mx\x1b[0m │ ",
		`yes | tr -d '\n'`:               strings.Repeat("y", maxOutput) + "\n",
		`echo 'a │ ▶️ h2c: on | :1 | p'`: "a │ ",
		`echo '⏹️ h2c: off'`:             "",
	} {
		if got := printed(t, strings.NewReader(`{"a": 1}`), Options{After: theirs}, stopped); got != want+barOff {
			t.Errorf("%s: got %.100q", theirs, got)
		}
	}
}

func TestASlowCommandIsEndedWithItsChildren(t *testing.T) {
	s := sandbox.Enter(t)
	ended := untilClosed(t, s.Path("pipe"))
	opts := Options{After: "exec 3>pipe; echo early; sleep 60; echo late", Interval: 1}
	if got := printed(t, strings.NewReader(""), opts, stopped); got != "early │ "+barOff {
		t.Errorf("got %q", got)
	}
	ended()
}

func TestWeAnswerBeforeTheNextRefresh(t *testing.T) {
	for interval, next := range map[float64]time.Duration{0: refreshSeconds * time.Second, 1: time.Second, 1e300: time.Minute} {
		if got := (Options{Interval: interval}).patience(); got <= 0 || got+drainWait >= next {
			t.Errorf("interval %g: waits %v", interval, got)
		}
	}
}

func TestABackgroundJobIsNeitherAwaitedNorEnded(t *testing.T) {
	s := sandbox.Enter(t)
	ended := untilClosed(t, s.Path("pipe"))
	sandbox.Must(t, syscall.Mkfifo(s.Path("go"), 0o600))
	opts := Options{After: "(exec 3>pipe; cat go >&3) & echo now"}
	if got := printed(t, strings.NewReader(""), opts, stopped); got != "now │ "+barOff {
		t.Errorf("got %q", got)
	}
	go func() { _ = os.WriteFile(s.Path("go"), []byte("alive"), 0) }()
	if got := ended(); got != "alive" {
		t.Errorf("the job wrote %q", got)
	}
}

func TestASilentStdinDoesNotHang(t *testing.T) {
	sandbox.Enter(t)
	stdin, writer := io.Pipe()
	defer writer.Close()
	if got := printed(t, stdin, Options{After: "cat"}, stopped); got != barOff {
		t.Errorf("got %q", got)
	}
}

func TestTheirCommandEndsWhenClaudeCodeEndsOurs(t *testing.T) {
	u := newUser(t)
	ended := untilClosed(t, u.Path("pipe"))
	_, executable := u.attachSelf("")
	cmd := u.Command(executable, "statusline", "--after", "exec 3>pipe; touch started; sleep 60")
	sandbox.Must(t, cmd.Start())
	sandbox.Eventually(t, "their command runs", func() bool { return u.Exists("started") })
	sandbox.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	sandbox.Must(t, cmd.Wait())
	ended()
}

func TestTheLineRunsTheirCommandWithOrWithoutH2c(t *testing.T) {
	u := newUser(t)
	line, executable := u.attachSelf("# mine\nprintf '%s|' \"$(cat)\" 'it'\\''s' \"\\$x\" ~")
	run := func() string {
		cmd := u.Command("/bin/sh", "-c", line)
		cmd.Stdin = strings.NewReader("{}")
		output, err := cmd.Output()
		sandbox.Must(t, err)
		return string(output)
	}
	theirs := "{}|it's|$x|" + u.Home + "|"
	if got := run(); got != theirs+separator+barOff+"\n" {
		t.Errorf("with h2c: %q", got)
	}
	sandbox.Must(t, os.Remove(executable))
	if got := run(); got != theirs {
		t.Errorf("without h2c: %q", got)
	}
}

func TestACommandThatLeadsBackToH2cRunsOnce(t *testing.T) {
	u := newUser(t)
	line, executable := u.attachSelf("sh wrapper")
	earlier := command{executable, Options{After: "echo earlier"}}
	u.Write("wrapper", `echo "[$(`+line+`)][$(`+earlier.String()+`)]"`)
	if got := u.Run("/bin/sh", "-c", line); got != "[][earlier] │ "+barOff+"\n" {
		t.Errorf("got %q", got)
	}
}
