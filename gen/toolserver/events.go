package toolserver

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/h2c/h2c/gen/wire"
)

const (
	heartbeat     = 15 * time.Second // well within the minute after which proxies drop a quiet connection
	maxKeptBuffer = 4 << 10
)

var errSubscriberGone = errors.New("the subscriber has gone")

// An eventWriter shares a response between a stream and its heartbeat.
type eventWriter struct {
	mu     sync.Mutex
	w      http.ResponseWriter
	closed bool
}

func (e *eventWriter) write(frame []byte, flush bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return errSubscriberGone
	}
	_, err := e.w.Write(frame)
	if err == nil && flush {
		err = http.NewResponseController(e.w).Flush()
	}
	if errors.Is(err, http.ErrNotSupported) {
		return errors.New("a middleware hides the response's Flush; give its ResponseWriter an Unwrap method")
	}
	if err != nil {
		return errSubscriberGone
	}
	return nil
}

func (e *eventWriter) beat() {
	if e.write([]byte(": heartbeat\n\n"), true) == nil {
		time.AfterFunc(heartbeat, e.beat)
	}
}

func (e *eventWriter) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed, e.w = true, nil
}

// serveEvents answers with server-sent events. The status is long gone when a stream
// fails, so the error goes out as the only named event.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request, op *Operation, events func(*eventWriter) error) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("Connection", "keep-alive")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return
	}
	out := &eventWriter{w: w}
	defer out.close()
	defer time.AfterFunc(heartbeat, out.beat).Stop()
	err := func() (err error) {
		defer s.recoverAs(&err, op.Name)
		if err := out.write(nil, true); err != nil {
			return err
		}
		return events(out)
	}()
	if err != nil && !errors.Is(err, errSubscriberGone) {
		_ = out.write([]byte("event: error\ndata: "+string(errorJSON(s.classify(r, err), err.Error()))+"\n\n"), true)
	}
}

func writeEvents[T any](out *eventWriter, op *Operation, stream Stream[T], codec wire.Func[T]) error {
	var frame []byte
	for event, err := range stream {
		if err != nil {
			return err
		}
		if strings.ContainsAny(event.ID, "\r\n\x00") {
			return ErrInternal.Errorf("the event id %q does not fit on a line", event.ID)
		}
		if event.ID != "" {
			frame = append(append(append(frame, "id: "...), event.ID...), '\n')
		}
		if frame, err = appendResult(append(frame, "data: "...), op, &event.Data, codec); err != nil {
			return err
		}
		frame = append(frame, "\n\n"...)
		if err := out.write(frame, !event.More); err != nil {
			return err
		}
		if frame = frame[:0]; cap(frame) > maxKeptBuffer {
			frame = nil
		}
	}
	return nil
}
