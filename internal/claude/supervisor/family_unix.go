//go:build unix

package supervisor

import (
	"errors"
	"iter"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/h2c/h2c/internal/proc"
)

// grace is the time between SIGTERM and SIGKILL. Tests shorten it.
var grace = time.Second

// A family is this process's one child and all that descends from it. One
// goroutine both reaps and signals, so a child's PID cannot change hands between the two.
type family struct {
	child   int
	status  *syscall.WaitStatus // once the child has ended
	changed chan os.Signal      // there may be something to reap
	warned  []proc.Info         // who was sent SIGTERM
}

func newFamily() *family {
	f := &family{changed: make(chan os.Signal, 1)}
	signal.Notify(f.changed, syscall.SIGCHLD)
	return f
}

// start starts the child, and gives it this process's streams.
func (f *family) start(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its `kill 0` spares us
	if err := bind(cmd); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	f.child = cmd.Process.Pid
	os.Stdin.Close()
	os.Stdout.Close()
	return nil
}

// reap collects the children that have ended, and reports whether any is left.
func (f *family) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
		if pid == f.child && f.status == nil {
			f.status = &status
		}
	}
}

func (f *family) gone() bool {
	return !f.reap() && len(strays(f.warned)) == 0
}

// end returns when the family is gone, but for any who may not be signalled.
func (f *family) end() {
	if f.gone() {
		return
	}
	// List first: what a handler starts in order to clean up gets its grace too.
	f.warned = slices.Collect(f.members())
	for _, p := range f.warned {
		_ = p.Signal(syscall.SIGTERM, syscall.SIGCONT) // kill deals with whoever this misses
	}
	for deadline := time.Now().Add(grace); !f.gone(); f.pause() {
		if time.Now().After(deadline) && !f.kill() {
			f.reap()
			return
		}
	}
}

func (f *family) pause() {
	select {
	case <-f.changed:
	case <-time.After(pollInterval):
	}
}

// kill sends one round of SIGKILL, and reports whether another could help. It
// cannot when all who are left belong to another user, as after sudo.
func (f *family) kill() bool {
	var killed, refused bool
	for p := range f.members() {
		if p.Parent == os.Getpid() && p.Group != os.Getpid() {
			// No fork escapes a signal to its group, however short each generation's life.
			_ = syscall.Kill(-p.Group, syscall.SIGKILL)
		}
		if err := p.Signal(syscall.SIGKILL); !p.Zombie {
			killed = killed || err == nil
			refused = refused || errors.Is(err, os.ErrPermission)
		}
	}
	return killed || !refused
}

func (f *family) members() iter.Seq[proc.Info] {
	return func(yield func(proc.Info) bool) {
		descendants, err := proc.Descendants(os.Getpid())
		if err != nil {
			return // the next round tries again
		}
		for p := range descendants {
			if !yield(p) {
				return
			}
		}
		slices.Values(strays(f.warned))(yield)
	}
}
