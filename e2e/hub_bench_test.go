//go:build e2e

package e2e

import (
	"flag"
	"slices"
	"testing"
	"time"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

var hubRounds = flag.Int("rounds", 3, "how many tasks of each kind the hub's overhead is measured on")

// One node runs tasks that come directly and through the hub, in turn. What counts is the
// caller's wait less the node's own time for that task, which varies far more than the hub's.
func TestWhatTheHubAddsToATask(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	local := f.Join(NewStandInUser(t), "laptop").Enable()
	overheads := map[*Caller][]time.Duration{}
	for range *hubRounds {
		for _, c := range []*Caller{local, f.Caller} {
			began := time.Now()
			task := c.Done(c.Create("@@say 1 0 x"))
			waited := time.Since(began)
			Want(t, "answer", *task.Result, "x")
			onNode := local.Peek(task.ID)
			overheads[c] = append(overheads[c], waited-time.Duration(onNode.Ended-onNode.Created)*time.Millisecond)
		}
	}

	percentile := func(c *Caller, p int) time.Duration {
		return slices.Sorted(slices.Values(overheads[c]))[*hubRounds*p/100].Round(100 * time.Microsecond)
	}
	added := percentile(f.Caller, 50) - percentile(local, 50)
	t.Logf("median and p95: directly %v and %v, through the hub %v and %v; the hub adds %v",
		percentile(local, 50), percentile(local, 95), percentile(f.Caller, 50), percentile(f.Caller, 95), added)
}
