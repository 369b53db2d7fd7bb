package hub

import (
	"fmt"
	"time"

	"github.com/h2c/h2c/internal/task"
)

// watch keeps the hub's deadlines.
func (h *Hub) watch() {
	interval := h.beatInterval() / 4
	defer func() { h.complain(h.saveRoster(), "saving the nodes' last contact") }()
	ticks, seconds, minutes := time.Tick(interval), time.Tick(2*time.Second), time.Tick(time.Minute)
	for {
		select {
		case <-ticks:
			// Counting ticks, a hub that was asleep or cut off blames no node for it.
			if h.broker.js.Conn().IsConnected() {
				h.checkMembers(interval)
			}
			h.expire()
		case <-seconds:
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
	var overdue []*entry
	h.with(func() {
		for _, m := range h.members {
			if !m.joined() && time.Now().After(m.Expires) {
				expired = append(expired, m)
			}
			h.age(m, elapsed)
		}
		for _, e := range h.entries {
			if e.holder != nil && (e.holder.ctx.Err() != nil || !e.lost && e.holder.silence > h.Settings.LostAfter) {
				overdue = append(overdue, e)
			}
		}
	})

	for _, m := range expired {
		h.complain(h.remove(m, "expired"), "removing an invitation")
	}
	for _, e := range overdue {
		h.complain(h.giveUp(e), "giving up a task", "task", e.id)
	}
}

// age's caller holds h.mu.
func (h *Hub) age(m *member, elapsed time.Duration) {
	if m.silence += elapsed; m.online && m.silence > 4*h.beatInterval() {
		m.online = false
		h.Store.Stir()
	}
	if m.offer != nil && m.offer.holder != m && (!m.online || time.Since(m.offeredAt) > offerPatience) {
		m.lapsed = time.Now()
		m.withdrawOffer()
	}
	if !m.lapsed.IsZero() {
		h.stir() // its rest may be over
	}
}

// giveUp fails a task whose node is silent, or a member no more.
func (h *Hub) giveUp(e *entry) error {
	if h.member(e.holder.Credential.ID) == nil {
		return h.abandon(e, removed(e.holder.name()))
	}
	if h.alive.Err() != nil {
		return nil
	}
	return h.lose(e, fmt.Sprintf("The node %s has been silent for longer than lost_after, %s. The task may still be running there, and no other node gets it.",
		e.holder.name(), h.Settings.LostAfter))
}

func removed(node string) string {
	return fmt.Sprintf("The node %s left the hub, or was revoked, while it had the task.", node)
}

// expire fails the tasks that no node has claimed in time.
func (h *Hub) expire() {
	var expired []*entry
	h.with(func() {
		for _, e := range h.queued {
			if h.overdue(e) {
				expired = append(expired, e)
			}
		}
	})
	for _, e := range expired {
		if !e.lock() {
			continue
		}
		if e.holder == nil {
			h.complain(h.conclude(e, task.Expired(h.Settings.QueueTTL)), "expiring a task", "task", e.id)
		}
		e.writing.Unlock()
	}
}

func (h *Hub) overdue(e *entry) bool { return time.Since(e.accepted) >= h.Settings.QueueTTL }
