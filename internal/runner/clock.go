package runner

import (
	"context"
	"time"

	"github.com/h2c/h2c/internal/backoff"
)

// A task's limits count only the time in which this process runs, so that a machine's sleep
// fails no task. Each is waited for a tick at a time, and a tick that comes far too late is dropped.
const tick = time.Second

// awakeSince returns how much counts of a wait for up to one tick.
func awakeSince(began time.Time) time.Duration {
	if spent := time.Since(began); spent < 2*tick {
		return spent
	}
	return 0
}

// withAwakeTimeout is context.WithTimeoutCause by that clock. Stop returns what is left of the limit.
func withAwakeTimeout(ctx context.Context, limit time.Duration, why error) (_ context.Context, stop func() time.Duration) {
	ctx, cancel := context.WithCancelCause(ctx)
	left := make(chan time.Duration, 1)
	go func() {
		for limit > 0 && ctx.Err() == nil {
			began := time.Now()
			_ = backoff.Sleep(ctx, min(limit, tick))
			limit -= awakeSince(began)
		}
		cancel(why)
		left <- limit
	}()
	return ctx, func() time.Duration {
		cancel(nil)
		return <-left
	}
}
