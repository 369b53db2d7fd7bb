package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A process is one run of claude.
type process struct {
	*system
	options
	host            host
	prompts         chan *turn
	shells          sync.RWMutex // held for reading while a shell command runs
	lingering       atomic.Bool
	sessionMessages atomic.Int64 // session.Messages, for the reader of stdin
	paid            int          // messages since the start; a budget ignores those of a resumed session

	// Only the reader of stdin uses these.
	flagged, applied rules
	prompted         bool // since the start, or /clear

	mu         sync.Mutex // guards the rest, and the model and mode
	session    *session
	hooks      map[string][]struct{ HookCallbackIDs []string }
	interrupt  context.CancelFunc // ends the turn that runs
	unfinished int                // turns
}

type input struct {
	Type           string
	UUID           string
	ClientComposed bool `json:"client_composed"`
	Message        struct{ Content content }
	RequestID      string `json:"request_id"`
	Request        control
	Response       struct {
		RequestID string `json:"request_id"`
		Response  answer
	}
}

// content is the texts of a message. Like the scripted model, the worker obeys only the last.
type content []string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{""}
		return json.Unmarshal(data, &(*c)[0])
	}
	var blocks []struct{ Type, Text string }
	err := json.Unmarshal(data, &blocks)
	for _, block := range blocks {
		if block.Type == "text" {
			*c = append(*c, block.Text)
		}
	}
	return err
}

func (c content) last() string { return c[len(c)-1] }

func (in input) clears() bool { return in.Message.Content.last() == "/clear" && !in.ClientComposed }

// serve runs prompts until stdin ends, and returns the exit code.
func (s *system) serve(o options) int {
	p := &process{
		system:    s,
		options:   o,
		host:      host{system: s, gone: make(chan struct{}), pending: map[string]chan answer{}},
		prompts:   make(chan *turn, 100),
		session:   &session{ID: cmp.Or(o.resume, newID())},
		interrupt: func() {},
	}
	var flagged struct{ Permissions rules }
	if json.Unmarshal([]byte(o.settings), &flagged) == nil { // one mistyped value drops them all
		p.flagged = flagged.Permissions
	}
	if o.resume != "" && !p.session.load(s.sessionFile(o.resume)) {
		return p.refuseSession()
	}
	p.sessionMessages.Store(int64(p.session.Messages))
	life, end := context.WithCancel(s.alive)
	defer end()
	go p.handleSignals(end)
	go p.read(life)
	code := 0
	for t := range p.prompts {
		code = 0
		p.locked(func() { p.interrupt = t.abort })
		if failed := t.run(); failed {
			code = 1
		}
	}
	if p.lingering.Load() || life.Err() != nil {
		<-s.alive.Done() // until a signal
	}
	return code
}

func (p *process) refuseSession() int {
	reason := "No conversation found with session ID: " + p.resume
	t := turn{process: p, began: time.Now()}
	t.finish(object{
		"subtype": "error_during_execution", "is_error": true, "errors": []string{reason},
		"startup_failure_reason": "resume_target_not_found",
	})
	fmt.Fprintln(p.stderr, reason)
	return 1
}

// handleSignals makes SIGTERM end the running command and the process, with no result.
func (p *process) handleSignals(end func()) {
	for {
		select {
		case <-p.terminate:
		case <-p.alive.Done():
			return
		}
		if !p.lingering.Load() {
			p.stdout.Close()
			end()
			p.shells.Lock()
			defer p.shells.Unlock()
			p.exit(128 + int(syscall.SIGTERM))
		}
	}
}

func (p *process) read(life context.Context) {
	defer close(p.prompts)
	defer close(p.host.gone)
	for decoder := json.NewDecoder(p.stdin); ; {
		var in input
		err := decoder.Decode(&in)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) {
			return
		}
		must(err)
		switch in.Type {
		case "control_request":
			p.control(in.RequestID, in.Request)
		case "control_response":
			p.host.deliver(in.Response.RequestID, in.Response.Response)
		case "user":
			t := &turn{process: p, prompt: in}
			t.ctx, t.abort = context.WithCancel(life)
			p.locked(func() {
				if p.unfinished == 0 { // else the turn before it hands over
					p.interrupt = t.abort
				}
				p.unfinished++
			})
			p.prompted = !in.clears()
			p.prompts <- t
		}
	}
}

func (p *process) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// A state is what may change under a turn's feet.
type state struct{ sessionID, model, mode string }

func (p *process) state() state {
	p.mu.Lock()
	defer p.mu.Unlock()
	return state{p.session.ID, fullName(p.model), p.mode}
}

func fullName(model string) string {
	return cmp.Or(map[string]string{
		"default": defaultModel,
		"opus":    defaultModel,
		"sonnet":  "claude-sonnet-5-6",
		"haiku":   "claude-haiku-5-5",
	}[model], model)
}

// emit sends a message that belongs to the session.
func (p *process) emit(message object) {
	message["session_id"], message["uuid"] = p.state().sessionID, newID()
	if message["type"] == "assistant" {
		p.transcribe(object{"type": "assistant", "uuid": message["uuid"]})
	}
	p.send(message)
}
