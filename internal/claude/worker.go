// Package claude runs Claude Code as a worker and speaks its stream-json protocol.
package claude

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/clip"
)

// A Worker is one Claude Code process. One goroutine at a time may use it; any may stop it.
type Worker struct {
	Account  Account
	Config   Config
	Commands []Command
	Aliases  map[string]string // of the models that it offers, by alias and by name

	process  Process
	streams  supervisor.Streams
	messages chan Message
	outbox   chan object
	stopped  chan struct{} // closed by Stop
	stopOnce sync.Once
	exited   chan struct{} // closed once exit is set
	exit     *ExitError
	requests int
	passed   []Message // that came during a call

	lift         object // the settings that undo those of Invoke
	added        added
	prompted     atomic.Bool
	notes        notes
	conversation conversation
}

// A Process is what a Worker needs of a supervisor.Process.
type Process interface {
	Stop()
	Kill()
	Wait() error
	HasStrays() bool
}

// Spawn starts a worker's process. A TestMain may replace it, to run tasks in fake time.
var Spawn = func(spec supervisor.Spec) (Process, supervisor.Streams, error) {
	process, err := supervisor.Start(spec)
	if err != nil {
		return nil, supervisor.Streams{}, err
	}
	return process, process.Streams, nil
}

// An ExitError says that a worker ended before it had given a result.
type ExitError struct {
	Cause  error // nil if it exited with status 0
	Stderr string
}

func (e *ExitError) Error() string {
	text := fmt.Sprintf("Claude Code %v before it gave a result", cmp.Or(e.Cause, errors.New("exited")))
	if e.Stderr != "" {
		text += ": " + e.Stderr[strings.LastIndexByte(e.Stderr, '\n')+1:]
	}
	return text
}

// An UnusableError says that Claude Code is missing, too old or cannot be executed, whatever the Launch.
type UnusableError struct{ error }

// Unwrap returns the cause.
func (e *UnusableError) Unwrap() error { return e.error }

// Start returns a worker that is ready for a prompt. After an error no process is left.
func Start(ctx context.Context, launch Launch) (*Worker, error) {
	w, err := start(ctx, launch)
	if needs, ok := errors.AsType[*needsRulesError](err); ok {
		launch.deny = needs.deny
		return start(ctx, launch)
	}
	return w, err
}

func start(ctx context.Context, launch Launch) (*Worker, error) {
	path, err := Find(launch.Executable)
	if err != nil {
		return nil, &UnusableError{err}
	}
	process, streams, err := Spawn(supervisor.Spec{Path: path, Args: launch.args(), Dir: launch.Dir, Env: launch.Env, Lock: launch.Lock})
	if err != nil {
		_, broken := Version(ctx, path, launch.Env)
		return nil, startError(ctx, fmt.Errorf("starting %s: %w", path, err), broken)
	}
	w := &Worker{
		process:  process,
		streams:  streams,
		messages: make(chan Message, 256),
		outbox:   make(chan object, 256),
		stopped:  make(chan struct{}),
		exited:   make(chan struct{}),
	}
	go w.read()
	go w.write()
	go w.reap()

	version, err := w.initialize(ctx, launch)
	var broken error
	if version == "" && ctx.Err() == nil {
		// An old Claude Code does not say, or dies on a flag that it doesn't know.
		version, broken = Version(ctx, path, launch.Env)
	}
	tooOld := CheckVersion(version)
	if err := cmp.Or(tooOld, err); err != nil {
		w.Close()
		return nil, startError(ctx, err, cmp.Or(tooOld, broken))
	}
	return w, nil
}

// startError blames Claude Code itself for a failed start if even asking for its version went wrong.
func startError(ctx context.Context, err, versionErr error) error {
	if versionErr != nil && ctx.Err() == nil {
		return &UnusableError{err}
	}
	return err
}

// Idle discards what the worker has said between turns, and reports whether it can take a prompt.
func (w *Worker) Idle() bool {
	for {
		select {
		case message := <-w.messages:
			if _, harmless := message.(Other); !harmless {
				return false
			}
		default:
			return true
		}
	}
}

