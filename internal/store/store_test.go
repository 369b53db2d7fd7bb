package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func newStore(t testing.TB) *Store {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "tasks #1?.db"))
	sandbox.Must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func create(t testing.TB, s *Store, id, prompt string) Record {
	t.Helper()
	queued := api.Task{ID: id, Status: api.StatusQueued, PermissionMode: api.ModeApprove, Isolation: api.IsolationNone}
	record, err := s.Create(Record{Task: queued}, task.Request{Prompt: prompt})
	sandbox.Must(t, err)
	return record
}

func events(events ...api.Event) Update { return Update{Events: events} }
func chunk(text string) api.Event       { return api.Event{Chunk: &api.Chunk{Text: text}} }

var (
	started = api.Event{Started: &api.Started{Time: 1}}
	done    = api.Event{Done: &api.Done{Time: 2}}
)

func TestATaskStartsOnceAndEndsOnce(t *testing.T) {
	s := newStore(t)
	create(t, s, "a", "")
	for i, step := range []struct {
		event api.Event
		want  error
	}{{started, nil}, {started, api.ErrConflict}, {done, nil}, {done, api.ErrAlreadyEnded}, {chunk("late"), api.ErrAlreadyEnded}} {
		if err := s.Append("a", events(step.event)); !errors.Is(err, step.want) {
			t.Errorf("step %d: got %v, want %v", i, err, step.want)
		}
	}
	if counts, _ := s.Counts(); counts[api.StatusDone] != 1 || counts[api.StatusQueued] != 0 {
		t.Errorf("counts: %v", counts)
	}
}

func TestAnySpanOfALongText(t *testing.T) {
	s := newStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	var built strings.Builder
	for built.Len() < 3*pieceSize {
		fmt.Fprint(&built, "\x00é", random.Int())
	}
	text := built.String()
	create(t, s, "a", text)
	var log Update
	for line := range strings.SplitAfterSeq(text, "777") {
		log.Events = append(log.Events, chunk(line), api.Event{Notice: &api.Notice{Message: "no text"}})
	}
	for batch := range slices.Chunk(log.Events, 101) {
		sandbox.Must(t, s.Append("a", events(batch...)))
	}

	for range 60 {
		span := Span{Offset: random.Int64N(4) * pieceSize, Length: random.Int64N(3) * random.Int64N(pieceSize)}
		span.Offset = max(0, span.Offset+random.Int64N(5)-2)
		for _, part := range []Part{Prompt, Partial} {
			if got, _, err := s.Text("a", part, span); err != nil || got != span.Of(text) {
				t.Fatalf("%s %+v: %d bytes, %v", part, span, len(got), err)
			}
		}
	}
}

func TestFollowersWhoJoinAtAnyTimeMissAndRepeatNothing(t *testing.T) {
	s := newStore(t)
	create(t, s, "a", "")
	random := rand.New(rand.NewPCG(3, 4))
	var followers sync.WaitGroup
	var last []int64
	var mu sync.Mutex
	var total int64
	for range 60 {
		var batch []api.Event
		for range 1 + random.IntN(5)*random.IntN(20) {
			total++
			batch = append(batch, chunk(fmt.Sprint(total, strings.Repeat(" ", random.IntN(400)))))
		}
		sandbox.Must(t, s.Append("a", events(batch...)))
		if after := random.Int64N(total + 1); random.IntN(4) == 0 {
			followers.Go(func() {
				for entries, err := range s.Follow(t.Context(), "a", after) {
					for _, e := range entries {
						if after++; err != nil || e.Seq != after || !e.Final() && strings.TrimSpace(e.Event.Chunk.Text) != fmt.Sprint(after) {
							t.Errorf("got %+v, %v in place of %d", e, err, after)
							return
						}
					}
				}
				mu.Lock()
				defer mu.Unlock()
				last = append(last, after)
			})
		}
	}
	sandbox.Must(t, s.Append("a", events(done)))
	followers.Wait()
	for _, seq := range last {
		if seq != total+1 {
			t.Errorf("a follower stopped at %d of %d", seq, total+1)
		}
	}
}

func TestMigrationIsWholeOrNothingAndANewerFormatIsLeftUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.db")
	s, err := Open(path)
	sandbox.Must(t, err)
	create(t, s, "old", "a prompt")
	sandbox.Must(t, s.Close())

	const step = "ALTER TABLE tasks ADD COLUMN colour TEXT"
	if _, err := open(path, append(migrations(), step, "not SQL")); err == nil {
		t.Fatal("a broken migration passed")
	}
	s, err = open(path, append(migrations(), step)) // which would fail if the first half had stayed
	sandbox.Must(t, err)
	if prompt, _, err := s.Text("old", Prompt, Span{}); prompt != "a prompt" {
		t.Errorf("after the migration: %q, %v", prompt, err)
	}
	sandbox.Must(t, s.Close())

	before, _ := os.ReadFile(path)
	_, err = Open(path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "newer h2c") || !bytes.Equal(before, after) {
		t.Errorf("opening a newer format: %v; untouched: %v", err, bytes.Equal(before, after))
	}
}

func TestDamageInTheMiddleIsAnErrorAndNoWrongAnswer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.db")
	s, err := Open(path)
	sandbox.Must(t, err)
	create(t, s, "a", "")
	sandbox.Must(t, s.Close())
	file, _ := os.ReadFile(path)
	const page = 4096
	copy(file[2*page:], bytes.Repeat([]byte{0xAA}, 4*page))
	sandbox.Must(t, os.WriteFile(path, file, 0o600))

	err = Visit(path, func(s *Store) error {
		_, err := s.Task("a", Limit{})
		return err
	})
	if !errors.Is(err, api.ErrStorage) || !strings.Contains(err.Error(), "damaged") {
		t.Error(err)
	}
}

