// Package warm keeps workers ready, so that a task does not wait for Claude Code to start.
//
// A spare has never seen a prompt, so nothing of one conversation reaches
// another. A kept worker has finished a task and serves only its follow-up.
// Either is used only while all that it read at its start is unchanged.
package warm

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/h2c/h2c/internal/claude"
)

// Limits say how many workers wait, and for how long.
type Limits struct {
	Spares   int
	SpareFor time.Duration // since the last call of Fill
	SpareAge time.Duration // bounds what a stamp cannot see, such as an upgrade behind a wrapper script
	Kept     int
	KeptFor  time.Duration
}

// A Worker came from a Pool, and can go back with Keep.
type Worker struct {
	*claude.Worker
	launch claude.Launch
	stamp  stamp
}

// A Pool is safe for concurrent use.
type Pool struct {
	limits     Limits
	launch     claude.Launch // of spares
	goroutines sync.WaitGroup

	mu     sync.Mutex
	closed bool
	until  time.Time
	unfit  stamp // under which a spare would not do
	spares []*slot
	kept   []*slot
}

// A slot holds an idle worker until somebody removes it from its list, and so owns it.
type slot struct {
	Worker               // has no process if it failed to start
	ready  chan struct{} // closed once that is known
	abort  context.CancelFunc
	expiry *time.Timer
	tag    string
	ending bool
}

// New returns an empty pool, whose spares will be launched like this.
func New(limits Limits, launch claude.Launch) *Pool { return &Pool{limits: limits, launch: launch} }

// Fill starts the spares that are missing.
func (p *Pool) Fill() {
	p.mu.Lock()
	p.until = time.Now().Add(p.limits.SpareFor)
	p.mu.Unlock()
	p.fill()
}

func (p *Pool) fill() {
	if p.limits.Spares == 0 {
		return
	}
	now := stampOf(p.launch)
	p.mu.Lock()
	defer p.mu.Unlock()
	left := time.Until(p.until)
	for !p.closed && left > 0 && len(p.spares) < p.limits.Spares && !now.equal(p.unfit) {
		ctx, abort := context.WithTimeout(context.Background(), time.Minute)
		s := &slot{Worker: Worker{launch: p.launch, stamp: now}, ready: make(chan struct{}), abort: abort}
		s.expiry = time.AfterFunc(min(left, p.limits.SpareAge), func() {
			p.evict(func(other *slot) bool { return other == s })
			p.fill()
		})
		p.spares = append(p.spares, s)
		p.goroutines.Go(func() { p.prepare(ctx, s) })
	}
}

func (p *Pool) prepare(ctx context.Context, s *slot) {
	defer close(s.ready)
	defer s.abort()
	worker, err := claude.Start(ctx, s.launch)
	if err != nil {
		return // the task that starts cold in its place will say why
	}
	if !worker.RanStartHooks && worker.Clear(ctx) == nil && !worker.RanStartHooks {
		s.Worker.Worker = worker
		return
	}
	worker.Close()
	if worker.RanStartHooks { // what they said would go out of date, and clearing loses it
		p.mu.Lock()
		defer p.mu.Unlock()
		p.unfit = s.stamp
	}
}

// Take returns a worker as claude.Start would, sooner if one is ready. tag must be the one given to Keep.
func (p *Pool) Take(ctx context.Context, launch claude.Launch, tag string) (Worker, error) {
	var now stamp
	if p.limits.Spares+p.limits.Kept > 0 {
		now = stampOf(launch)
	}
	for s := p.claim(launch); s != nil; s = p.claim(launch) {
		fits := reflect.DeepEqual(s.launch, launch) && s.stamp.equal(now) && (launch.Resume == "" || s.tag == tag) && !s.ending
		if fits && s.await(ctx) {
			return s.Worker, nil
		}
		if launch.Resume != "" {
			s.end() // two processes must never have one conversation
		} else {
			p.goroutines.Go(s.end)
		}
	}
	worker, err := claude.Start(ctx, launch)
	return Worker{worker, launch, now}, err
}

// claim removes the next slot that might serve a launch.
func (p *Pool) claim(launch claude.Launch) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	list, candidate := &p.spares, func(*slot) bool { return reflect.DeepEqual(launch, p.launch) }
	if launch.Resume != "" {
		list, candidate = &p.kept, func(s *slot) bool { return s.launch.Resume == launch.Resume }
	}
	i := slices.IndexFunc(*list, candidate)
	if i < 0 {
		return nil
	}
	s := (*list)[i]
	*list = slices.Delete(*list, i, i+1)
	s.expiry.Stop()
	return s
}

// Keep holds a worker that has finished a task, for a follow-up. If it returns false, the worker is still the caller's.
func (p *Pool) Keep(worker Worker, session, tag string) bool {
	// A budget would count both tasks, and a cold follow-up would run the hooks again.
	if worker.launch.BudgetUSD > 0 || worker.RanStartHooks {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.limits.Kept == 0 {
		return false
	}

	waiting := slices.DeleteFunc(slices.Clone(p.kept), func(s *slot) bool { return s.ending })
	if len(waiting) >= p.limits.Kept {
		p.retire(waiting[0])
	}
	worker.launch.Resume = session
	s := &slot{Worker: worker, ready: make(chan struct{}), abort: func() {}, tag: tag}
	close(s.ready)
	s.expiry = time.AfterFunc(p.limits.KeptFor, func() { p.evict(func(other *slot) bool { return other == s }) })
	p.kept = append(p.kept, s)
	return true
}

// Flush ends every idle worker.
func (p *Pool) Flush() { p.evict(func(*slot) bool { return true }) }

// Close returns once every idle worker is gone. No Take may be in progress.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Flush()
	p.goroutines.Wait()
}

func (p *Pool) evict(doomed func(*slot) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range slices.Concat(p.spares, p.kept) {
		if doomed(s) && !s.ending {
			p.retire(s)
		}
	}
}

// retire ends an idle worker. A kept one stays listed until it is gone, so
// that a follow-up waits for that before it resumes. Its caller holds p.mu.
func (p *Pool) retire(s *slot) {
	isIt := func(other *slot) bool { return other == s }
	p.spares, s.ending = slices.DeleteFunc(p.spares, isIt), true
	s.expiry.Stop()
	p.goroutines.Go(func() {
		s.end()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.kept = slices.DeleteFunc(p.kept, isIt)
	})
}

// await reports whether the slot has a live worker, once it has started.
func (s *slot) await(ctx context.Context) bool {
	select {
	case <-s.ready:
		return s.Worker.Worker != nil && s.Idle()
	case <-ctx.Done():
		return false
	}
}

func (s *slot) end() {
	s.abort()
	if <-s.ready; s.Worker.Worker != nil {
		s.Close()
	}
}
