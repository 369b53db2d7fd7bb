package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/kballard/go-shellquote"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
)

// A WorktreeAction commits, applies or discards the work in a task's worktree. It needs no inbox.
type WorktreeAction struct {
	api.TaskWorktreeArgs
	Project project.Project
	Store   *store.Store

	// For a commit; see workspace.CommitOptions.
	Env             []string
	Hooks, Attended bool
}

func (rn *Runner) changeWorktree(ctx context.Context, caller task.Caller, args api.TaskWorktreeArgs) (*api.TaskWorktreeResult, error) {
	if !caller.Approver {
		return nil, api.ErrForbidden.Errorf("%s needs the scope approve, which no task has whatever its key", args.Action)
	}
	action := WorktreeAction{TaskWorktreeArgs: args, Project: rn.Project, Store: rn.Store, Env: rn.Env, Hooks: rn.trusts(caller.Approver)}
	result, err := action.Run(ctx)
	if err != nil {
		return nil, err
	}
	return &result, nil
}

// Run keeps tasks and people out of the worktree meanwhile, and records its new state.
// After an error the work is where it was, unless it was to be discarded.
func (a WorktreeAction) Run(ctx context.Context) (api.TaskWorktreeResult, error) {
	first, err := firstInWorktree(a.Store, a.TaskID)
	if err != nil {
		return api.TaskWorktreeResult{}, err
	}
	result, err := a.runIn(ctx, first)
	_, conflicts := errors.AsType[*workspace.ConflictError](err)
	switch {
	case conflicts:
		return result, api.ErrApplyConflict.Errorf("%w", err)
	case errors.Is(err, workspace.ErrHooks):
		return result, api.ErrForbidden.Errorf("%w, which is as good as the mode bypass, and the owner's permission_modes leave that out; "+
			"apply the work, or have the owner run `h2c commit %s`", err, a.TaskID)
	case err != nil:
		return result, api.ErrConflict.Errorf("%s", strings.ToValidUTF8(err.Error(), "\uFFFD"))
	}
	if a.Action == api.TaskWorktreeArgsActionApply && len(result.Files) == 0 && len(result.Left) > 0 {
		result.Worktree.State = first.Task.Worktree.State // all that was missing has stayed behind
	}
	result.TaskID, result.Worktree.Path, result.Worktree.Branch = a.TaskID, first.Job.Worktree.Path, first.Job.Worktree.Branch
	result.Files, result.Left = asText(result.Files), asText(result.Left)
	return result, a.Store.SetWorktreeState(first.Job.WorktreeID, result.Worktree.State)
}

func (a WorktreeAction) runIn(ctx context.Context, first store.Record) (none api.TaskWorktreeResult, _ error) {
	if first.Seq == 0 {
		if record, _ := a.Store.Record(a.TaskID); record.Task.RetriedBy != "" {
			return none, fmt.Errorf("%s has no worktree; %s its retry, %s", a.TaskID, a.Action, record.Task.RetriedBy)
		}
		return none, fmt.Errorf("%s has no worktree, so there is nothing to %s", a.TaskID, a.Action)
	}
	lock, err := lockOut(ctx, a.Project, first.Job)
	if err != nil {
		return none, err
	}
	defer lock.Close()
	if err := a.Store.CheckIdle(first); err != nil { // after the lock, so that a task which this misses finds it
		return none, err
	}
	if a.Action == api.TaskWorktreeArgsActionDiscard {
		return a.discard(ctx, first.Job)
	}
	if first.Discarded() {
		return none, fmt.Errorf("the worktree of %s has been discarded, so there is nothing to %s", a.TaskID, a.Action)
	}

	repo, err := workspace.Open(ctx, a.Project.Dir)
	if err != nil {
		return none, err
	}
	w := workspace.Worktree(first.Job.Worktree)
	if err := repo.Reconnect(w); err != nil {
		return none, err
	}
	if a.Action == api.TaskWorktreeArgsActionCommit {
		return a.commit(ctx, repo, w)
	}
	return a.apply(ctx, repo, w)
}

