package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/clip"
)

// ErrHooks means that a commit was not made, because git would run hooks and was not allowed to.
var ErrHooks = errors.New("git would run hooks")

// commitHooks are those that git commit can run.
var commitHooks = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "reference-transaction", "post-index-change", "pre-auto-gc",
}

// CommitOptions say how git commit is run. The rest, such as who signs, is the user's own configuration.
type CommitOptions struct {
	Message string
	Env     []string
	Hooks   bool // they may run
	// Attended leaves git the terminal, to ask for a passphrase. Otherwise its hooks are stopped with it.
	Attended bool
}

// Committed is what Commit did.
type Committed struct {
	Commit string   // the branch's newest
	Files  []string // in the commit that was made, if one was needed
	Left   []string // what git can't hold
}

// Commit puts all of a worktree's work on its branch, after the commits that it has already.
// After an error the work is still there.
func (r *Repo) Commit(ctx context.Context, w Worktree, options CommitOptions) (done Committed, err error) {
	if err := r.check(w); err != nil {
		return Committed{}, err
	}
	record := r.recordOf(w)
	if record == "" || isGone(w.Path) {
		return Committed{}, fmt.Errorf("the worktree %s is gone, or git has forgotten it; apply brings what is left of its work", w.Path)
	}
	// Hooks can take long, so this holds only the worktree's own lock.
	err = lockFolder(ctx, record, func(ctx context.Context) error {
		done, err = r.commit(ctx, w, record, options)
		return err
	})
	return done, err
}

func (r *Repo) commit(ctx context.Context, w Worktree, record string, options CommitOptions) (Committed, error) {
	s := scratch{r.git(), filepath.Join(record, "h2c-commit")}
	if err := s.create(); err != nil {
		return Committed{}, err
	}
	defer s.remove()
	wk, err := r.gather(ctx, s, w)
	if err != nil {
		return Committed{}, err
	}
	if err := wk.checkFinished(); err != nil {
		return Committed{}, err
	}
	g := git{}.in(record, w.Path)
	uncommitted, err := g.diffTrees(ctx, wk.head, wk.tree)
	if err != nil {
		return Committed{}, err
	}
	needed := len(uncommitted) > 0 || wk.merging != ""
	if !needed && wk.head == w.Base {
		return Committed{}, errors.New("the worktree has no work that git can commit")
	}
	if err := r.returnToBranch(ctx, g, w, wk); err != nil || !needed {
		return Committed{Commit: wk.head, Left: sortedSet(wk.stranded)}, err
	}

	settings, err := r.hookSettings(ctx, w, options)
	if err != nil {
		return Committed{}, err
	}
	if err := g.complete(ctx, "read-tree", "--reset", wk.tree); err != nil {
		return Committed{}, err
	}
	if err := options.commit(ctx, w, settings); err != nil {
		return Committed{}, err
	}
	ctx = context.WithoutCancel(ctx) // it is made, and the caller has to hear so
	head, err := g.resolve(ctx, "HEAD")
	if err != nil {
		return Committed{}, err
	}
	committed, err := g.diffTrees(ctx, wk.head, head)
	return Committed{Commit: head, Files: pathsOf(committed), Left: sortedSet(wk.stranded)}, err
}

// returnToBranch moves a worktree's branch on to where a task has gone, if that has left it.
func (r *Repo) returnToBranch(ctx context.Context, g git, w Worktree, wk *work) error {
	current, err := g.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if current == w.branchRef() || err != nil && !saidNo(err) {
		return err
	}
	behind, err := g.revisions(ctx, []string{wk.branch}, []string{wk.head}, "--max-count=1")
	if err != nil {
		return err
	}
	idle, err := r.idleBranches(ctx)
	if err != nil {
		return err
	}
	if len(behind) > 0 || wk.branch != "" && !slices.Contains(idle, w.branchRef()) {
		return fmt.Errorf("the worktree has left its branch %s, which has other commits or is checked out elsewhere; have a follow-up go back to it", w.Branch)
	}
	if err := g.complete(ctx, "update-ref", w.branchRef(), wk.head, wk.branch); err != nil {
		return err
	}
	return g.complete(ctx, "symbolic-ref", "HEAD", w.branchRef())
}

// hookSettings returns the options that make git run the user's hooks, or none. A relative core.hooksPath
// is taken from the checkout, where that has it: the worktree's copy is the task's to change.
func (r *Repo) hookSettings(ctx context.Context, w Worktree, options CommitOptions) ([]string, error) {
	out, err := options.command(ctx, w, "rev-parse", "--git-path", "hooks").Output()
	if err != nil {
		return nil, fmt.Errorf("looking for git's hooks: %w", err)
	}
	var settings []string
	dir := strings.TrimSuffix(string(out), "\n")
	if !filepath.IsAbs(dir) {
		top := r.Top
		if !exists(filepath.Join(top, dir)) {
			top = w.Path
		}
		dir = filepath.Join(top, dir)
		settings = []string{"-c", "core.hooksPath=" + dir}
	}
	if options.Hooks {
		return settings, nil
	}
	for _, hook := range commitHooks {
		if info, err := os.Stat(filepath.Join(dir, hook)); err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			return nil, fmt.Errorf("%w (%s)", ErrHooks, hook)
		}
	}
	// A newer git also takes hooks from its settings.
	if err := options.command(ctx, w, "config", "--get-regexp", `^hook\..*\.command$`).Run(); !saidNo(err) {
		return nil, errors.Join(ErrHooks, err)
	}
	return []string{"-c", "core.hooksPath=" + os.DevNull}, nil
}

func (o CommitOptions) commit(ctx context.Context, w Worktree, settings []string) error {
	output := &clip.Tail{Size: 8 << 10}
	cmd := o.command(ctx, w, append(settings, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(o.Message), output, output
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("git commit failed (%w), and the work is still in the worktree:\n%s", err, output)
}

// command runs git as the user would in the worktree, without the settings that h2c's own git has.
func (o CommitOptions) command(ctx context.Context, w Worktree, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Path, slices.DeleteFunc(slices.Clone(o.Env), misleads), time.Second
	if !o.Attended {
		cmd.SysProcAttr = ownGroup()
	}
	cmd.Cancel = func() error { return terminate(cmd) }
	passLock(ctx, cmd)
	return cmd
}
