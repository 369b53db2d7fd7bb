// Package sandbox gives a test a throwaway user: a home, a temporary folder
// and a project, with an environment built from nothing. h2c edits Claude
// Code's settings and starts claude, so no test may see the real ones.
package sandbox

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A Sandbox is one throwaway user.
type Sandbox struct {
	Home    string
	Project string
	Env     map[string]string // the whole environment of every Command

	t testing.TB
}

// New makes a sandbox that lasts as long as the test. Its model address is a
// loopback port where nothing listens, until the test sets another.
func New(t testing.TB) *Sandbox {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	s := &Sandbox{Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), t: t}
	tmp := filepath.Join(root, "tmp")
	for _, dir := range []string{s.Home, s.Project, tmp} {
		Must(t, os.Mkdir(dir, 0o700))
	}
	s.Env = environment(s.Home, tmp)
	return s
}

func environment(home, tmp string) map[string]string {
	return map[string]string{
		"PATH":                os.Getenv("PATH"),
		"HOME":                home,
		"USERPROFILE":         home,
		"TMPDIR":              tmp,
		"GIT_CONFIG_NOSYSTEM": "1",
		"ANTHROPIC_BASE_URL":  "http://127.0.0.1:1",
		"ANTHROPIC_API_KEY":   "dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	}
}

// Enter makes the test's own process the throwaway user, for code that runs in it.
func Enter(t testing.TB) *Sandbox {
	t.Helper()
	s := New(t)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" {
			t.Setenv(name, "") // so that it is restored
			Must(t, os.Unsetenv(name))
		}
	}
	for name, value := range s.Env {
		t.Setenv(name, value)
	}
	t.Chdir(s.Project)
	return s
}

// Main is a TestMain for code that looks at the user's home, in tests that run in parallel and so cannot Enter.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	env := environment(home, os.TempDir())
	os.Clearenv()
	for name, value := range env {
		os.Setenv(name, value)
	}
	m.Run()
}

// Environ returns Env as exec.Cmd takes it.
func (s *Sandbox) Environ() []string {
	var environ []string
	for name, value := range s.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Command prepares a program to run in the project, as the throwaway user.
func (s *Sandbox) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.Project
	cmd.Env = s.Environ()
	return cmd
}

// Run runs a program that must succeed, and returns its stdout.
func (s *Sandbox) Run(name string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.Command(name, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

// Git runs git in the project, with an identity, and returns its trimmed output.
func (s *Sandbox) Git(args ...string) string {
	s.t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"}
	return strings.TrimSpace(s.Run("git", append(identity, args...)...))
}

// Path resolves a name against the project, or against the home after "~/".
func (s *Sandbox) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(s.Home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Project, name)
}

// Write creates the named file and its folders.
func (s *Sandbox) Write(name, content string) {
	s.t.Helper()
	Must(s.t, os.MkdirAll(filepath.Dir(s.Path(name)), 0o755))
	Must(s.t, os.WriteFile(s.Path(name), []byte(content), 0o644))
}

// Read returns the content of the named file, which must exist.
func (s *Sandbox) Read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.Path(name))
	Must(s.t, err)
	return string(content)
}

// Exists reports whether there is anything of that name.
func (s *Sandbox) Exists(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until a condition holds, and ends the test if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	began := time.Now()
	for !holds() {
		if time.Since(began) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(min(2*time.Millisecond+time.Since(began)/4, 100*time.Millisecond)) // looking costs more than most conditions take
	}
}
