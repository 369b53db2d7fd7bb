package task

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
)

// An Operation needs the machine that has a task, or a project. Beside TaskID and Caller, one field is set.
type Operation struct {
	TaskID string `json:"task,omitempty"`
	Caller Caller `json:"caller"`

	Message   *Message              `json:"message,omitempty"`
	Preview   string                `json:"preview,omitempty"` // the id of a request
	Worktree  *api.TaskWorktreeArgs `json:"worktree,omitempty"`
	WholeDiff bool                  `json:"whole_diff,omitempty"`
	Commands  *Route                `json:"commands,omitempty"` // it has no TaskID
}

// A Result has the field for its Operation. A Message has none.
type Result struct {
	Preview  *api.TaskPreviewResult  `json:"preview,omitempty"`
	Worktree *api.TaskWorktreeResult `json:"worktree,omitempty"`
	Patch    string                  `json:"patch,omitempty"`
	Commands []api.Command           `json:"commands,omitempty"`
}

// A Message steers a task.
type Message struct {
	ID          string          `json:"id"`
	From        Caller          `json:"from"`
	Text        string          `json:"text"`
	Interrupt   bool            `json:"interrupt,omitempty"`
	Attachments api.Attachments `json:"attachments,omitempty"`
	Time        int64           `json:"time"`
}

// NewMessage gives what a caller sent an id, which is the same again for the same key and text.
func NewMessage(from Caller, args api.TaskMessageArgs) (Message, error) {
	if strings.TrimSpace(args.Text) == "" {
		return Message{}, api.ErrInvalidRequest.Errorf("text is blank; say what Claude should know")
	}
	id := NewID("msg")
	if args.IdempotencyKey != "" {
		id = fmt.Sprintf("msg_%.10x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", from.Name, args.IdempotencyKey, args.Text, args.Attachments)))
	}
	return Message{
		ID: id, From: from, Text: args.Text, Interrupt: args.Interrupt, Attachments: args.Attachments, Time: time.Now().UnixMilli(),
	}, nil
}

// NewID returns an id that is unique within a task.
func NewID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()[:10]) }

// Event returns the message as its task's log shows it.
func (m Message) Event() api.Event {
	shown := &api.Message{MessageID: m.ID, Text: m.Text, Interrupt: m.Interrupt, Caller: m.From.Name, Time: m.Time}
	for _, attachment := range m.Attachments {
		shown.Attachments = append(shown.Attachments, attachment.Name)
	}
	return api.Event{Message: shown}
}
