package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestTheReportNamesEachNeedOnce(t *testing.T) {
	s := newStore(t)
	clock, dollar := time.Now().Add(-time.Hour).UnixMilli(), &api.Usage{TotalCostUSD: 1}
	add := func(id string, job task.Job, patch string, log ...api.Event) {
		record := listed(api.Task{ID: id})
		record.Job = job
		_, err := s.Create(record, task.Request{})
		sandbox.Must(t, err)
		if log != nil {
			changes, _ := (&api.Changes{FilesChanged: int64(len(patch))}).MarshalJSON()
			begun := api.Event{Started: &api.Started{Time: 1, Branch: job.WorktreeID}}
			sandbox.Must(t, s.Append(id, Update{Events: append([]api.Event{begun}, log...), Usage: dollar, Texts: Texts{Changes: string(changes)}}))
		}
	}
	ends := func(failure api.Failure) api.Event {
		clock++
		if failure == "" {
			return api.Event{Done: &api.Done{Time: clock}}
		}
		return api.Event{Failed: &api.Failed{Failure: failure, Time: clock}}
	}
	none, in := task.Job{}, func(id string) task.Job { return task.Job{WorktreeID: id} }
	refusal := api.Event{Decision: &api.Decision{Behavior: api.BehaviorDeny, By: api.DecisionByMode}}

	add("long ago", none, "", api.Event{Failed: &api.Failed{Failure: api.FailureTimeout, Time: 2}})
	add("written", in("open"), "patch", ends(""))
	add("reviewed", in("open"), "", ends(""))
	add("abandoned", in("half"), "patch", ends(api.FailureCancelled))
	add("looked", in("looked"), "", ends(""))
	add("committed", in("committed"), "patch", ends(""))
	sandbox.Must(t, s.SetWorktreeState("committed", api.WorktreeStateCommitted))
	add("begun", in("busy"), "patch", ends(""))
	add("queued", in("busy"), "")
	add("refused", none, "", refusal, ends(""))
	add("failed", in("broken"), "patch", refusal, ends(api.FailureCheckFailed))
	add("cancelled", none, "", ends(api.FailureCancelled))
	add("retried", none, "", ends(api.FailureInterrupted))
	add("running", task.Job{Source: task.Source{RetryOf: "retried"}}, "", chunk("text"))
	add("lost", none, "", ends(api.FailureLost))
	add("done late", none, "", ends(api.FailureLost))
	sandbox.Must(t, s.ReleaseLate("done late", End(task.Outcome{Usage: &api.Usage{TotalCostUSD: 1.5}})))
	add("discarded", in("discarded"), "patch", ends(api.FailureTimeout))
	sandbox.Must(t, s.SetWorktreeState("discarded", api.WorktreeStateDiscarded))
	add("waiting", none, "", api.Event{PermissionRequest: &api.PermissionRequest{RequestID: "r"}})

	for _, c := range []struct {
		args          api.TaskReportArgs
		totals        string
		needs, others []string
	}{
		{
			api.TaskReportArgs{Limit: 10},
			"map[done:6 failed:7 queued:1 running:1 waiting:1] map[cancelled:2 check_failed:1 interrupted:1 lost:2 timeout:1] 15.5 6",
			[]string{"waiting waiting", "failed failed", "failed lost", "denied refused", "open_worktree reviewed", "open_worktree abandoned"},
			[]string{"begun", "committed", "looked", "written"},
		},
		{
			api.TaskReportArgs{Since: new(int64(0)), Limit: 2},
			"map[done:6 failed:8 queued:1 running:1 waiting:1] map[cancelled:2 check_failed:1 interrupted:1 lost:2 timeout:2] 16.5 7",
			[]string{"waiting waiting", "failed long ago"}, []string{"begun", "committed"},
		},
		{api.TaskReportArgs{Since: new(clock + 1), Limit: 10}, "map[done:0 failed:0 queued:1 running:1 waiting:1] map[] 2 1", []string{"waiting waiting"}, nil},
	} {
		report, err := s.Report(c.args)
		sandbox.Must(t, err)
		var needs, others []string
		for _, need := range report.NeedsPerson {
			needs = append(needs, string(need.Reason)+" "+need.Task.ID)
		}
		for _, task := range report.Finished {
			others = append(others, task.ID)
		}
		totals := fmt.Sprint(report.Counts, report.Failures, report.TotalCostUSD, report.NeedsPersonCount)
		if totals != c.totals || !slices.Equal(needs, c.needs) || !slices.Equal(others, c.others) {
			t.Errorf("since %d: %s, %q, %q", report.Since, totals, needs, others)
		}
	}
}

func TestAWorktreeIsUnchangedUntilATaskChangesAFile(t *testing.T) {
	s := newStore(t)
	for _, step := range []struct {
		id    string
		files int64
		want  api.WorktreeState
	}{{"first", 0, api.WorktreeStateUnchanged}, {"reader", 0, api.WorktreeStateUnchanged}, {"writer", 1, api.WorktreeStateOpen}, {"reviewer", 0, api.WorktreeStateOpen}} {
		record := listed(api.Task{ID: step.id})
		record.Job.WorktreeID = "first"
		_, err := s.Create(record, task.Request{})
		sandbox.Must(t, err)
		sandbox.Must(t, s.Append(step.id, Update{Events: []api.Event{{Started: &api.Started{Time: 1, Branch: "fix"}}}}))
		// The patch of a file that is private is empty too.
		sandbox.Must(t, s.Append(step.id, End(task.Outcome{Changes: &api.Changes{FilesChanged: step.files}, Patch: new("")})))
		first, err := s.Record("first")
		sandbox.Must(t, err)
		if got := first.Task.Worktree.State; got != step.want {
			t.Errorf("after %s the worktree is %s, want %s", step.id, got, step.want)
		}
	}
}
