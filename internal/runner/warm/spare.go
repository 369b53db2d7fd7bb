package warm

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/h2c/h2c/internal/claude"
)

// A spare would run the hooks of these events though no session begins or ends, and what they said would go out of date.
const (
	sessionStart = "SessionStart"
	sessionEnd   = "SessionEnd"
)

// A spare belongs to whoever removes it from the pool's list.
type spare struct {
	origin origin
	ready  chan struct{}  // closed once it has started, or failed to
	worker *claude.Worker // nil if it failed
	abort  context.CancelFunc
	expiry *time.Timer
}

// Fill starts the spares that are missing.
func (p *Pool) Fill() {
	p.with(func() { p.until = time.Now().Add(p.limits.SpareFor) })
	p.fill()
}

func (p *Pool) fill() {
	if p.limits.Spares == 0 {
		return
	}
	now := origin{launch: p.launch, stamp: stampOf(p.launch)}
	p.mu.Lock()
	defer p.mu.Unlock()
	left := time.Until(p.until)
	for !p.closed && left > 0 && len(p.spares) < p.limits.Spares && !now.stamp.sessionHooks && !now.stamp.equal(p.unfit) {
		ctx, abort := context.WithTimeout(context.Background(), time.Minute)
		s := &spare{origin: now, ready: make(chan struct{}), abort: abort}
		s.expiry = time.AfterFunc(min(left, p.limits.SpareAge), func() {
			p.with(func() { p.dismissSpare(s) })
			p.fill()
		})
		p.spares = append(p.spares, s)
		p.goroutines.Go(func() { p.prepare(ctx, s) })
	}
}

func (p *Pool) prepare(ctx context.Context, s *spare) {
	defer close(s.ready)
	defer s.abort()
	worker, err := claude.Start(ctx, s.origin.launch)
	if err != nil {
		return // the task that starts cold in its place will say why
	}
	p.learn(s.origin.stamp, worker)
	if worker.Config.HasHooks(sessionStart, sessionEnd) { // a plugin's, which the stamp did not see
		p.with(func() { p.unfit = s.origin.stamp })
	} else if worker.Clear(ctx) == nil {
		s.worker = worker
		return
	}
	worker.Close()
}

// takeSpare waits for a spare that is starting, since that is ahead of a new one.
func (p *Pool) takeSpare(ctx context.Context, wanted origin) *claude.Worker {
	plain := origin{launch: wanted.launch.Plain(), stamp: wanted.stamp}
	for reflect.DeepEqual(plain.launch, p.launch) && p.suits(wanted.launch.Model) {
		var s *spare
		p.with(func() {
			if len(p.spares) > 0 {
				s, p.spares = p.spares[0], p.spares[1:]
			}
		})
		if s == nil {
			break
		}
		s.expiry.Stop()
		if s.origin.equal(plain) && s.await(ctx) && p.suits(wanted.launch.Model) && s.worker.Adopt(ctx, wanted.launch) == nil {
			return s.worker
		}
		p.goroutines.Go(s.end)
	}
	return nil
}

// dismissSpare ends a spare unless it has been taken. Its caller holds p.mu.
func (p *Pool) dismissSpare(s *spare) {
	if i := slices.Index(p.spares, s); i >= 0 {
		p.spares = slices.Delete(p.spares, i, i+1)
		s.expiry.Stop()
		p.goroutines.Go(s.end)
	}
}

func (s *spare) await(ctx context.Context) bool {
	select {
	case <-s.ready:
		return s.worker != nil && s.worker.Idle()
	case <-ctx.Done():
		return false
	}
}

func (s *spare) end() {
	s.abort()
	if <-s.ready; s.worker != nil {
		s.worker.Close()
	}
}
