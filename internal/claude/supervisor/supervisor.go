// Package supervisor runs a worker so that nothing it starts outlives it, or
// the process that started it.
//
// On Unix the worker's parent is a supervisor: this executable again, which
// watches a pipe from its starter and ends every descendant when that closes.
// Linux hands it all orphans, and there a second copy, the guard, stands above
// it, so that either cleans up if the other is killed. On Windows a job object
// does all of this without a process.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/h2c/h2c/internal/home"
)

// taskMarker is set to 1 in the environment of every worker.
const taskMarker = "H2C_TASK"

const pollInterval = 10 * time.Millisecond

// ErrNotStarted is wrapped by the error of a worker that never ran.
var ErrNotStarted = errors.New("could not be started")

// An ExitError says how a worker ended, other than by exit code 0.
type ExitError struct {
	Code   int            // after a signal, 128 plus its number, as in a shell
	Signal syscall.Signal // 0 if it exited by itself
}

func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return fmt.Sprintf("was ended by signal %d (%s)", e.Signal, e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// A Spec describes a worker.
type Spec struct {
	Path string
	Args []string // without the program's name
	Dir  string
	Env  []string // its whole environment; nothing is inherited
	Lock string   // a file in the state directory, for AwaitAll and Supervised
}

// Streams are a worker's standard ones. Whoever starts it closes them.
type Streams struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser
}

// A Process is a running worker.
type Process struct {
	Streams

	child    *child
	stopOnce sync.Once
	done     chan struct{}
	err      error
}

// Start starts a worker. One that cannot be run is reported by Wait.
func Start(spec Spec) (*Process, error) {
	var err error
	spec.Lock, err = filepath.Abs(spec.Lock)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(spec.Lock), home.DirMode); err != nil {
		return nil, err
	}
	spec.Env = append(slices.Clip(spec.Env), taskMarker+"=1")

	var ends pipes
	defer func() { closeAll(ends.theirs) }()
	stdin, stdout, stderr := ends.toChild(), ends.fromChild(), ends.fromChild()
	child, err := launch(spec, &ends)
	if err != nil {
		closeAll(ends.ours)
		return nil, fmt.Errorf("cannot supervise %s: %w", spec.Path, err)
	}
	p := &Process{Streams: Streams{stdin, output{stdout}, output{stderr}}, child: child, done: make(chan struct{})}
	go func() {
		p.err = child.wait()
		output{stdout}.finish()
		output{stderr}.finish()
		close(p.done)
	}()
	return p, nil
}

// Stop begins to end the worker and everything it started. It does not block,
// and may be repeated.
func (p *Process) Stop() { p.stopOnce.Do(p.child.stop) }

// Kill is Stop without a chance for the worker to clean up. What it started still gets one.
func (p *Process) Kill() { p.stopOnce.Do(p.child.kill) }

// Wait returns once the worker and everything it started are gone. The error
// completes the sentence "the worker ...", and is nil after exit code 0.
// Stdout and Stderr can still be read to their end.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// AwaitAll returns once no worker started with this lock, by any process, is left.
func AwaitAll(ctx context.Context, lock string) error {
	all := flock.New(lock, flock.SetPermissions(home.FileMode))
	_, err := all.TryLockContext(ctx, pollInterval)
	if errors.Is(err, os.ErrNotExist) { // not even its folder
		return nil
	}
	return errors.Join(err, all.Close())
}

// Inside reports whether this process is part of a task. On Linux it also
// knows one that has dropped the marker from its environment, if the task's
// lock is under stateDir.
func Inside(stateDir string) bool {
	if os.Getenv(taskMarker) == "1" {
		return true
	}
	supervised, _ := Supervised(os.Getpid(), stateDir) // without a process table, the marker is all there is
	return supervised
}
