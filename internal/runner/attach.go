package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

var errAttached = errors.New("a person has its worktree open with h2c attach, or another h2c is at work there")

// A Takeover is a person's hold on a conversation, and on its worktree. It needs no inbox, and ends with the process.
type Takeover struct {
	Session string
	Dir     string // where Claude Code has to start

	project project.Project
	site    site
	lock    *flock.Flock
}

// Attach keeps every task out of a task's conversation until Release. It refuses one that a task has, or is about to.
func Attach(ctx context.Context, p project.Project, s *store.Store, id string) (*Takeover, error) {
	record, err := s.Record(id)
	if err != nil {
		return nil, err
	}
	job := record.Job
	job.SessionID = record.Task.SessionID
	lock, err := lockOut(ctx, p, job)
	if errors.Is(err, errAttached) {
		return nil, fmt.Errorf("the conversation of %s, or its worktree, is already attached in another terminal", id)
	}
	if err != nil {
		return nil, err
	}
	a := &Takeover{Session: job.SessionID, project: p, lock: lock}

	// After the lock, so that a task which this misses finds it.
	err = checkAttachable(s, record)
	if err == nil {
		a.site, err = siteOf(ctx, p, job)
		a.Dir = a.site.root
	}
	if err != nil {
		a.Release()
		return nil, err
	}
	return a, nil
}

// Flags returns those with which Claude Code resumes the conversation. In a worktree, they make the project's settings hold.
func (a *Takeover) Flags(ctx context.Context, executable string) ([]string, error) {
	flags, p := []string{"--resume", a.Session}, a.project
	if a.site.origin == nil {
		return flags, nil
	}
	env := claude.Environment(os.Environ(), func(_, _ string) bool { return false })
	launch := claude.Launch{Executable: executable, Dir: p.Dir, Env: env, Lock: a.lock.Path() + ".worker", State: string(p.Home)}
	defer os.Remove(launch.Lock)
	a.site.move(&launch)
	settings, err := claude.WorktreeSettings(ctx, launch)
	if err != nil {
		return nil, err
	}
	return append(flags, "--project-config-root", p.Dir, "--settings", a.settingsFile()), os.WriteFile(a.settingsFile(), settings, home.FileMode)
}

// settingsFile keeps them off the command line, which every user can read.
func (a *Takeover) settingsFile() string { return a.lock.Path() + ".json" }

// Release lets tasks go on.
func (a *Takeover) Release() {
	_ = os.Remove(a.settingsFile())
	_ = a.lock.Close()
}

func checkAttachable(s *store.Store, record store.Record) error {
	switch err := s.CheckIdle(record); {
	case err != nil:
		return err
	case record.Task.SessionID == "":
		return fmt.Errorf("%s never began a conversation", record.Task.ID)
	case record.Discarded():
		return fmt.Errorf("the worktree of %s has been discarded", record.Task.ID)
	}
	return nil
}

// attachedID is what a person holds of a job: its worktree, or else its conversation.
func attachedID(job task.Job) string { return cmp.Or(job.WorktreeID, job.SessionID) }

func attachLock(p project.Project, job task.Job) *flock.Flock {
	return flock.New(p.Path("attached", url.QueryEscape(attachedID(job))+".lock"), flock.SetPermissions(home.FileMode))
}

// lockOut keeps tasks and people out of a job's worktree or conversation, until the lock is closed.
func lockOut(ctx context.Context, p project.Project, job task.Job) (*flock.Flock, error) {
	lock := attachLock(p, job)
	if err := os.MkdirAll(filepath.Dir(lock.Path()), home.DirMode); err != nil {
		return nil, err
	}
	// An inbox takes the lock for a moment, to see whether it is free.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	locked, err := lock.TryLockContext(patience, 10*time.Millisecond)
	switch {
	case locked:
		return lock, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, errAttached
	}
	return nil, err
}

// isAttached reports whether a person has a job's conversation or worktree.
func isAttached(p project.Project, job task.Job) bool {
	lock := attachLock(p, job)
	if _, err := os.Stat(lock.Path()); err != nil || attachedID(job) == "" {
		return false
	}
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// withholdWhileAttached reports whether a job has to wait for a person. If so, the queue keeps it back until they leave.
func (rn *Runner) withholdWhileAttached(job task.Job) bool {
	if !isAttached(rn.Project, job) {
		return false
	}
	release := rn.Queue.Withhold(attachedID(job), "A person is at work in its conversation or worktree, as with h2c attach.")
	rn.goroutines.Go(func() {
		defer release()
		for rn.alive.Err() == nil && isAttached(rn.Project, job) {
			time.Sleep(tick / 10)
		}
	})
	return true
}

// Dismiss returns once no idle worker has this conversation.
func (rn *Runner) Dismiss(session string) { rn.pool.Dismiss(session) }
