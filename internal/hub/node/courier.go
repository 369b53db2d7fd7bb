package node

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/clip"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/store"
)

// A courier copies one task's log to the hub, at the hub's pace.
type courier struct {
	id   string
	stop context.CancelFunc
	done chan struct{}
	sent atomic.Int64 // the Seq of the last entry that JetStream has

	received int64     // as the hub last said
	behind   time.Time // since when it has said so while more was sent
}

func (s *session) newCourier(id string, after int64) *courier {
	ctx, stop := context.WithCancel(s.ctx)
	c := &courier{id: id, stop: stop, done: make(chan struct{})}
	s.spawn(func() error {
		defer close(c.done)
		if err := c.deliver(ctx, s, after); ctx.Err() == nil {
			return err
		}
		return nil
	})
	return c
}

func (c *courier) deliver(ctx context.Context, s *session, after int64) error {
	for batch, err := range s.Store.Follow(ctx, c.id, after) {
		var report relay.Report
		if err == nil {
			report, err = compose(s.Store, c.id, batch, relay.MaxItem)
		}
		if err == nil {
			err = s.line.Send(ctx, relay.Reports, report)
		}
		if err != nil {
			return err
		}
		c.sent.Store(batch[len(batch)-1].Seq)
	}
	return nil
}

// stuckAfter is how long the hub may take to get on with a log before a report counts as lost.
const stuckAfter = 4 * time.Second

// check fails if the hub waits for entries that were sent long ago.
func (c *courier) check(received int64) error {
	switch {
	case received != c.received || received >= c.sent.Load():
		c.received, c.behind = received, time.Time{}
	case c.behind.IsZero():
		c.behind = time.Now()
	case time.Since(c.behind) > stuckAfter:
		return fmt.Errorf("the hub has not stored what was sent of %s", c.id)
	}
	return nil
}

// compose puts a notice in place of each event or text of more bytes than the limit.
func compose(tasks *store.Store, id string, batch []store.Entry, limit int) (relay.Report, error) {
	report := relay.Report{TaskID: id, After: batch[0].Seq - 1}
	for _, entry := range batch {
		event, err := entry.Event.MarshalJSON()
		if err != nil {
			return report, err
		}
		if len(event) > limit && !entry.Final() {
			event = tooLarge("event")
		}
		report.Events = append(report.Events, event)
	}
	if !batch[len(batch)-1].Final() {
		return report, nil
	}
	err := addTexts(tasks, &report, limit)
	return report, err
}

// addTexts completes the report that has a task's final event.
func addTexts(tasks *store.Store, report *relay.Report, limit int) error {
	report.Texts = map[store.Part][]byte{}
	for _, part := range relay.FinalTexts() {
		text, found, err := tasks.Text(report.TaskID, part, store.Span{Length: int64(limit) + 1})
		if err != nil {
			return err
		}
		if len(text) > limit {
			// Nothing follows the final event, so its number may differ from the node's.
			report.Events = slices.Insert(report.Events, len(report.Events)-1, tooLarge(string(part)))
			text, _ = clip.Split(text, limit)
			found = part == store.Result // the start of a patch is no patch
		}
		if found {
			report.Texts[part] = []byte(text)
		}
	}
	return nil
}

func tooLarge(what string) json.RawMessage {
	message := fmt.Sprintf("This task's %s is over the hub's limit of %d MB. Its node has all of it.", what, relay.MaxItem>>20)
	event, _ := api.Event{Notice: &api.Notice{Message: message}}.MarshalJSON()
	return event
}
