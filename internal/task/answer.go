package task

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/store"
)

// An Answer is a caller's decision on a request.
type Answer struct {
	Args    api.TaskPermissionArgs
	Caller  string
	Address string
}

// An answer is an Answer on its way to a turn.
type answer struct {
	Answer
	done chan error
}

var errNotPending = errors.New("no such request is pending")

// Answer returns once the decision is on disk. Repeating one, with its request_id, is harmless.
func (q *Queue) Answer(ctx context.Context, a Answer) error {
	var r *run
	q.with(func() {
		if e := q.entries[a.Args.TaskID]; e != nil {
			r = e.run
		}
	})
	record, err := q.Store.Record(a.Args.TaskID)
	if err != nil {
		return err
	}
	if r != nil && record.Task.Status == api.StatusWaiting {
		if err := r.deliver(ctx, a); !errors.Is(err, errNotPending) {
			return err
		}
	}
	return Repeated(q.Store, a.Args)
}

func (r *run) deliver(ctx context.Context, a Answer) error {
	done := make(chan error, 1)
	select {
	case r.answers <- answer{a, done}:
	case <-r.ctx.Done():
		return errNotPending
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-done:
		return err
	case <-r.ctx.Done():
		return errNotPending // if it was settled meanwhile, the store says so
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Repeated judges an answer to a request that is not pending: it is nil if that answer has been given.
func Repeated(s *store.Store, args api.TaskPermissionArgs) error {
	_, decision, err := s.Request(args.TaskID, args.RequestID)
	switch {
	case err != nil:
		return err
	case decision == nil:
		return api.ErrNoPendingRequest.Errorf("%s is not waiting for this answer; its output lists what is pending", args.TaskID)
	case decision.By == api.DecisionByCaller && decision.Behavior == args.Behavior &&
		(args.UpdatedInput == nil || decision.UpdatedInput == nil || sameJSON(args.UpdatedInput, decision.UpdatedInput)):
		return nil
	}
	return api.ErrNoPendingRequest.Errorf("%s has already been settled otherwise (by: %s)", args.RequestID, decision.By)
}

func (t *turn) answer(a answer) {
	r, err := t.addressee(a.Args.RequestID)
	var verdict claude.Verdict
	if err == nil {
		verdict, err = verdictOn(r.ask.Call, a.Args)
	}
	switch {
	case err != nil:
		a.done <- err
	case r.needsRecheck(verdict) && r.hook == nil: // a very quick caller can be ahead of it
		r.early = append(r.early, a)
	default:
		a.done <- t.decide(r, verdict, a.Answer)
	}
}

func (t *turn) decide(r *request, verdict claude.Verdict, a Answer) error {
	decision := t.decisionOn(r, api.DecisionByCaller, a.Args.Behavior)
	decision.Caller, decision.Address = a.Caller, a.Address
	decision.Message, decision.UpdatedInput = verdict.Message, verdict.Input
	if verdict.Input != nil {
		decision.Summary = oneLine(claude.Call{Input: verdict.Input}.Subject())
	}
	// One attempt, not persist: the caller is there to be told.
	if err := t.q.Store.Append(t.entry.id, store.Update{Events: []api.Event{{Decision: decision}}}); err != nil {
		return err
	}
	t.settle(r, verdict)
	return nil
}

func (t *turn) addressee(id string) (*request, error) {
	if id == "" && len(t.pending) > 1 {
		var ids []string
		for _, r := range t.pending {
			ids = append(ids, r.id)
		}
		return nil, ErrAmbiguous(ids)
	}
	if r := t.find(func(r *request) bool { return id == "" || r.id == id }); r != nil {
		return r, nil
	}
	return nil, errNotPending
}

// ErrAmbiguous refuses an answer that names none of these requests.
func ErrAmbiguous(ids []string) error {
	return api.ErrInvalidRequest.Errorf("several requests wait; give the request_id of one: %s", strings.Join(ids, ", "))
}

func verdictOn(call claude.Call, args api.TaskPermissionArgs) (verdict claude.Verdict, err error) {
	if args.Behavior == api.BehaviorDeny {
		return claude.Verdict{Action: claude.Deny, Message: args.Message}, nil
	}
	verdict.Action = claude.Allow
	if args.UpdatedInput != nil && !sameJSON(args.UpdatedInput, call.Input) {
		verdict.Input, call.Input = args.UpdatedInput, args.UpdatedInput
	}
	if len(args.Answers) > 0 {
		verdict.Input, err = withAnswers(call, args.Answers)
	}
	return verdict, err
}

// withAnswers returns a question's input as Claude Code wants it back.
func withAnswers(call claude.Call, answers map[string]string) (json.RawMessage, error) {
	if call.Tool != questionTool {
		return nil, api.ErrInvalidRequest.Errorf("answers are for %s, and this request is for %s", questionTool, call.Tool)
	}
	input := call.Arguments()
	questions, _ := input["questions"].([]any)
	var asked []string
	for _, question := range questions {
		fields, _ := question.(map[string]any)
		asked = append(asked, claude.Arguments(fields).Text("question"))
	}
	for question := range answers {
		if !slices.Contains(asked, question) {
			return nil, api.ErrInvalidRequest.Errorf("%q was not asked; the keys of answers are %q", question, asked)
		}
	}
	input["answers"] = answers
	return json.Marshal(input)
}

func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
