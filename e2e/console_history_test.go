//go:build e2e

package e2e

import (
	"cmp"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A past task ended before the test began.
type past struct {
	prompt, by string
	minutesAgo int
	cost       float64
	failure    api.Failure
	events     []api.Event
}

// remember stores tasks as an earlier inbox would have, and returns their ids.
func remember(u *User, history ...past) (ids []string) {
	u.T.Helper()
	return storePast(u.T, u.Database(), history)
}

// remember does so for a site, which it restarts.
func (s *site) remember(history ...past) (ids []string) {
	s.T.Helper()
	if s.fleet == nil {
		s.u.H2C("disable")
		ids = remember(s.u, history...)
		s.Caller = s.u.Enable()
		return ids
	}
	s.fleet.Stop()
	ids = storePast(s.T, s.fleet.Owner.Path("~/.h2c/hub/tasks.db"), history)
	s.fleet.Start()
	s.Caller = s.fleet.Caller
	s.fleet.AwaitOnline("laptop", true)
	return ids
}

func storePast(t *testing.T, database string, history []past) (ids []string) {
	t.Helper()
	s, err := store.Open(database)
	sandbox.Must(t, err)
	defer s.Close()
	for _, old := range history {
		request, err := task.NewRequest(task.Caller{Name: cmp.Or(old.by, "owner")}, api.TaskCreateArgs{Prompt: old.prompt})
		sandbox.Must(t, err)
		record := queue.NewRecord(request)
		record.Task.Created = time.Now().Add(-time.Duration(old.minutesAgo) * time.Minute).UnixMilli()
		_, err = s.Create(record, request)
		sandbox.Must(t, err)
		sandbox.Must(t, s.Append(request.ID, store.Update{Events: old.log(record.Task.Created)}))
		ids = append(ids, request.ID)
	}
	return ids
}

func (old past) log(began int64) []api.Event {
	usage, ended := &api.Usage{TotalCostUSD: old.cost}, began+40_000
	final := api.Event{Done: &api.Done{Usage: usage, Time: ended}}
	if old.failure != "" {
		final = api.Event{Failed: &api.Failed{Failure: old.failure, Reason: "It failed.", Usage: usage, Time: ended}}
	}
	return append(append([]api.Event{{Started: &api.Started{Time: began}}}, old.events...), final)
}

// chunks cuts an answer, which must be ASCII, into events of so many characters.
func chunks(answer string, size int) (events []api.Event) {
	for ; answer != ""; answer = answer[min(size, len(answer)):] {
		events = append(events, api.Event{Chunk: &api.Chunk{Text: answer[:min(size, len(answer))]}})
	}
	return events
}
