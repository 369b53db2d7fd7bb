package hub

import (
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// watch keeps the hub's deadlines.
func (h *Hub) watch() {
	interval := h.beatInterval() / 4
	defer func() { h.complain(h.saveRoster(), "saving the nodes' last contact") }()
	ticks, beats, minutes := time.Tick(interval), time.Tick(h.beatInterval()), time.Tick(time.Minute)
	var before string
	for {
		select {
		case <-ticks:
			// Counting ticks, a hub that was asleep or cut off blames no node for it.
			cutOff := h.cutOff()
			if cutOff == "" {
				h.checkMembers(interval)
			}
			if cutOff != before {
				before = cutOff
				h.Changed()
			}
		case <-beats:
			h.complain(h.broker.mend(h.alive, h.id), "replacing a stream")
		case <-minutes:
			h.complain(h.saveRoster(), "saving the nodes' last contact")
		case <-h.alive.Done():
			return
		}
	}
}

func (h *Hub) checkMembers(elapsed time.Duration) {
	var expired []*member
	var overdue, orphans []*assignment
	h.with(func() {
		orphans, h.orphans = h.orphans, nil
		for _, m := range h.members {
			if !m.joined() && time.Now().After(m.Expires) {
				expired = append(expired, m)
			}
			h.age(m, elapsed)
			for _, a := range m.held {
				if !a.lost && m.silence > h.Settings.LostAfter {
					overdue = append(overdue, a)
				}
			}
		}
	})

	for _, m := range expired {
		h.complain(h.remove(m, "expired"), "removing an invitation")
	}
	for _, a := range orphans {
		h.complain(h.abandon(a, a.holder.name()), "giving up a task", "task", a.ID)
	}
	for _, a := range overdue {
		h.complain(h.lose(a, task.Failf(api.FailureLost,
			"The node %s has been silent for longer than lost_after, %s. The task may still be running there, and no other node gets it.",
			a.holder.name(), h.Settings.LostAfter)), "giving up a task", "task", a.ID)
	}
}

// age's caller holds h.mu.
func (h *Hub) age(m *member, elapsed time.Duration) {
	wasReconnecting := m.reconnecting()
	m.silence += elapsed
	if m.online && m.silence > 4*h.beatInterval() || wasReconnecting && !m.reconnecting() {
		m.online = false
		h.Changed()
	}
	if m.offer != nil && m.held[m.offer.ID] == nil && (!m.online || time.Since(m.offeredAt) > offerPatience) {
		m.withdrawOffer()
		h.rest(m)
	}
}
