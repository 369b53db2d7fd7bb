package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// Files in the project's state folder.
const (
	workersLock = "workers.lock"
	baselines   = "baselines"
)

// recover ends the tasks that were running when the last inbox died, and takes up those that were paused.
func (rn *Runner) recover(ctx context.Context) error {
	patience, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	if err := supervisor.AwaitAll(patience, rn.Project.Path(workersLock)); err != nil {
		return fmt.Errorf("the last inbox's workers have not stopped: %w", err)
	}

	paused := map[string]bool{}
	err := rn.Queue.Recover(func(t *queue.Task, record store.Record, started bool) error {
		switch {
		case record.DiesWithInbox():
			defer t.Finish()
			outcome := task.Outcome{Failure: errInterrupted}
			measure(&outcome, rn.lastBaseline(ctx, t.ID), t.Job)
			return t.Append(store.End(outcome))
		case started:
			paused[t.ID] = true
			return rn.resume(ctx, t, record)
		}
		rn.unprepare(t.ID, t.Job)
		return nil
	})
	if err != nil {
		return err
	}
	left, _ := os.ReadDir(rn.Project.Path(baselines)) // there may be none
	for _, entry := range left {
		if id, _, _ := strings.Cut(entry.Name(), "."); !paused[id] {
			err = errors.Join(err, os.RemoveAll(rn.Project.Path(baselines, entry.Name())))
		}
	}
	return err
}
