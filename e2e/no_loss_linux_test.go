package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/runner"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

var (
	histories     = flag.Uint64("histories", 1, "how many random histories the test of lost work goes through")
	historyLength = flag.Int("history-length", usualLength(), "how many events each of them has")
)

// usualLength keeps it short in `make test`, where workspace's own tests hold the rules.
func usualLength() int {
	if RealClaude {
		return 25
	}
	return 5
}

// A history is a user who does random things to a project. Each piece of work
// is a line that is written only once, so that it can be looked for.
type history struct {
	*User
	*rand.Rand
	inbox   *Caller
	tasks   []api.Task      // the first of each conversation, until it is pruned
	owed    map[string]bool // the lines that must still be somewhere
	written int
}

var workLine = regexp.MustCompile(`work-\d+-`)

func TestNoSequenceOfEventsLosesWork(t *testing.T) {
	t.Parallel()
	for n := range *histories {
		t.Run(fmt.Sprint("seed ", *seed+n), func(t *testing.T) {
			t.Parallel()
			h := &history{User: NewStandInUser(t), Rand: rand.New(rand.NewPCG(*seed+n, 0)), owed: map[string]bool{}}
			h.live(*historyLength)
		})
	}
}

func (h *history) live(events int) {
	h.Write("~/.gitconfig", "[user]\nname = test\nemail = test@example.com\n[maintenance]\nauto = false\n")
	h.sh("git init -q -b main; seq 30 | tee a >b; git add .; git commit -qm first; git branch other")
	h.inbox = h.Enable()
	kinds := []struct {
		name   string
		weight int
		do     func()
	}{
		{"task", 3, h.task},
		{"follow-up", 3, h.followUp},
		{"edit", 2, func() { h.sh(h.edit()) }},
		{"apply", 6, h.apply},
		{"undo", 4, h.undo},
		{"stash", 2, func() { h.sh(h.pick("git stash -u", "git stash", "git stash apply || git reset -q")) }},
		{"switch", 2, func() { h.sh("git switch " + h.pick("main", "other") + " || true") }},
		{"commit", 2, func() { h.sh(h.pick("git add -A; ", "") + "git commit -qam mine || true") }},
		{"commit a worktree", 2, func() { h.Try("commit", h.someTask().ID) }}, // it may have no work
		{"prune", 4, h.prune},
		{"kill the inbox", 1, h.killInbox},
		{"kill apply", 2, h.killApply},
		{"kill prune", 1, func() { h.killSoon(h.H2CCommand("prune", "--older-than", "0")); h.forgetPruned() }},
	}
	var deck []int
	for i, kind := range kinds {
		deck = append(deck, slices.Repeat([]int{i}, kind.weight)...)
	}
	for range events {
		kind := kinds[deck[h.IntN(len(deck))]]
		h.T.Log(kind.name)
		kind.do()
		found := h.anywhere()
		h.wantAll(h.owed, found, "is lost")
		h.owed = found
	}

	h.H2C("prune", "--older-than", "0", "--force")
	Want(h.T, "what a forced prune leaves", h.sh(`git for-each-ref 'refs/heads/h2c' refs/h2c; ls -A .git/worktrees ~/.local/share/h2c/worktrees/*/ | grep task; true`), "")
}

func (h *history) sh(script string) string { return h.Run("sh", "-c", script) }

func (h *history) pick(choices ...string) string { return choices[h.IntN(len(choices))] }

// edit returns a command that writes a new line: in a new file, or among the lines of others.
func (h *history) edit() string {
	h.written++
	line, file := fmt.Sprintf("work-%d-", h.written), h.pick("a", "b")
	return h.pick(
		fmt.Sprintf("echo %s >new%d", line, h.written),
		fmt.Sprintf("echo %s >>%s", line, h.pick("a", "notes")),
		fmt.Sprintf(`awk '{print} NR == %d {print "%s"}' %s >%[3]s.new && mv %[3]s.new %[3]s`, 1+h.IntN(30), line, file),
	)
}

// linesIn returns the pieces of work in what a command prints.
func (h *history) linesIn(script string) map[string]bool {
	found := map[string]bool{}
	for _, line := range workLine.FindAllString(h.sh("{ "+script+"; } 2>/dev/null; true"), -1) {
		found[line] = true
	}
	return found
}

const (
	catCheckout = "cat *"
	// Neither h2c's own refs, nor git's reflog, nor a folder that is being removed is where a user would look.
	catElsewhere = `git log -p -m --branches $(git stash list --format=%H)
		for dir in ~/.local/share/h2c/worktrees/*/*; do case $dir in *.removed) ;; *) cat $dir/*;; esac; done`
)

func (h *history) anywhere() map[string]bool { return h.linesIn(catCheckout + "; " + catElsewhere) }

