package store

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

var recordNow = flag.Bool("record", false, "keep a database in today's format, as each release must")

func recordedFormat(version int) string { return fmt.Sprintf("testdata/format%d.db", version) }

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	if *recordNow {
		recordFormat(t, recordedFormat(len(migrations())))
	}
	for version := 1; version <= len(migrations()); version++ {
		content, err := os.ReadFile(recordedFormat(version))
		sandbox.Must(t, err)
		path := filepath.Join(t.TempDir(), "tasks.db")
		sandbox.Must(t, os.WriteFile(path, content, 0o600))

		sandbox.Must(t, Visit(path, func(s *Store) error {
			finished, err := s.Task("finished", Limit{})
			sandbox.Must(t, err)
			patch, _, _ := s.Text("finished", Patch, Span{})
			partial, _, _ := s.Text("finished", Partial, Span{})
			queued, _ := s.Redeem(task.Receipt{Key: "key", Fingerprint: "print"})
			prompt, _, _ := s.Text("queued", Prompt, Span{})
			got := strings.Join([]string{string(finished.Status), *finished.Result, finished.SessionID, finished.Denied[0].Caller, patch, partial, queued.Job.Model, prompt}, ", ")
			if wanted := "done, the answer, session, phone, the patch, so far, haiku, the prompt"; got != wanted {
				t.Errorf("format %d: got %q, want %q", version, got, wanted)
			}
			if finished.DeniedCount != 1 {
				t.Errorf("format %d: %d calls were denied, want 1", version, finished.DeniedCount)
			}
			for entries := range s.Replay("finished", 0) {
				if end := entries[len(entries)-1].Event.Done; end.DeniedCount != 1 {
					t.Errorf("format %d: its final event is %+v", version, end)
				}
			}
			for search, id := range map[string]string{"ANSWER": "finished", "prompt": "queued"} {
				if got := found(t, s, Filter{Search: search}, 10); len(got) != 1 || got[0] != id {
					t.Errorf("format %d: %s finds %q", version, search, got)
				}
			}
			if version >= 2 {
				checkFormat2(t, s)
			}
			return s.Append("queued", events(started, done))
		}))
	}
}

// checkFormat2 looks at what format 1 did not have.
func checkFormat2(t *testing.T, s *Store) {
	failed, err := s.Task("failed", Limit{})
	sandbox.Must(t, err)
	retry, _ := s.Record(failed.RetriedBy)
	_, unread, _ := s.Messages("failed")
	message, _, _ := s.Message("failed", "m")
	got := fmt.Sprintln(failed.Check.ExitCode, *failed.Check.Output, *failed.Worktree, retry.Job.RetryOf, retry.Job.WorktreeID,
		unread, message.Text, found(t, s, Filter{Search: "größe 登录"}, 10))
	if wanted := "1 FAIL {/w fix committed} failed failed [m] go on [retry failed]\n"; got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}

func recordFormat(t *testing.T, path string) {
	s, err := Open(path)
	sandbox.Must(t, err)
	defer s.Close()
	defer s.spendReserve()

	queued := create(t, s, "finished", "")
	update := events(started, api.Event{Session: &api.Session{SessionID: "session"}}, chunk("so "), chunk("far"),
		api.Event{PermissionRequest: &api.PermissionRequest{RequestID: "r"}},
		api.Event{Decision: &api.Decision{RequestID: "r", Behavior: api.BehaviorDeny, By: api.DecisionByCaller, Caller: "phone"}}, done)
	update.Texts = Texts{Result: "the answer", Patch: "the patch"}
	sandbox.Must(t, s.Append("finished", update))

	queued.Task.ID, queued.Job.Model = "queued", "haiku"
	_, err = s.Create(queued, task.Request{Prompt: "the prompt", Receipt: task.Receipt{Key: "key", Fingerprint: "print"}})
	sandbox.Must(t, err)

	failed := listed(api.Task{ID: "failed", Title: "GRÖSSE 修复登录"})
	failed.Job.WorktreeID = "failed"
	_, err = s.Create(failed, task.Request{Messages: []task.Message{{ID: "m", Text: "go on"}}})
	sandbox.Must(t, err)
	sandbox.Must(t, s.Append("failed", events(api.Event{Started: &api.Started{Time: 1, Branch: "fix", Worktree: "/w"}},
		api.Event{ShellEnded: &api.ShellEnded{Purpose: api.PurposeCheck, Command: "make test", ExitCode: 1, Output: "FAIL"}},
		api.Event{Failed: &api.Failed{Failure: api.FailureCheckFailed, Time: 2}})))
	sandbox.Must(t, s.SetWorktreeState("failed", api.WorktreeStateCommitted))
	sandbox.Must(t, s.index(t.Context())) // the retry is left for whoever opens it

	failed.Task.ID, failed.Job.RetryOf = "retry", "failed"
	_, err = s.Create(failed, task.Request{})
	sandbox.Must(t, err)
}