// HasStrays reports whether anything that the worker's commands started may still be running.
func (w *Worker) HasStrays() bool { return w.process.HasStrays() }

// Behind reports whether Poll has messages that come before any in Messages.
func (w *Worker) Behind() bool { return len(w.passed) > 0 }

// Poll returns the next message if there is one already, and otherwise nil.
func (w *Worker) Poll() (message Message) {
	if w.Behind() {
		message, w.passed = w.passed[0], w.passed[1:]
		return message
	}
	select {
	case message = <-w.messages:
	default:
	}
	return message
}

// Messages returns the worker's output. It is closed when the worker has no more; Exit then says why.
func (w *Worker) Messages() <-chan Message { return w.messages }

// Stop ends the worker and everything that it started. It does not wait.
func (w *Worker) Stop() {
	w.stopOnce.Do(func() {
		defer close(w.stopped)
		if w.prompted.Load() {
			w.process.Stop()
		} else {
			w.process.Kill() // it has had no session, so the owner's SessionEnd hooks must not run
		}
	})
}

// Wait returns once the worker and everything that it started are gone.
func (w *Worker) Wait() { <-w.exited }

// Close stops the worker and waits.
func (w *Worker) Close() {
	w.Stop()
	w.Wait()
}

// Exit closes the worker and says how it ended.
func (w *Worker) Exit() error {
	w.Close()
	return w.exit
}

func (w *Worker) send(line object) {
	select {
	case w.outbox <- line:
	case <-w.stopped:
	case <-w.exited:
	}
}

// write has its own goroutine so that a worker that stops reading cannot hold up a cancel.
func (w *Worker) write() {
	defer w.closeStdin()
	encoder := json.NewEncoder(w.streams.Stdin)
	encoder.SetEscapeHTML(false)
	for {
		select {
		case line := <-w.outbox:
			_ = encoder.Encode(line) // a worker that has died shows as the end of its output
		case <-w.stopped:
			return
		case <-w.exited:
			return
		}
	}
}

// closeStdin waits for a worker that is being killed, which would take the end of its input for the end of a session.
func (w *Worker) closeStdin() {
	if !w.prompted.Load() {
		<-w.exited
	}
	w.streams.Stdin.Close()
}

func (w *Worker) read() {
	defer close(w.messages)
	defer w.streams.Stdout.Close()
	var decoder decoder
	var meter meter
	lines := bufio.NewReaderSize(w.streams.Stdout, 64<<10)
	for {
		line, length, err := readLine(lines, MaxLine)
		switch {
		case length > MaxLine:
			w.deliver(Skipped{length})
		case length > 0:
			f := parse(line)
			w.conversation.note(f)
			if meter.note(f) {
				w.askCost()
			}
			if f.Response.RequestID == costRequest {
				w.deliver(meter.read(f.Response.Body))
			} else {
				w.deliver(w.serve(decoder.decode(f)))
			}
		}
		if err != nil {
			return
		}
	}
}

// serve answers the requests that need no decision, and returns what is left to tell of them.
func (w *Worker) serve(message Message) Message {
	switch m := message.(type) {
	case unsupported:
		w.respond(response{Subtype: "error", RequestID: m.id, Error: "h2c does not support " + m.subtype})
	case Isolated:
		w.succeed(m.id, object{}) // with no path in it, the subagent does not start
	case pause:
		if m.event == submitHook {
			w.conversation.keptIn(m.transcript)
		}
		w.succeed(m.id, w.notes.take(m))
		return Other{}
	}
	return message
}

func (w *Worker) deliver(message Message) {
	select {
	case w.messages <- message:
	case <-w.stopped:
	}
}

func (w *Worker) reap() {
	defer close(w.exited)
	defer w.streams.Stderr.Close()
	stderr := clip.Tail{Size: 4 << 10}
	_, _ = io.Copy(&stderr, w.streams.Stderr)
	w.exit = &ExitError{Cause: w.process.Wait(), Stderr: stderr.String()}
}
