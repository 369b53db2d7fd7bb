package task

import (
	"context"
	"time"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/store"
)

// pause holds the queue until the login works again, so that one bad login fails one task and not all.
func (q *Queue) pause(reason string) {
	q.pool.Flush() // they have the old login
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.paused == "" && q.alive.Err() == nil {
		q.paused = reason + " The queue resumes by itself once it works."
		q.goroutines.Go(q.awaitLogin)
	}
}

func (q *Queue) awaitLogin() {
	for delay := time.Second; ; delay = min(2*delay, 30*time.Second) {
		select {
		case <-time.After(delay):
		case <-q.arrived:
		case <-q.alive.Done():
			return
		}

		var needed bool
		q.with(func() { needed = len(q.queued) > 0 || q.wanted })
		if needed && !q.loginFails() {
			q.with(func() {
				q.paused = ""
				q.schedule()
			})
			return
		}
	}
}

// loginFails tries the login with a prompt of its own. Any other trouble is left for a task to report.
func (q *Queue) loginFails() bool {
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
			if hopeless(m) {
				return true
			}
		case claude.Result:
			return m.Ending == claude.LoginFailed
		}
	}
	return false
}