func TestALimitKeepsTheLatestDecisionsOfEachKind(t *testing.T) {
	s := newStore(t)
	create(t, s, "a", "")
	decide := func(tool string, by api.DecisionBy, behavior api.Behavior) api.Event {
		return api.Event{Decision: &api.Decision{ToolName: tool, By: by, Behavior: behavior}}
	}
	sandbox.Must(t, s.Append("a", events(
		decide("a", api.DecisionByExpiry, api.BehaviorDeny),
		decide("b", api.DecisionByCaller, api.BehaviorAllow),
		decide("c", api.DecisionByCaller, api.BehaviorAllow),
		decide("d", api.DecisionByCaller, api.BehaviorDeny),
		decide("e", api.DecisionByCaller, api.BehaviorAllow),
		decide("f", api.DecisionByMode, api.BehaviorAllow),
	)))
	tools := func(decisions []api.Decision) (names string) {
		for _, decision := range decisions {
			names += decision.ToolName
		}
		return names
	}
	for latest, want := range []string{"bce ad", "e d", "ce ad"} {
		task, err := s.Task("a", Limit{Decisions: int64(latest)})
		if got := tools(task.Approved) + " " + tools(task.Denied); err != nil || got != want {
			t.Errorf("the latest %d: got %q, %v; want %q", latest, got, err, want)
		}
	}
}

func TestEveryViewOfATaskCountsAllOfItsDenials(t *testing.T) {
	s := newStore(t)
	create(t, s, "a", "")
	create(t, s, "other", "")
	decide := func(by api.DecisionBy, behavior api.Behavior) api.Event {
		return api.Event{Decision: &api.Decision{By: by, Behavior: behavior}}
	}
	moved := s.Moved()
	sandbox.Must(t, s.Append("a", events(
		decide(api.DecisionByExpiry, api.BehaviorDeny), decide(api.DecisionByMode, api.BehaviorDeny),
		decide(api.DecisionByCaller, api.BehaviorAllow), decide(api.DecisionByWithdrawn, ""),
	)))
	select {
	case <-moved:
	default:
		t.Error("those who show listings were not told")
	}

	task, err := s.Task("a", Limit{Decisions: 1})
	sandbox.Must(t, err)
	listed, err := s.List("", 0, 10)
	sandbox.Must(t, err)
	if got := fmt.Sprint(task.DeniedCount, listed[1].Task.DeniedCount, listed[0].Task.DeniedCount); got != "2 2 0" {
		t.Errorf("the task, its listing and another's: %s", got)
	}
}

func TestOnlyTheLatestDecisionOnACallCounts(t *testing.T) {
	s := newStore(t)
	create(t, s, "a", "")
	decide := func(call string, by api.DecisionBy, behavior api.Behavior) api.Event {
		return api.Event{Decision: &api.Decision{ToolUseID: call, By: by, Behavior: behavior}}
	}
	sandbox.Must(t, s.Append("a", events(
		decide("refused after all", api.DecisionByCaller, api.BehaviorAllow),
		decide("ran after all", api.DecisionByCaller, api.BehaviorDeny),
		decide("approved", api.DecisionByCaller, api.BehaviorAllow),
		decide("refused after all", api.DecisionBySettings, api.BehaviorDeny),
	)))
	sandbox.Must(t, s.Append("a", events(
		decide("ran after all", api.DecisionBySettings, api.BehaviorAllow),
		decide("approved", api.DecisionByWithdrawn, ""),
	)))

	task, err := s.Task("a", Limit{})
	sandbox.Must(t, err)
	if len(task.Approved) != 1 || task.Approved[0].ToolUseID != "approved" ||
		len(task.Denied) != 1 || task.Denied[0].ToolUseID != "refused after all" || task.DeniedCount != 1 {
		t.Errorf("%+v", task)
	}
	if _, decision, _ := s.Request("a", "call approved"); decision != nil {
		t.Error("a call passes for a request")
	}
}

func TestUsageSoFarIsShownAndOutlastsAnEndWithoutAny(t *testing.T) {
	used := func(tokens int64) *api.Usage { return &api.Usage{OutputTokens: tokens} }
	failed := func(usage *api.Usage) api.Event {
		return api.Event{Failed: &api.Failed{Failure: api.FailureInterrupted, Usage: usage}}
	}
	s := newStore(t)
	for id, c := range map[string]struct {
		end  Update
		want int64
	}{
		"done":          {events(done), 2},
		"failed":        {events(chunk("a"), failed(nil)), 2},
		"with its own":  {events(failed(used(3))), 3},
		"with the last": {Update{Events: []api.Event{done}, Usage: used(4)}, 4},
	} {
		create(t, s, id, "")
		sandbox.Must(t, s.Append(id, Update{Events: []api.Event{started}, Usage: used(1)}))
		sandbox.Must(t, s.Append(id, Update{Usage: used(2)}))
		running, _ := s.Record(id)
		if length, _ := s.LogLength(id); length != 1 || running.Task.Status != api.StatusRunning || *running.Task.Usage != *used(2) {
			t.Errorf("%s, with %d events so far: %+v", id, length, running.Task)
		}

		sandbox.Must(t, s.Append(id, c.end))
		ended, _ := s.Record(id)
		var logged api.Task
		for entries := range s.Replay(id, 0) {
			fold(&logged, entries[len(entries)-1].Event)
		}
		if *ended.Task.Usage != *used(c.want) || *logged.Usage != *used(c.want) {
			t.Errorf("%s: the task has %+v and its final event %+v, want %d", id, ended.Task.Usage, logged.Usage, c.want)
		}
	}
	if done.Done.Usage != nil {
		t.Error("the caller's event was changed")
	}
}
