package task

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
)

// A Request is a caller's wish for a task, not yet checked against a project.
type Request struct {
	ID      string
	Caller  string
	Prompt  string
	Project string
	Job     store.Job
	Receipt store.Receipt
}

// NewRequest gives what a caller sent an id, and one spelling.
func NewRequest(caller string, args api.TaskCreateArgs) (Request, error) {
	mode := cmp.Or(args.PermissionMode, api.ModeApprove)
	if args.SkipPermissions {
		// The original's clients send approve as a matter of course.
		if mode != api.ModeApprove && mode != api.ModeBypass {
			return Request{}, api.ErrInvalidRequest.Errorf("skip_permissions contradicts permission_mode %s; send one of them", mode)
		}
		mode = api.ModeBypass
	}
	if strings.TrimSpace(args.Prompt) == "" {
		return Request{}, api.ErrInvalidRequest.Errorf("prompt is blank; say what to do")
	}

	request := Request{
		ID:      fmt.Sprintf("task_%d_%09d", time.Now().UnixMilli(), rand.IntN(1e9)),
		Caller:  caller,
		Prompt:  args.Prompt,
		Project: args.Project,
		Job: store.Job{
			Mode: mode, Isolation: args.Isolation, Cwd: args.Cwd, Resume: args.SessionID, Model: args.Model,
			MaxTurns: args.MaxTurns, BudgetUSD: args.MaxBudgetUSD, Seconds: args.TimeoutSeconds,
		},
	}
	if args.IdempotencyKey != "" {
		request.Receipt = store.Receipt{Key: args.IdempotencyKey, Fingerprint: request.fingerprint()}
	}
	return request, nil
}

func (r Request) fingerprint() string {
	job := r.Job
	job.Isolation = cmp.Or(job.Isolation, api.IsolationNone)
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode([]any{job, r.Prompt})
	return hex.EncodeToString(sum.Sum(nil))
}

// Record returns the queued task that is to run as job.
func (r Request) Record(job store.Job) store.Record {
	return store.Record{Job: job, Task: api.Task{
		ID:             r.ID,
		Status:         api.StatusQueued,
		Title:          oneLine(r.Prompt),
		SubmittedBy:    r.Caller,
		PermissionMode: job.Mode,
		Isolation:      cmp.Or(job.Isolation, api.IsolationNone),
		Cwd:            cmp.Or(job.Cwd, "."),
		SessionID:      job.Resume,
		Created:        time.Now().UnixMilli(),
	}}
}
