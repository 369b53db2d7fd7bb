package runner

import (
	"context"
	"time"
)

var AwakeSince = awakeSince

// Freeze holds up a task's turn, as the machine's sleep does.
func (rn *Runner) Freeze(id string, length time.Duration) error {
	return rn.visit(context.Background(), id, func(_ *turn, done chan<- error) {
		time.Sleep(length)
		done <- nil
	})
}
