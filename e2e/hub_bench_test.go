package e2e

import (
	"flag"
	"slices"
	"testing"
	"time"
)

var hubRounds = flag.Int("rounds", 5, "how many tasks of each kind the hub's overhead is measured on")

// The same node runs both kinds of task in turn, so a busy machine slows them alike.
func TestWhatTheHubAddsToATask(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	local := f.join(newStandInUser(t), "laptop").enable()
	times := map[*caller][]time.Duration{}
	for range *hubRounds {
		for _, c := range []*caller{local, f.caller} {
			began := time.Now()
			want(t, "answer", *c.done(c.create("@@say 1 0 x")).Result, "x")
			times[c] = append(times[c], time.Since(began))
		}
	}

	percentile := func(c *caller, p int) time.Duration { return slices.Sorted(slices.Values(times[c]))[*hubRounds*p/100] }
	added := percentile(f.caller, 50) - percentile(local, 50)
	t.Logf("from create to result, median and p95: direct %v %v, through the hub %v %v; added %v",
		percentile(local, 50), percentile(local, 95), percentile(f.caller, 50), percentile(f.caller, 95), added)
	if enough := *hubRounds >= 100; enough && added > 20*time.Millisecond {
		t.Errorf("the hub adds %v, and may add 20 ms", added)
	}
}
