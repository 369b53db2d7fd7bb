package store

import (
	"encoding/json"
	"slices"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// MessagePart is the text that has a task.Message.
func MessagePart(id string) Part { return Part("message " + id) }

// Told returns the Update of a task that is sent a message.
func Told(m task.Message) Update {
	text, _ := json.Marshal(m)
	return Update{Events: []api.Event{m.Event()}, Texts: Texts{MessagePart(m.ID): string(text)}}
}

// Messages returns the ids of the messages in a task's log, and of those that Claude has not taken, oldest first.
func (s *Store) Messages(id string) (all, unread []string, err error) {
	err = s.readTask(id, func(c *conn, task head) error {
		return c.entries(func(entry Entry) error {
			if taken := entry.Event.MessageTaken; taken != nil {
				unread = slices.DeleteFunc(unread, func(id string) bool { return id == taken.MessageID })
			} else {
				all, unread = append(all, entry.Event.Message.MessageID), append(unread, entry.Event.Message.MessageID)
			}
			return nil
		}, "events e WHERE task = ? AND kind = 'message' ORDER BY seq", task.seq)
	})
	return all, unread, err
}

// Message returns one of a task's messages. A hub lacks those that were sent on its node.
func (s *Store) Message(id, messageID string) (m task.Message, found bool, err error) {
	found, err = s.value(id, MessagePart(messageID), &m)
	return m, found, err
}

// OnlyApproversDirected reports whether a task, and each of its messages, is known to be from a caller with the scope approve.
func (s *Store) OnlyApproversDirected(record Record) bool {
	all, _, err := s.Messages(record.Task.ID)
	return record.Job.Approver && err == nil && !slices.ContainsFunc(all, func(messageID string) bool {
		var m struct{ From task.Caller } // without its attachments
		_, _ = s.value(record.Task.ID, MessagePart(messageID), &m)
		return !m.From.Approver
	})
}

// Input returns a task's prompt, and what came with it.
func (s *Store) Input(id string) (prompt string, attachments api.Attachments, err error) {
	prompt, _, err = s.Text(id, Prompt, Span{})
	if err == nil {
		_, err = s.value(id, Attachments, &attachments)
	}
	return prompt, attachments, err
}

// AttachmentNames returns the names of the files that came with a task's prompt.
func (s *Store) AttachmentNames(id string) (names []string, err error) {
	var attachments []struct{ Name string }
	_, err = s.value(id, Attachments, &attachments)
	for _, attachment := range attachments {
		names = append(names, attachment.Name)
	}
	return names, err
}

// value reads a text that is JSON.
func (s *Store) value(id string, part Part, value any) (found bool, err error) {
	text, found, err := s.Text(id, part, Span{})
	if !found || err != nil {
		return false, err
	}
	return true, damaged(json.Unmarshal([]byte(text), value))
}

// putInput stores what a new task's request has beside its options.
func (c *conn) putInput(seq int64, request task.Request) error {
	all := Update{Texts: Texts{Prompt: request.Prompt}}
	if len(request.Attachments) > 0 {
		text, _ := json.Marshal(request.Attachments)
		all.Texts[Attachments] = string(text)
	}
	for _, m := range request.Messages {
		all.Events = append(all.Events, m.Event())
		all.Texts[MessagePart(m.ID)] = Told(m).Texts[MessagePart(m.ID)]
	}
	if all.Events != nil {
		entries, encoded, err := encodeEvents(all.Events)
		if err == nil {
			err = c.insertEvents(seq, entries, encoded)
		}
		if err != nil {
			return err
		}
	}
	return c.attach(seq, all)
}
