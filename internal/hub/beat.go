package hub

import (
	"reflect"
	"slices"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/clip"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

const copyAdvice = "Stop one, or run `h2c leave --force` in it and join it again as a node of its own."

// beat takes in what a node says of itself, and tells it what the hub has of its tasks.
func (h *Hub) beat(m *member, beat relay.Beat) (relay.Ledger, error) {
	ledger, err := h.update(m, beat)
	if err != nil {
		return ledger, err
	}
	for id, usage := range beat.Usage {
		h.complain(h.recordUsage(m, id, usage), "storing a task's usage", "task", id)
	}
	return ledger, nil
}

func (h *Hub) update(m *member, beat relay.Beat) (relay.Ledger, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.checkProcess(m, beat.Process); err != nil {
		return relay.Ledger{}, err
	}
	ledger := relay.Ledger{Version: relay.Version, Owed: map[string]int64{}, Interval: h.beatInterval()}
	wasConfirmed := m.confirmed
	m.mismatch = relay.Mismatch(relay.Version, beat.Version)
	if (beat.First || !m.greeted) && !m.confirmed && m.mismatch == "" {
		h.unconfirmed = slices.DeleteFunc(h.unconfirmed, (*queue.Task).Taken)
		for _, t := range h.unconfirmed {
			if m.serves(t.Job.Route()) {
				ledger.Unconfirmed = append(ledger.Unconfirmed, t.ID)
			}
		}
	}
	m.greeted, m.confirmed = true, len(ledger.Unconfirmed) == 0
	m.heard()

	load := beat.Load
	load.Reason = clip.Text(load.Reason, maxMessage)
	if m.mismatch != "" {
		load.Hold = task.Hold{Reason: m.mismatch}
	}
	changed := m.online == beat.Last || m.confirmed != wasConfirmed || !reflect.DeepEqual(m.load, load)
	m.online, m.load, m.caps = !beat.Last, load, beat.Caps
	if t := m.offer; t != nil && (beat.First || beat.Last || beat.Offer == t.ID) {
		changed = true
		if m.withdrawOffer() && beat.Offer != "" && load.Fits(t.Job) {
			h.rest(m)
		}
	}
	if changed {
		h.Changed()
	}

	ledger.HeldModels = h.HeldModels(m.place())
	for id, a := range m.held {
		ledger.Owed[id] = a.received
		if a.Cancelled() {
			ledger.Cancelled = append(ledger.Cancelled, id)
		} else if a.lost {
			ledger.Lost = append(ledger.Lost, id)
		}
	}
	return ledger, nil
}

// checkProcess lets a node's credential be used by one process at a time. Another takes
// over once that one has missed a beat, as after a crash. Its caller holds h.mu.
func (h *Hub) checkProcess(m *member, process string) error {
	switch {
	case process == m.process && time.Since(m.copyRefused) < 2*h.beatInterval():
		m.copySeen = time.Now()
	case process != m.process && m.online && time.Since(m.LastContact) < h.beatInterval()*3/2:
		m.copyRefused = time.Now()
		return api.ErrConflict.Errorf("another running copy of the node %s is connected. %s", m.name(), strings.TrimSuffix(copyAdvice, "."))
	case process != m.process:
		m.process, m.copyRefused = process, time.Time{}
	}
	return nil
}

// rest keeps offers from a node that had room and did not claim. Its caller holds h.mu.
func (h *Hub) rest(m *member) {
	m.lapsed = time.Now()
	time.AfterFunc(h.beatInterval(), h.Changed)
}

func (h *Hub) recordUsage(m *member, id string, usage api.Usage) error {
	a := h.lock(m, id)
	if a == nil {
		return nil
	}
	defer a.writing.Unlock()
	if a.lost || a.usage == usage {
		return nil
	}
	a.usage = usage
	return a.Append(store.Update{Usage: &usage})
}
