package inbox

import (
	"cmp"
	"context"
	"fmt"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/task"
)

// namesOverMCP is how many files a model is told of.
const namesOverMCP = 20

// TaskWorktree commits, applies or discards the work in a task's worktree.
func (h *Handlers) TaskWorktree(ctx context.Context, args api.TaskWorktreeArgs) (api.TaskWorktreeResult, error) {
	done, err := h.Queue.Do(ctx, task.Operation{TaskID: args.TaskID, Caller: callerOf(ctx), Worktree: &args})
	result := *cmp.Or(done.Worktree, new(api.TaskWorktreeResult))
	if err != nil || !access.From(ctx).OverMCP {
		return result, err
	}
	result.Next = afterAction(args.Action, result)
	if max(len(result.Files), len(result.Left)) > namesOverMCP {
		result.Next += fmt.Sprintf(" Of %d files, and %d that are left, the first %d are listed.", len(result.Files), len(result.Left), namesOverMCP)
		result.Files, result.Left = result.Files[:min(len(result.Files), namesOverMCP)], result.Left[:min(len(result.Left), namesOverMCP)]
	}
	return result, nil
}

func afterAction(action api.TaskWorktreeArgsAction, result api.TaskWorktreeResult) string {
	switch {
	case action == api.TaskWorktreeArgsActionCommit:
		return "The work is on its branch, and nothing is pushed. The action apply would also bring it into the checkout."
	case action == api.TaskWorktreeArgsActionApply && len(result.Left) > 0:
		return "What left names is only in the worktree, and the action discard would delete it. The checkout has the rest."
	case action == api.TaskWorktreeArgsActionApply:
		return "The checkout has the work, uncommitted. The action discard would remove the worktree."
	case result.Commit != "":
		return "The worktree is gone, and its branch stays with its commits. More work needs task_create."
	}
	return "The worktree and its branch are gone. More work needs task_create."
}
