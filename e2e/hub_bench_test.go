package e2e

import (
	"flag"
	"slices"
	"testing"
	"time"
)

var hubRounds = flag.Int("rounds", 3, "how many tasks of each kind the hub's overhead is measured on")

// One node runs tasks that come directly and through the hub, in turn. What counts is the
// caller's wait less the node's own time for that task, which varies far more than the hub's.
func TestWhatTheHubAddsToATask(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	local := f.join(newStandInUser(t), "laptop").enable()
	overheads := map[*caller][]time.Duration{}
	for range *hubRounds {
		for _, c := range []*caller{local, f.caller} {
			began := time.Now()
			task := c.done(c.create("@@say 1 0 x"))
			waited := time.Since(began)
			want(t, "answer", *task.Result, "x")
			onNode := local.peek(task.ID)
			overheads[c] = append(overheads[c], waited-time.Duration(onNode.Ended-onNode.Created)*time.Millisecond)
		}
	}

	percentile := func(c *caller, p int) time.Duration {
		return slices.Sorted(slices.Values(overheads[c]))[*hubRounds*p/100].Round(100 * time.Microsecond)
	}
	added := percentile(f.caller, 50) - percentile(local, 50)
	t.Logf("median and p95: directly %v and %v, through the hub %v and %v; the hub adds %v",
		percentile(local, 50), percentile(local, 95), percentile(f.caller, 50), percentile(f.caller, 95), added)
}
