package task

import (
	"fmt"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
)

// Failed returns the end of a task that fails outside any queue, as on a hub. The reason is a sentence.
func Failed(code api.Failure, reason string) store.Update {
	return outcome{failure: &failure{code: code, reason: reason}}.update()
}

// Cancelled returns the end of a task that was cancelled before it started.
func Cancelled() store.Update { return outcome{failure: errCancelled}.update() }

// Expired returns the end of a task that was queued for too long.
func Expired(ttl time.Duration) store.Update { return outcome{failure: outlived(ttl)}.update() }

func outlived(ttl time.Duration) *failure {
	return &failure{code: api.FailureExpired, reason: fmt.Sprintf("The task was queued for longer than queue_ttl, %s.", ttl)}
}