func TestADatabaseThatAnOlderH2CHasOpenIsNotUpgraded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.db")
	older, err := Open(path)
	sandbox.Must(t, err)
	newer := append(migrations(), "ALTER TABLE tasks RENAME COLUMN options TO work")
	usual := upgradePatience
	upgradePatience = 30 * time.Millisecond
	_, err = open(path, newer)
	upgradePatience = usual
	if err == nil || !strings.Contains(err.Error(), "an older h2c is using") {
		t.Fatalf("under an idle inbox: %v", err)
	}
	create(t, older, "a", "still works")
	sandbox.Must(t, older.Close())

	var commands sync.WaitGroup
	for range 4 {
		commands.Go(func() {
			s, err := open(path, newer)
			if err != nil {
				t.Errorf("once it has stopped: %v", err)
				return
			}
			t.Cleanup(func() { s.Close() })
		})
	}
	commands.Wait()
}

func TestCommitsAskForAFullSync(t *testing.T) {
	var synchronous, full int64
	sandbox.Must(t, newStore(t).write(func(c *conn) (err error) {
		synchronous, _ = c.number("PRAGMA synchronous")
		full, err = c.number("PRAGMA fullfsync")
		return err
	}, nil))
	if synchronous != 2 || full != 1 {
		t.Errorf("synchronous is %d and fullfsync is %d", synchronous, full)
	}
}

func TestEveryPartOfAFormat1JobIsKept(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "tasks.db")
	old, err := open(path, migrations()[:1])
	sandbox.Must(t, err)
	sandbox.Must(t, old.SetNote("hub", map[string]any{"credential": map[string]string{"hub": "ours"}}))
	listed, _ := api.Task{Status: api.StatusQueued, PermissionMode: api.ModeApprove, Isolation: api.IsolationNone}.MarshalJSON()
	jobs := map[string]task.Job{
		`{"mode":"approve","max_turns":5000000}`: {TaskOptions: api.TaskOptions{PermissionMode: api.ModeApprove, MaxTurns: 1000000}},
		`{"mode":"bypass","isolation":"worktree","cwd":"é \"x\"","resume":"s","model":"5","max_turns":3,"budget_usd":0.1,"seconds":60,
			"worktree":{"path":"/w","branch":"b","base":"c"},"route":{"project":"shop","label":"gpu","node":"big"}}`: {
			TaskOptions: api.TaskOptions{
				PermissionMode: api.ModeBypass, Isolation: api.IsolationWorktree, Cwd: `é "x"`, SessionID: "s", Model: "5",
				MaxTurns: 3, MaxBudgetUSD: 0.1, TimeoutSeconds: 60, Project: "shop", Label: "gpu", Node: "big",
			},
			Worktree: task.Worktree{Path: "/w", Branch: "b", Base: "c"}, Hub: "ours",
		},
	}
	for job := range jobs {
		sandbox.Must(t, old.write(func(c *conn) error {
			return c.exec("INSERT INTO tasks (id, status, fingerprint, job, record) VALUES (?1, 'queued', '', ?1, ?2)", job, listed)
		}, nil))
	}
	sandbox.Must(t, old.Close())

	sandbox.Must(t, Visit(path, func(s *Store) error {
		for id, wanted := range jobs {
			if record, err := s.Record(id); err != nil || !reflect.DeepEqual(record.Job, wanted) {
				t.Errorf("got %+v (%v), want %+v", record.Job, err, wanted)
			}
		}
		return nil
	}))
}
