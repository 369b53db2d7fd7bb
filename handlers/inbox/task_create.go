package inbox

import (
	"cmp"
	"context"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/attachment"
	"github.com/h2c/h2c/internal/claude/rules"
	"github.com/h2c/h2c/internal/outputschema"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/task"
)

// TaskCreate accepts a task.
func (h *Handlers) TaskCreate(ctx context.Context, args api.TaskCreateArgs) (result api.TaskCreateResult, err error) {
	caller := task.Caller{Name: access.From(ctx).Name, Approver: access.From(ctx).Has(access.Approve)}
	request, err := task.NewRequest(caller, args)
	if err != nil {
		return result, err
	}
	if job := request.Job; job.NeedsApprover()+job.Check+job.WorktreeOf != "" { // only then, since it looks for the caller's process
		refusal := access.Authorize(ctx, access.Approve)
		if refusal != nil && job.NeedsApprover() != "" { // here, so that an OAuth client learns which scope to ask for
			return result, api.ErrForbidden.Errorf("%s is only for a caller who may approve: %w", job.NeedsApprover(), refusal)
		}
		request.Job.Approver = refusal == nil
	}
	if err := checkInput(args); err != nil {
		return result, err
	}
	id, err := h.Queue.Submit(ctx, request)
	result = api.TaskCreateResult{TaskID: id, Project: h.Project, Next: advice(ctx, "Call task_output with this task_id.")}
	if err != nil || h.Hub == nil {
		return result, err
	}
	record, err := h.Store.Record(id)
	result.Project = record.Task.Project
	return result, err
}

// checkInput refuses now what Claude Code would drop later, without a word.
func checkInput(args api.TaskCreateArgs) error {
	if args.OutputSchema != nil {
		if _, err := outputschema.Parse(args.OutputSchema); err != nil {
			return err
		}
	}
	return cmp.Or(checkRules("allow", rules.Allow, args.Allow), checkRules("deny", rules.Deny, args.Deny), attachment.Check(args.Attachments))
}

func checkRules(field string, behavior rules.Behavior, texts []string) error {
	if err := rules.Check(behavior, texts); err != nil {
		return api.ErrInvalidRequest.Errorf("%s: %w", field, err)
	}
	return nil
}
