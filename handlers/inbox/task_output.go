package inbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/store"
)

// few is how many items of a list an abridged task keeps.
const few = 10

// TaskOutput reads a task, once it has ended or needs an answer if the caller will wait for that.
func (h *Handlers) TaskOutput(ctx context.Context, args api.TaskOutputArgs) (result api.TaskOutputResult, err error) {
	if args.Wait > 0 {
		patience, cancel := context.WithTimeout(ctx, time.Duration(args.Wait*float64(time.Second)))
		defer cancel()
		needsCaller := func(status api.Status) bool {
			return store.Ended(status) || status == api.StatusWaiting && h.concernsCaller(ctx, args.TaskID)
		}
		if _, err := h.Store.Await(patience, args.TaskID, needsCaller); err != nil {
			return result, err
		}
		if ctx.Err() != nil {
			return result, api.ErrStopping.Errorf("the wait was cut short, because the inbox is stopping or the key was revoked")
		}
	}

	var limit store.Limit
	if args.MaxChars > 0 {
		limit = store.Limit{Bytes: bytesFor(args.MaxChars), Decisions: few + 1}
	}
	task, err := h.Store.Task(args.TaskID, limit)
	if err != nil {
		return result, err
	}
	h.Queue.Explain(&task)

	var next []string
	if access.From(ctx).OverMCP && !store.Ended(task.Status) {
		next = append(next, nextStep(ctx, task))
		if args.MaxChars > 0 { // it will ask again and again
			task.Approved, task.Denied, task.Allow = nil, nil, nil
		}
	}
	if args.MaxChars > 0 {
		next = append(next, abridge(&task, args.MaxChars)...)
	}
	for _, request := range task.Pending {
		if request.Input != nil || !access.From(ctx).Has(access.Approve) { // whoever may answer has seen it only with its input
			h.shown.add(access.From(ctx).Name, request)
		}
	}
	result = api.TaskOutputResult{RetrievalStatus: api.TaskOutputResultRetrievalStatusPending, Task: task, Next: strings.Join(next, " ")}
	if store.Ended(task.Status) {
		result.RetrievalStatus = api.TaskOutputResultRetrievalStatusSuccess
		result.Next = strings.TrimSpace(result.Next + " " + advice(ctx, "%s", afterwards(task)))
	}
	return result, nil
}

// concernsCaller reports whether a waiting task has news. A model that cannot answer is told of a request once, and then waits through it.
func (h *Handlers) concernsCaller(ctx context.Context, id string) bool {
	caller := access.From(ctx)
	if !caller.OverMCP || caller.Has(access.Approve) {
		return true
	}
	task, err := h.Store.Task(id, store.Limit{Bytes: 1, Decisions: 1})
	return err != nil || slices.ContainsFunc(task.Pending, func(request api.PermissionRequest) bool { return !h.shown.has(caller.Name, request) })
}

func nextStep(ctx context.Context, task api.Task) string {
	switch {
	case task.Status != api.StatusWaiting:
		return "It has not ended. Call task_output again."
	case !access.From(ctx).Has(access.Approve):
		return "It waits for a person, since your key may not approve. Tell your user, and call task_output again, which waits through their answer."
	}
	return "Answer each pending request with task_permission, giving its request_id."
}

func afterwards(task api.Task) string {
	text := "It has ended."
	if task.Failure == api.FailureLost && task.Late == nil {
		text += " Its node may still be at work; if it comes back, task_output shows the outcome in late."
	}
	if task.DeniedCount > 0 {
		text += fmt.Sprintf(" %d of its tool calls were denied, so it may not have done all that was asked.", task.DeniedCount)
	}
	if task.Changes != nil && task.Changes.FilesChanged > 0 {
		text += " task_diff shows its changes."
		if task.Worktree != nil && task.Worktree.State == api.WorktreeStateOpen {
			text += " They are only in its worktree until task_worktree commits or applies them."
		}
	}
	if task.Status == api.StatusFailed && task.RetriedBy == "" && task.Failure != api.FailureCancelled {
		text += " task_retry continues it."
	}
	if task.SessionID != "" {
		text += " To follow up, call task_create with its sessionId."
	}
	return text
}

// abridge shortens a task to about so many characters, and says what it left out and where that is.
func abridge(task *api.Task, room int64) (omissions []string) {
	omit := func(format string, args ...any) { omissions = append(omissions, fmt.Sprintf(format, args...)) }

	for i := range task.Pending {
		request := &task.Pending[i]
		if size := int64(len(request.Input)); size <= room {
			room -= size
			continue
		}
		request.Input = nil
		omit("Before you answer %[1]s, read its input: task_text with part input and request_id %[1]s.", request.RequestID)
	}

	if size := int64(len(task.Output)); size > room {
		task.Output = nil
		omit("Its output is long: task_text with part output.")
	} else {
		room -= size
	}
	if check := task.Check; check != nil && (check.ExitCode == 0 || !store.Ended(task.Status)) {
		check.Output = nil
	}

	shorten := func(part string, text *string) {
		head, more := firstChars(*text, room)
		*text, room = head, room-int64(utf8.RuneCountInString(head))
		if more {
			omit("Its %[1]s goes on: task_text with part %[1]s and offset %[2]d.", part, len(head))
		}
	}
	shorten("result", task.Result)
	if task.Late != nil {
		shorten("late", &task.Late.Result)
	}
	if task.Partial != nil {
		shorten("partial", task.Partial)
	}

	if older := len(task.Approved) - few; older > 0 {
		task.Approved = task.Approved[older:]
		omit("Earlier approved calls are left out; max_chars 0 lists them.")
	}
	if older := len(task.Denied) - few; older > 0 {
		task.Denied = task.Denied[older:]
		omit("Earlier denied calls are left out; max_chars 0 lists them.")
	}
	if task.Changes != nil && len(task.Changes.Files) > few {
		task.Changes.Files = task.Changes.Files[:few]
		omit("Only %d of the changed files are listed.", few)
	}
	return omissions
}
