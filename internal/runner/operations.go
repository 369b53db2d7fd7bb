package runner

import (
	"context"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// CarryOut does an operation on this machine.
func (rn *Runner) CarryOut(ctx context.Context, op task.Operation) (result task.Result, err error) {
	switch {
	case op.Commands != nil:
		if err := rn.checkRoute(*op.Commands); err != nil {
			return result, err
		}
		catalog, err := rn.pool.Catalog(ctx)
		return task.Result{Commands: custom(catalog.Commands)}, err
	case op.Preview != "":
		result.Preview, err = rn.preview(ctx, op.TaskID, op.Preview)
	case op.Worktree != nil:
		result.Worktree, err = rn.changeWorktree(ctx, op.Caller, *op.Worktree)
	case op.WholeDiff:
		result.Patch, err = rn.wholeDiff(ctx, op.TaskID)
	default:
		err = api.ErrInvalidRequest.Errorf("this h2c does not know the operation, and has to be upgraded")
	}
	return result, err
}
