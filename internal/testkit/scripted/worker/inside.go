package worker

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/h2c/h2c/internal/claude/supervisor"
)

// An Inside is the worker as goroutines of the test's own process, where testing/synctest keeps its clock.
type Inside struct {
	supervisor.Streams
	system *system
	end    context.CancelCauseFunc
	done   chan struct{}
}

// StartInside is supervisor.Start for such a worker.
func StartInside(spec supervisor.Spec) *Inside {
	s := &system{dir: spec.Dir, env: spec.Env, terminate: make(chan os.Signal, 1)}
	w := &Inside{system: s, done: make(chan struct{})}
	var stdin *io.PipeReader
	stdin, w.Stdin = io.Pipe()
	w.Stdout, s.stdout = io.Pipe()
	w.Stderr, s.stderr = io.Pipe()
	s.stdin = stdin
	s.alive, w.end = context.WithCancelCause(context.Background())
	context.AfterFunc(s.alive, func() { _, _, _ = stdin.Close(), s.stdout.Close(), s.stderr.Close() })
	s.exit = func(code int) {
		w.end(&supervisor.ExitError{Code: code})
		runtime.Goexit()
	}
	go func() {
		defer close(w.done)
		s.run(spec.Args)
	}()
	return w
}

// Stop is SIGTERM. It is called at most once.
func (w *Inside) Stop() { w.system.terminate <- syscall.SIGTERM }

// Kill is SIGKILL.
func (w *Inside) Kill() {
	w.end(&supervisor.ExitError{Code: 128 + int(syscall.SIGKILL), Signal: syscall.SIGKILL})
}

// Wait returns how the worker ended, or nil after exit code 0.
func (w *Inside) Wait() error {
	<-w.done
	if exit, _ := errors.AsType[*supervisor.ExitError](context.Cause(w.system.alive)); exit.Code != 0 {
		return exit
	}
	return nil
}

// HasStrays is false, since nobody adopts what its commands leave running.
func (w *Inside) HasStrays() bool { return false }
