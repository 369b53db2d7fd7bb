package task

import (
	"context"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/store"
)

// pause holds the queue until the account works again, so that a bad login or a usage limit fails one task and not all.
func (q *Queue) pause(reason string) {
	q.pool.Flush() // they have the old login
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.paused == "" && q.alive.Err() == nil {
		q.paused = strings.TrimSuffix(reason, ".") + ". It is tried again whenever a task waits, and the queue resumes once it works."
		q.goroutines.Go(q.awaitAccount)
	}
}

func (q *Queue) awaitAccount() {
	for delay := time.Second; ; delay = min(2*delay, 30*time.Second) {
		select {
		case <-time.After(delay):
		case <-q.arrived:
		case <-q.alive.Done():
			return
		}

		var needed bool
		q.with(func() { needed = len(q.queued) > 0 || q.wanted })
		if needed && !q.accountFails() {
			q.with(func() {
				q.paused = ""
				q.schedule()
			})
			return
		}
	}
}

// accountFails tries the account with a prompt of its own. Any other trouble is left for a task to report.
func (q *Queue) accountFails() bool {
	ctx, cancel := context.WithTimeout(q.alive, time.Minute)
	defer cancel()
	launch := q.launch(store.Job{MaxTurns: 1})
	launch.Ephemeral = true
	worker, err := claude.Start(ctx, launch)
	if err != nil {
		return false
	}
	defer worker.Close()
	defer context.AfterFunc(ctx, worker.Stop)()

	worker.Prompt("This only checks the login. Reply with OK.")
	for message := range worker.Messages() {
		switch m := message.(type) {
		case claude.Ask:
			worker.Reply(m, claude.Verdict{Action: claude.Deny})
		case claude.Retry:
			if hopeless(m) || m.Cause == "rate_limit" {
				return true
			}
		case claude.Result:
			return m.Ending.AffectsAll()
		}
	}
	return false
}
