package server

import (
	"sync"
	"time"
)

const (
	idleGrace   = 3 * time.Second  // for a restarted MCP server to come back
	pollerGrace = 30 * time.Second // for callers to fetch their last results
)

// A lifetime decides when an inbox that nobody has disabled stops by itself.
type lifetime struct {
	work Work

	mu     sync.Mutex
	pinned bool
	leases int
	until  time.Time // how long it stays while nobody holds it
}

func newLifetime(work Work, pinned bool) *lifetime {
	return &lifetime{work: work, pinned: pinned, until: time.Now().Add(idleGrace)}
}

func (l *lifetime) pin() { l.change(func() { l.pinned = true }) }

// lease holds the inbox until release is called.
func (l *lifetime) lease() (release func()) {
	l.change(func() { l.leases++ })
	return func() { l.change(func() { l.leases-- }) }
}

func (l *lifetime) change(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.work.Drain(!l.held())
	l.until = time.Now().Add(idleGrace)
}

func (l *lifetime) held() bool { return l.pinned || l.leases > 0 }

// over reports whether nobody holds the inbox and it has nothing left to do. It sees that only if it is asked often.
func (l *lifetime) over() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.held() && l.work.Busy() {
		l.until = time.Now().Add(pollerGrace)
	}
	return !l.held() && time.Now().After(l.until)
}

func (l *lifetime) describe() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.pinned:
		return "It runs until you disable it."
	case l.leases > 0:
		return "It runs until you disable it or close Claude Code. `h2c enable` in a shell makes it stay."
	}
	return "Claude Code has closed, so it accepts no new tasks and stops after the last one."
}
