package warm

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

func TestMain(m *testing.M) {
	supervisor.Main()
	worker.Main()
	m.Run()
}

func newPool(t *testing.T, limits Limits) *Pool {
	s := sandbox.Enter(t)
	p := New(limits, claude.Launch{Executable: worker.Install(t), Dir: s.Project, Env: s.Environ(), Lock: s.Path("~/.h2c/lock")})
	t.Cleanup(p.Close)
	return p
}

func (p *Pool) awaitNoProcess(t *testing.T) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sandbox.Must(t, supervisor.AwaitAll(ctx, p.launch.Lock))
}

func TestSparesAreReplacedByAgeUntilThePoolHasBeenIdleForLong(t *testing.T) {
	p := newPool(t, Limits{Spares: 1, SpareAge: 100 * time.Millisecond, SpareFor: time.Second})
	p.Fill()
	seen := map[*spare]bool{}
	sandbox.Eventually(t, "the time is up and no spare is left", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, s := range p.spares {
			seen[s] = true
		}
		return time.Now().After(p.until) && len(p.spares) == 0
	})
	p.awaitNoProcess(t)
	if len(seen) < 2 {
		t.Errorf("there were %d spares", len(seen))
	}
}

func TestAKeptWorkerGoesAfterAWhileOrToMakeRoom(t *testing.T) {
	p := newPool(t, Limits{Kept: 1, KeptFor: time.Hour})
	keep := func(session string) Worker {
		w, err := p.Take(t.Context(), p.launch, "")
		sandbox.Must(t, err)
		if !p.Keep(w, session) {
			t.Fatal("not kept")
		}
		return w
	}
	first := keep("first")
	p.limits.KeptFor = 10 * time.Millisecond
	keep("second")
	first.Wait()
	p.awaitNoProcess(t)
}

func TestStampIgnoresClaudeCodesBookkeepingButNotANewDirectory(t *testing.T) {
	s := sandbox.Enter(t)
	s.Write("~/app/CLAUDE.md", "@CLAUDE.md and mail@example.com @/ @~/")
	launch := claude.Launch{Executable: "sh", Dir: s.Path("~/app")}
	before := stampOf(launch)
	s.Write("~/.claude.json", `{"numStartups":2,"projects":{"/x":{"lastCost":1,"mcpServers":{}}}}`)
	s.Write("~/.claude/projects/x/session.jsonl", "{}")
	if !stampOf(launch).equal(before) {
		t.Error("bookkeeping changed the stamp")
	}

	content := s.Read("~/app/CLAUDE.md")
	sandbox.Must(t, os.Rename(launch.Dir, s.Path("~/moved")))
	s.Write("~/app/CLAUDE.md", content)
	if stampOf(launch).equal(before) {
		t.Error("another directory has the same stamp")
	}
}
