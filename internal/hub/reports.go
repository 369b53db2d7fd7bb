package hub

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/h2c/h2c/gen/wire"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/backoff"
	"github.com/h2c/h2c/internal/clip"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// maxLog is how much a node may send about one task. It can write to no others than its own.
const maxLog = 256 << 20

// readReports copies a node's reports into the store, for as long as it is a member.
func (h *Hub) readReports(m *member) {
	for {
		err := m.line.Prepare(m.ctx, relay.Reports)
		if err == nil {
			err = relay.Receive(m.ctx, m.line, relay.Reports, func(report relay.Report) error {
				// What is not stored the node sends again, since the Ledger shows it missing.
				h.complain(h.receive(m, report), "storing a report", "node", m.name())
				return nil
			})
		}
		if backoff.Sleep(m.ctx, time.Second) != nil {
			return
		}
		h.complain(err, "reading reports", "node", m.name())
	}
}

// receive stores what is new in a report, if it is about a task that the node holds and leaves no gap.
func (h *Hub) receive(m *member, report relay.Report) error {
	if report.Outcome != nil {
		h.settle(m, *report.Outcome)
		return nil
	}
	a := h.lock(m, report.TaskID)
	if a == nil {
		return nil
	}
	defer a.writing.Unlock()
	known := a.received - report.After
	if known < 0 || known >= int64(len(report.Events)) {
		return nil
	}

	report.Events = report.Events[known:]
	if a.size+weigh(report) > h.maxLog {
		return h.reject(a, fmt.Sprintf("passed the hub's limit of %d MB", h.maxLog>>20))
	}
	err := h.record(a, report)
	if store.Contradicts(err) {
		return h.reject(a, "contradicts itself")
	}
	return err
}

// reject ends a task on the hub. Its node stops it on finding it gone from the Ledger.
func (h *Hub) reject(a *assignment, fault string) error {
	return h.conclude(a, store.Fail(task.Failf(api.FailureWorkerError, "The task was stopped, since its log %s. Its node has all of it.", fault)))
}

func (h *Hub) record(a *assignment, report relay.Report) error {
	update, final := a.vet(report)
	if final {
		return h.conclude(a, update)
	}
	// A lost task has had its final event, so all that is left to store is how it really ends.
	if !a.lost {
		if err := a.Append(update); err != nil {
			return err
		}
		h.metrics.observe(a, update.Events)
	}
	a.size += weigh(report)
	h.with(func() { a.received += int64(len(update.Events)) })
	return nil
}

func weigh(report relay.Report) (size int) {
	const perRow = 100
	for _, event := range report.Events {
		size += perRow + len(event)
	}
	for _, text := range report.Texts {
		size += len(text)
	}
	return size
}

// vet turns a report into what may be stored, up to the first final event.
func (a *assignment) vet(report relay.Report) (update store.Update, final bool) {
	for _, text := range report.Events {
		event := a.vetEvent(text)
		update.Events = append(update.Events, event)
		if (store.Entry{Event: event}).Final() {
			update.Texts = vetTexts(report.Texts)
			return update, true
		}
	}
	if len(report.Texts) == 0 {
		return update, false
	}

	// Only a final event comes with texts, so the task has ended in a way that this hub does not know.
	update.Texts = vetTexts(report.Texts)
	end := store.Fail(task.Failf(api.FailureWorkerError, "The task ended in a way that the hub does not know; upgrade h2c-hub. Its node says: %s",
		clip.Text(update.Texts[store.Result], maxStderr)))
	update.Events[len(update.Events)-1], update.Texts[store.Result] = end.Events[0], end.Texts[store.Result]
	return update, true
}

// The most bytes of a node's texts that go into every listing.
const maxField, maxStderr = 500, 16 << 10

// vetEvent puts a notice in place of what makes no sense, so that the log keeps its numbers.
func (a *assignment) vetEvent(text json.RawMessage) (event api.Event) {
	if event.UnmarshalJSON(text) != nil || event.Connected != nil ||
		event.Chunk != nil && len(event.Chunk.Text) > store.MaxChunk ||
		event.PermissionRequest != nil && event.PermissionRequest.TaskID != a.ID {
		return api.Event{Notice: &api.Notice{Message: "The node sent an event that this hub cannot use. The node may be newer than the hub."}}
	}

	// These go into every listing, whatever the node's clock and manners.
	clamp := func(millis *int64) { *millis = max(a.Accepted.UnixMilli(), min(*millis, time.Now().UnixMilli())) }
	switch {
	case event.Started != nil:
		event.Started.Branch = clip.Text(event.Started.Branch, maxField)
		event.Started.Worktree = clip.Text(event.Started.Worktree, maxPath)
		clamp(&event.Started.Time)
	case event.ShellEnded != nil:
		event.ShellEnded.Command = clip.Text(event.ShellEnded.Command, maxStderr)
	case event.Session != nil:
		event.Session.SessionID = clip.Text(event.Session.SessionID, maxField)
	case event.Done != nil:
		clamp(&event.Done.Time)
	case event.Failed != nil:
		event.Failed.Stderr = clip.Text(event.Failed.Stderr, maxStderr)
		clamp(&event.Failed.Time)
	}
	return event
}

func vetTexts(sent map[store.Part][]byte) store.Texts {
	texts := store.Texts{store.Result: strings.ToValidUTF8(string(sent[store.Result]), "\uFFFD")}
	if patch, found := sent[store.Patch]; found {
		texts[store.Patch] = string(patch)
	}
	if changes := sent[store.Changes]; new(api.Changes).UnmarshalJSON(changes) == nil {
		texts[store.Changes] = string(changes)
	}
	if output := sent[store.Output]; bytes.HasPrefix(output, []byte("{")) && wire.Check(output) == nil {
		texts[store.Output] = string(output)
	}
	return texts
}
