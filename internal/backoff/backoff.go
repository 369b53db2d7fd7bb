// Package backoff spaces out the attempts of a loop that tries again.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// A Delay starts at First and doubles up to Longest. Both must be positive. It is for one goroutine.
type Delay struct {
	First, Longest time.Duration
	// Jitter shortens each delay by up to half, so that many who failed together do not return together.
	Jitter bool

	last time.Duration
}

// Next returns how long to wait now, for a loop that also waits on other things.
func (d *Delay) Next() time.Duration {
	d.last = min(max(2*d.last, d.First), d.Longest)
	if d.Jitter {
		return d.last - rand.N(d.last/2+1)
	}
	return d.last
}

// Wait is Sleep for the next delay.
func (d *Delay) Wait(ctx context.Context) error { return Sleep(ctx, d.Next()) }

// Reset goes back to First.
func (d *Delay) Reset() { d.last = 0 }

// Sleep waits for a time. If ctx ends first, it returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
