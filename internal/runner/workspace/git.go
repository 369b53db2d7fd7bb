package workspace

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A git is a way to run the git program. Its methods return changed copies.
type git struct {
	dir    string
	env    []string
	config []string
	stdin  string
	steady bool
}

func (g git) in(gitDir, top string) git {
	g.dir = top
	return g.withEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+top)
}

func (g git) withEnv(entries ...string) git {
	g.env = slices.Concat(g.env, entries)
	return g
}

func (g git) withConfig(settings ...string) git {
	g.config = slices.Concat(g.config, settings)
	return g
}

// withRecords feeds a command that was given -z.
func (g git) withRecords(records []string) git {
	g.stdin = strings.Join(records, "\x00") + "\x00"
	return g
}

func (g git) withLines(lines []string) git {
	g.stdin = strings.Join(lines, "\n") + "\n"
	return g
}

// run returns what a command printed, less the last line break, even if it failed.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := g.stream(ctx, args, func(r *bufio.Reader) error {
		_, err := io.Copy(&stdout, r)
		return err
	})
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

// complete runs a command that writes the repository's own records. Nothing
// that stops h2c stops it, since a git that is killed leaves its locks behind.
func (g git) complete(ctx context.Context, args ...string) error {
	g.steady = true
	return g.do(context.WithoutCancel(ctx), args...)
}

// records runs a command that was given -z.
func (g git) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// stream hands a command's output to read, and stops the command if read fails.
func (g git) stream(ctx context.Context, args []string, read func(*bufio.Reader) error) error {
	var stderr strings.Builder
	cmd := g.command(ctx, args)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	// A filter that git started may hold the pipe open after git was killed.
	defer context.AfterFunc(ctx, func() { stdout.Close() })()

	readErr := read(bufio.NewReader(stdout))
	stdout.Close()
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case readErr != nil:
		return readErr
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return nil
}

func (g git) command(ctx context.Context, args []string) *exec.Cmd {
	always := []string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "core.safecrlf=false", "core.ignoreStat=false"}
	var options []string
	for _, setting := range slices.Concat(always, g.config) {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir = g.dir
	cmd.Env = slices.Concat(
		slices.DeleteFunc(os.Environ(), misleads),
		[]string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"},
		g.env,
	)
	if g.stdin != "" {
		cmd.Stdin = strings.NewReader(g.stdin)
	}
	if g.steady {
		cmd.SysProcAttr = ownGroup()
	}
	passLock(ctx, cmd)
	cmd.WaitDelay = time.Second
	return cmd
}

// misleads reports whether an inherited variable could point git at another
// repository or change its output, as happens when h2c runs from a git hook.
func misleads(entry string) bool {
	name, ok := strings.CutPrefix(entry, "GIT_")
	harmless := []string{
		"CONFIG_", "EXEC_PATH", "CEILING_", "DISCOVERY_", "ASKPASS", "SSH", "SSL_", "LFS_",
		"AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL",
	}
	return ok && !slices.ContainsFunc(harmless, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// saidNo reports exit status 1, which git uses for an answer and not a failure.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// resolve returns the object that a name stands for, or "" if there is none.
func (g git) resolve(ctx context.Context, name string) (string, error) {
	id, err := g.run(ctx, "rev-parse", "--quiet", "--verify", name)
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

// resolveAll is resolve for several names, in one run of git.
func (g git) resolveAll(ctx context.Context, names ...string) ([]string, error) {
	out, err := g.withLines(names).run(ctx, "cat-file", "--batch-check=%(objectname)")
	ids := lines(out)
	for i, id := range ids {
		if strings.HasSuffix(id, " missing") {
			ids[i] = ""
		}
	}
	return ids, err
}

// revisions lists the history of some commits, less that of others. Empty ones are passed over.
func (g git) revisions(ctx context.Context, of, less []string, options ...string) ([]string, error) {
	var wanted strings.Builder
	for prefix, names := range map[string][]string{"": of, "^": less} {
		for _, name := range names {
			if name != "" {
				wanted.WriteString(prefix + name + "\n")
			}
		}
	}
	g.stdin = wanted.String()
	out, err := g.run(ctx, slices.Concat([]string{"rev-list", "--stdin"}, options)...)
	return lines(out), err
}

func lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}
