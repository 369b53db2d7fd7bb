package worker

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// A session is what --resume brings back.
type session struct {
	ID           string
	Conversation scripted.Conversation
	Messages     int // that were paid for
}

// newID returns a random UUID.
func newID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version and variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (s *system) sessionFile(id string) string {
	return s.inHome("~/.claude/scripted/sessions/" + id + ".json")
}

func (s *session) load(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, s) == nil
}

// saveSession survives SIGKILL, and does not make tests wait for the disk.
func (p *process) saveSession() {
	if p.forgetful {
		return
	}
	data, err := json.Marshal(p.session)
	must(err)
	path := p.sessionFile(p.session.ID)
	draft := path + "." + newID()
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(draft, data, 0o600))
	must(os.Rename(draft, path))
}

func (p *process) transcript() string { return p.sessionFile(p.state().sessionID) + "l" }

// transcribe adds an entry to the transcript, which here is only for the host to look at.
func (p *process) transcribe(entry object) {
	if p.forgetful {
		return
	}
	file, err := os.OpenFile(p.transcript(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(err)
	must(errors.Join(json.NewEncoder(file).Encode(entry), file.Close()))
}