func (h *history) wantAll(lines, among map[string]bool, otherwise string) {
	h.T.Helper()
	for line := range lines {
		if !among[line] {
			h.T.Fatalf("%s %s", line, otherwise)
		}
	}
}

func (h *history) work() string {
	return h.edit() + "; " + h.pick("true", h.edit(), "git add -A; git commit -qm task")
}

func (h *history) task() {
	h.tasks = append(h.tasks, h.inbox.Shell(h.work(), "isolation", "worktree"))
}

func (h *history) someTask() api.Task {
	if len(h.tasks) == 0 {
		h.task()
		maps.Copy(h.owed, h.anywhere())
	}
	return h.tasks[len(h.tasks)-1-h.IntN(min(2, len(h.tasks)))]
}

func (h *history) followUp() {
	session := h.someTask().SessionID
	h.inbox.Shell(h.work(), "sessionId", session)
}

// apply must leave the checkout with all that it had, and with all of the work that it does not say is left.
func (h *history) apply() {
	id, files, had := h.someTask().ID, h.checkout(), h.linesIn(catCheckout)
	got := h.Try("apply", "--json", id)
	if got.Code != 0 {
		WantText(h.T, got.Stderr, "conflicts")
		Want(h.T, "the checkout after a conflict", h.checkout(), files)
		return
	}
	applied := Decode[struct {
		Left     []string
		Worktree string
	}](h.T, got.Stdout)
	h.wantAll(had, h.linesIn(catCheckout), "was taken out of the checkout")
	inherited := h.linesIn("git log -p $(git reflog --format=%H h2c/" + id + " | tail -1)")
	made := h.linesIn(fmt.Sprintf("cd %s; for file in *; do case ' %s ' in *\" $file \"*) ;; *) cat $file;; esac; done",
		applied.Worktree, strings.Join(applied.Left, " ")))
	maps.DeleteFunc(made, func(line string, _ bool) bool { return inherited[line] })
	h.wantAll(made, h.linesIn(catCheckout), "was not applied")
}

func (h *history) checkout() string { return h.sh("ls -A; cat *") }

// undo is by force, so what only the checkout has may go.
func (h *history) undo() {
	elsewhere := h.linesIn(catElsewhere)
	maps.DeleteFunc(h.owed, func(line string, _ bool) bool { return !elsewhere[line] })
	h.sh(h.pick("git clean -qfd", "git checkout -q .", "git checkout -q a", "git reset -q --hard; git clean -qfd"))
}

func (h *history) prune() {
	files := h.checkout()
	pruned := Decode[runner.Pruned](h.T, h.Try("prune", "--older-than", "0", "--json").Stdout)
	for _, kept := range pruned.Kept {
		WantText(h.T, kept.Reason, "not brought home")
	}
	Want(h.T, "the checkout after a prune", h.checkout(), files)
	h.forgetPruned()
}

// forgetPruned drops the conversations that have ended, though a prune that was killed may have left their worktrees.
func (h *history) forgetPruned() {
	h.tasks = slices.DeleteFunc(h.tasks, func(first api.Task) bool {
		// An isolation that no such follow-up may have: it is refused either way.
		return h.inbox.Send("/v1/task/create", Body("prompt", "x", "sessionId", first.SessionID, "isolation", "none")).Status == 404
	})
}

func (h *history) pause() { time.Sleep(time.Duration(h.Int64N(int64(80 * time.Millisecond)))) } // the moment of a kill

// killInbox strikes while a task is being given its worktree, or is at work in it.
func (h *history) killInbox() {
	id := h.inbox.Create(Bash(h.work()), "isolation", "worktree", "permission_mode", "bypass")
	h.pause()
	h.inbox.Kill()
	h.inbox = h.Enable()
	h.inbox.Events(id)
	if ended := h.inbox.Peek(id); ended.Status != api.StatusDone {
		Want(h.T, *ended.Result, ended.Failure, api.FailureInterrupted)
	}
}

func (h *history) killApply() {
	id, had := h.someTask().ID, h.linesIn(catCheckout)
	h.killSoon(h.H2CCommand("apply", id))
	h.wantAll(had, h.linesIn(catCheckout), "was taken out of the checkout")
}

func (h *history) killSoon(cmd *exec.Cmd) {
	signalWhen(h.User, cmd, syscall.SIGKILL, h.pause)
}

// signalWhen starts h2c and signals its process group once wait returns, as a terminal does. It returns when all is quiet again.
func signalWhen(u *User, cmd *exec.Cmd, signal syscall.Signal, wait func()) {
	u.T.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	sandbox.Must(u.T, cmd.Start())
	wait()
	_ = syscall.Kill(-cmd.Process.Pid, signal) // it may have finished
	_ = cmd.Wait()
	sandbox.Eventually(u.T, "what it started has ended", func() bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(u.Processes())), func(line string) bool {
			return strings.Contains(line, "--guard") || strings.HasPrefix(line, "git ")
		})
	})
}