func (a WorktreeAction) commit(ctx context.Context, repo *workspace.Repo, w workspace.Worktree) (api.TaskWorktreeResult, error) {
	record, err := a.Store.Record(a.TaskID)
	if err != nil {
		return api.TaskWorktreeResult{}, err
	}
	message := cmp.Or(strings.TrimSpace(a.Message), record.Task.Title)
	done, err := repo.Commit(ctx, w, workspace.CommitOptions{Message: message, Env: a.Env, Hooks: a.Hooks, Attended: a.Attended})
	return api.TaskWorktreeResult{Worktree: api.Worktree{State: api.WorktreeStateCommitted}, Commit: done.Commit, Files: done.Files, Left: done.Left}, err
}

// apply is all or nothing, whatever ends this process.
func (a WorktreeAction) apply(ctx context.Context, repo *workspace.Repo, w workspace.Worktree) (none api.TaskWorktreeResult, _ error) {
	self, err := os.Executable()
	if err != nil {
		return none, err
	}
	dismiss, err := workspace.StartGuard(exec.Command(self, "apply", "--guard", a.Project.Dir))
	if err != nil {
		return none, err
	}
	defer dismiss()

	applied, err := repo.Apply(ctx, w)
	if _, conflicts := errors.AsType[*workspace.ConflictError](err); conflicts {
		return none, fmt.Errorf("%w.\n%s", err, a.mergeAdvice(ctx, repo))
	}
	if err != nil && ctx.Err() != nil {
		return none, fmt.Errorf("nothing was applied: %w", err)
	}
	return api.TaskWorktreeResult{Worktree: api.Worktree{State: api.WorktreeStateApplied}, Files: applied.Files, Left: applied.Left}, err
}

// mergeAdvice says how a task can settle a conflict with the checkout.
func (a WorktreeAction) mergeAdvice(ctx context.Context, repo *workspace.Repo) string {
	head, _ := repo.Head(ctx)
	prompt := fmt.Sprintf("Commit the work here, run git merge %s, and resolve the conflicts.", cmp.Or(head, "on the checkout's branch"))
	return "Commit any edits of your own to those files, or move them away. Then have a follow-up merge the checkout's commits, and apply again:\n  " +
		shellquote.Join("h2c", "run", "--worktree-of", a.TaskID, prompt) + "\nThat is task_create with worktree_of and this prompt."
}

// discard is recorded first, so that no task goes on in what is left if it is cut short.
func (a WorktreeAction) discard(ctx context.Context, job task.Job) (result api.TaskWorktreeResult, _ error) {
	result.Worktree.State = api.WorktreeStateDiscarded
	if err := a.Store.SetWorktreeState(job.WorktreeID, result.Worktree.State); err != nil {
		return result, err
	}
	ctx, w := context.WithoutCancel(ctx), workspace.Worktree(job.Worktree)
	if err := removeWorktree(ctx, a.Project, w); err != nil {
		return result, err
	}
	if repo, err := workspace.Open(ctx, a.Project.Dir); err == nil {
		result.Commit, _ = repo.Tip(ctx, w) // it is only shown
	}
	return result, nil
}

// removeWorktree deletes a worktree with all its work, even if its repository is gone.
func removeWorktree(ctx context.Context, p project.Project, w workspace.Worktree) error {
	repo, err := workspace.Open(ctx, p.Dir)
	if errors.Is(err, workspace.ErrNoGit) {
		return w.RemoveFolder()
	}
	if err != nil {
		return err
	}
	return repo.RemoveWorktree(ctx, w)
}

// firstInWorktree returns the first task that started in a task's worktree, or a zero Record if it has none.
func firstInWorktree(s *store.Store, id string) (store.Record, error) {
	record, err := s.Record(id)
	if err != nil || record.Job.WorktreeID == "" {
		return store.Record{}, err
	}
	return s.FirstIn(record.Job.WorktreeID)
}

// asText returns names that JSON can hold.
func asText(names []string) []string {
	text := make([]string, len(names))
	for i, name := range names {
		text[i] = strings.ToValidUTF8(name, "\uFFFD")
	}
	return text
}
