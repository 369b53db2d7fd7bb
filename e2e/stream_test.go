package e2e

import (
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestLastEventIDResumesAcrossAKill(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	c := u.Enable()
	id := c.Create("@@say 100000 1 x")
	var seen []Event
	collect := func(e Event) bool {
		if e.Connected == nil {
			seen = append(seen, e)
		}
		return true
	}
	_ = c.Follow(id, 0, func(e Event) bool {
		if e.ID == 30 {
			c.Kill()
		}
		return collect(e)
	})

	c = u.Enable()
	sandbox.Must(t, c.Follow(id, seen[len(seen)-1].ID, collect))
	WantOneEnding(t, seen)
	Want(t, "text", TextOf(seen), *c.Failed(id, "interrupted").Partial)

	count := len(seen)
	sandbox.Must(t, c.Follow(id, count, collect))
	sandbox.Must(t, c.Follow(id, count+5, collect))
	Want(t, "events after the last", len(seen), count)
}
