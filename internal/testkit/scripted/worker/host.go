package worker

import (
	"context"
	"encoding/json"
	"sync"
)

// A host is the program at the other end of stdin and stdout.
type host struct {
	*system
	gone chan struct{} // closed at the end of stdin

	mu      sync.Mutex
	pending map[string]chan answer
}

// An answer is the host's reply to any of our requests.
type answer struct {
	decision
	HookSpecificOutput struct {
		PermissionDecision       string
		PermissionDecisionReason string
		UpdatedInput             object
		Decision                 decision
		AdditionalContext        string
	}
}

type decision struct {
	Behavior     string
	Message      string
	UpdatedInput object
	Interrupt    bool
}

// A question is a control request that awaits its answer.
type question struct {
	id     string
	answer chan answer
}

// send writes a message. Like Claude Code, it carries on if nobody reads.
func (s *system) send(message object) {
	line, err := json.Marshal(message)
	must(err)
	_, _ = s.stdout.Write(append(line, '\n'))
}

func (h *host) ask(ctx context.Context, request object) question {
	h.mu.Lock()
	defer h.mu.Unlock()
	q := question{newID(), make(chan answer, 1)}
	if ctx.Err() == nil {
		h.pending[q.id] = q.answer
		h.send(object{"type": "control_request", "request_id": q.id, "request": request})
	}
	return q
}

func (h *host) deliver(id string, a answer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if waiting, ok := h.pending[id]; ok {
		waiting <- a
		delete(h.pending, id)
	}
}

// forget drops a question without telling the host.
func (h *host) forget(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.pending, id)
}

func (h *host) withdraw(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cancel(id)
}

// withdrawAll lets no new question be asked until then has run.
func (h *host) withdrawAll(then func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id := range h.pending {
		h.cancel(id)
	}
	then()
}

func (h *host) cancel(id string) {
	if _, ok := h.pending[id]; ok {
		h.send(object{"type": "control_cancel_request", "request_id": id})
		delete(h.pending, id)
	}
}
