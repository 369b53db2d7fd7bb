package warm

import (
	"slices"
	"time"

	"github.com/h2c/h2c/internal/claude"
)

// A kept worker stays listed until its process is gone, since two must never have one conversation.
type kept struct {
	Worker
	expiry    *time.Timer
	dismissed bool
}

// Keep holds a worker that has finished a task, for a follow-up. If it returns false, the worker is still the caller's.
func (p *Pool) Keep(worker Worker, session string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A budget would count both tasks, and a cold follow-up would run the hooks again.
	if p.closed || p.limits.Kept == 0 || worker.origin.launch.BudgetUSD > 0 || worker.Config.HasHooks(sessionStart) {
		return false
	}

	waiting := slices.DeleteFunc(slices.Clone(p.kept), func(k *kept) bool { return k.dismissed })
	if len(waiting) >= p.limits.Kept {
		p.dismissKept(waiting[0])
	}
	worker.origin.launch.Resume = session
	k := &kept{Worker: worker}
	k.expiry = time.AfterFunc(p.limits.KeptFor, func() { p.with(func() { p.dismissKept(k) }) })
	p.kept = append(p.kept, k)
	return true
}

// Dismiss returns once no kept worker has this conversation.
func (p *Pool) Dismiss(session string) {
	p.takeKept(origin{launch: claude.Launch{Resume: session}}) // which none fits
}

// takeKept returns the conversation's worker if it fits, and otherwise nil once that is gone.
func (p *Pool) takeKept(wanted origin) *claude.Worker {
	p.mu.Lock()
	i := slices.IndexFunc(p.kept, func(k *kept) bool { return k.origin.launch.Resume == wanted.launch.Resume })
	if i < 0 {
		p.mu.Unlock()
		return nil
	}
	k := p.kept[i]
	p.kept = slices.Delete(p.kept, i, i+1)
	p.mu.Unlock()

	k.expiry.Stop()
	if !k.dismissed && k.origin.equal(wanted) && k.Idle() && k.UpToDate() {
		return k.Worker.Worker
	}
	k.Close()
	return nil
}

// dismissKept ends a kept worker unless it has been taken. Its caller holds p.mu.
func (p *Pool) dismissKept(k *kept) {
	if k.dismissed || !slices.Contains(p.kept, k) {
		return
	}
	k.dismissed = true
	k.expiry.Stop()
	p.goroutines.Go(func() {
		k.Close()
		p.with(func() { p.kept = slices.DeleteFunc(p.kept, func(other *kept) bool { return other == k }) })
	})
}
