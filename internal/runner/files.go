package runner

import (
	"os"
	"path/filepath"

	"github.com/h2c/h2c/internal/attachment"
	"github.com/h2c/h2c/internal/claude/rules"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
)

// filesDir is where a task's attachments are put for Claude: outside every checkout, and outside the state, which it may not read.
func filesDir(p project.Project, id string) string {
	return filepath.Join(project.Resolve(p.Home.Worktrees()), p.ID()+".attachments", id)
}

// showFiles writes files where the task may read them, but not change them.
func (r *run) showFiles(files []attachment.File) (paths []string, _ error) {
	dir := filesDir(r.runner.Project, r.task.ID)
	if err := os.MkdirAll(dir, home.DirMode); err != nil {
		return nil, err
	}
	for _, file := range files {
		own, err := os.MkdirTemp(dir, "") // two may have one name
		if err != nil {
			return nil, err
		}
		paths = append(paths, filepath.Join(own, file.Name))
		if err := os.WriteFile(paths[len(paths)-1], file.Data, 0o400); err != nil {
			return nil, err
		}
	}
	return paths, r.makeReadable(dir)
}

// showEarlierFiles lets a follow-up read what its conversation was given.
func (r *run) showEarlierFiles() error {
	ids, err := r.runner.Store.WithFiles(r.job.SessionID)
	for _, id := range ids {
		dir := filesDir(r.runner.Project, id)
		if _, missing := os.Stat(dir); missing == nil && err == nil {
			err = r.makeReadable(dir)
		}
	}
	return err
}

func (r *run) makeReadable(dir string) error {
	r.reusable = false
	r.policy.Readable = append(r.policy.Readable, dir)
	// Where the rule is not taken, the policy still refuses the tools that edit.
	_, err := r.worker.AddRules(r.ctx, nil, []string{rules.ForFolder("Edit", dir)})
	r.policy.Config = r.worker.Config
	return err
}
