package control

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Handler answers one Op. Op.Handle makes it.
type Handler struct {
	name   string
	answer func(request) (any, error)
}

// Handle returns the Handler that answers op with f, which may be called from many goroutines at once.
// If f returns ErrStopped, the asker gets that too; of any other error it gets the text.
func (op Op[In, Out]) Handle(f func(In) (Out, error)) Handler {
	return Handler{op.name, func(r request) (any, error) {
		var in In
		if argument, ok := r.members[op.key]; ok {
			decoder := json.NewDecoder(bytes.NewReader(argument))
			decoder.DisallowUnknownFields() // or a newer command's option would be dropped in silence
			if err := decoder.Decode(&in); err != nil {
				return nil, r.notUnderstood(err.Error())
			}
		}
		return f(in)
	}}
}

// A request is the line that a client has sent.
type request struct {
	op       string
	protocol int
	members  map[string]json.RawMessage
}

// Answer reads one request, of any version, runs its handler and writes the reply. A task gets only the status.
func Answer(conn io.ReadWriter, handlers []Handler, fromTask func() bool) {
	r := request{protocol: 1}
	if json.NewDecoder(conn).Decode(&r.members) != nil || json.Unmarshal(r.members["op"], &r.op) != nil {
		return
	}
	_ = json.Unmarshal(r.members["protocol"], &r.protocol) // version 1 sends none

	reply, err := r.run(handlers, fromTask)
	if errors.Is(err, ErrStopped) { // that is told by hanging up
		return
	}
	if err != nil {
		reply = refusal{err.Error()}
	}
	_ = json.NewEncoder(conn).Encode(reply) // the asker may have gone
}

func (r request) run(handlers []Handler, fromTask func() bool) (any, error) {
	if r.op != OpStatus.name && fromTask() {
		return nil, errors.New("a task may not control an inbox")
	}
	i := slices.IndexFunc(handlers, func(h Handler) bool { return h.name == r.op })
	if i < 0 {
		return nil, r.notUnderstood("it has no such operation")
	}
	return handlers[i].answer(r)
}

type refusal struct {
	Error string `json:"error"`
}

func (r request) notUnderstood(why string) error {
	if r.protocol != Protocol {
		why += ". " + mismatch(Protocol, r.protocol)
	}
	return fmt.Errorf("the running process cannot %s: %s", r.op, why)
}

func mismatch(running, command int) string {
	cure := "Stop and start it to upgrade it."
	if running > command {
		cure = "Use the newer h2c, which started it."
	}
	return fmt.Sprintf("It speaks version %d of the control protocol, and this command version %d. %s", running, command, cure)
}
