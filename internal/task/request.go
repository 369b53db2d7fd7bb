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
	Holder  string // on a node, its id, if the task is its hub's
	Job     store.Job
	Receipt store.Receipt
}

const idFormat = "task_%d_%09d"

// IsID reports whether text could be the id of a Request, and so is safe in a path or a branch's name.
func IsID(text string) bool {
	var millis, random uint64
	_, err := fmt.Sscanf(strings.ReplaceAll(text, "_", " "), "task %d %d", &millis, &random)
	return err == nil && text == fmt.Sprintf(idFormat, millis, random)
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
		ID:      fmt.Sprintf(idFormat, time.Now().UnixMilli(), rand.IntN(1e9)),
		Caller:  caller,
		Prompt:  args.Prompt,
		Project: args.Project,
		Job: store.Job{
			Mode: mode, Isolation: args.Isolation, Cwd: args.Cwd, Resume: args.SessionID, Model: args.Model,
			MaxTurns: args.MaxTurns, BudgetUSD: args.MaxBudgetUSD, Seconds: args.TimeoutSeconds,
			Route: store.Route{Label: args.Label, Node: args.Node},
		},
	}
	if args.IdempotencyKey != "" {
		request.Receipt = store.Receipt{Key: args.IdempotencyKey, Fingerprint: request.fingerprint()}
	}
	return request, nil
}

// Args returns what a caller would send to get this job. It undoes NewRequest.
func Args(job store.Job, prompt string) api.TaskCreateArgs {
	return api.TaskCreateArgs{
		Prompt: prompt, PermissionMode: job.Mode, Isolation: job.Isolation, Cwd: job.Cwd, SessionID: job.Resume, Model: job.Model,
		MaxTurns: job.MaxTurns, MaxBudgetUSD: job.BudgetUSD, TimeoutSeconds: job.Seconds,
		Project: job.Route.Project, Label: job.Route.Label, Node: job.Route.Node,
	}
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
	return store.Record{Job: job, Holder: r.Holder, Task: api.Task{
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
