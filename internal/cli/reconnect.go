package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/wire"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/backoff"
)

// reconnectFor is how long an inbox that has answered before may stay away.
const reconnectFor = 10 * time.Minute

// reached notes that the inbox has answered.
func (r *remote) reached() { r.answered, r.lost = true, time.Time{} }

// retry repeats attempt while an inbox that has been reached is away, as during a restart.
func (r *remote) retry(ctx context.Context, attempt func() error) error {
	delay := backoff.Delay{First: 50 * time.Millisecond, Longest: time.Second}
	for {
		err := attempt()
		if err == nil || !r.answered || !transient(err) || ctx.Err() != nil {
			return err
		}
		if r.lost.IsZero() {
			fmt.Fprintln(r.log, "h2c: lost the inbox; reconnecting")
			r.lost = time.Now()
			delay.Reset()
		}
		// It may come back on another port. While it is away, its old port may be anybody's.
		for back := false; !back; back = r.dial(ctx) == nil {
			if time.Since(r.lost) > reconnectFor {
				return err
			}
			if delay.Wait(ctx) != nil {
				return ctx.Err()
			}
		}
	}
}

// submit makes a call again if its reply is lost, so args must have an idempotency key.
// When ctx ends it stops trying, but still waits for a reply that is on its way.
func submit[Args, Result any](ctx context.Context, r *remote, call func(*api.Client, context.Context, Args) (Result, error), args Args) (result Result, err error) {
	if _, err := r.Health(ctx, api.HealthArgs{}); err == nil {
		r.reached()
	}
	var draining error // which no waiting mends
	err = r.retry(ctx, func() (err error) {
		result, err = call(r.Client, context.WithoutCancel(ctx), args)
		if errors.Is(err, api.ErrStopping) {
			draining, err = err, nil
		}
		return err
	})
	r.reached()
	return result, cmp.Or(err, draining)
}

// transient reports whether the same request may well work later.
func transient(err error) bool {
	if refusal, refused := errors.AsType[*toolserver.Error](err); refused {
		return refusal.Code == api.ErrStopping || refusal.Code == toolserver.ErrUnavailable
	}
	_, unreadable := errors.AsType[*wire.Error](err) // it would come again, just the same
	return !unreadable && !untrusted(err)
}
