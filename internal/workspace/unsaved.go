package workspace

import (
	"context"
	"slices"
	"strings"
)

// Unsaved names the work that removing a worktree would lose: commits, as
// "commit 1a2b3c4 Subject", then files, and folders with a closing slash.
func (r *Repo) Unsaved(ctx context.Context, w Worktree) (names []string, err error) {
	err = r.atBench(ctx, w, func(b bench) error {
		names, err = r.unsaved(ctx, b, w)
		return err
	})
	return names, err
}

func (r *Repo) unsaved(ctx context.Context, b bench, w Worktree) ([]string, error) {
	wk, err := r.gather(ctx, b.git, w, b.tmp)
	if err != nil {
		return nil, err
	}
	m, err := r.merge(ctx, b, wk)
	if err != nil {
		return nil, err
	}
	saved, err := r.savedCommits(ctx, w, wk)
	if err != nil {
		return nil, err
	}
	var files []string
	if len(m.deltas) == 0 && len(m.conflicts) == 0 {
		// The checkout has it all, be it by a squash, a cherry-pick or a copy.
		saved = append(saved, wk.head)
	} else if files, err = wk.looseFiles(ctx, b.git); err != nil {
		return nil, err
	}
	commits, err := b.listCommits(ctx, []string{wk.head, wk.branch}, saved)
	return slices.Concat(commits, sortedSet(files, wk.stranded)), err
}

// savedCommits lists the tips of the history that is home. Branches that are
// checked out elsewhere don't count: they may be other tasks', about to go too.
func (r *Repo) savedCommits(ctx context.Context, w Worktree, wk *work) ([]string, error) {
	idle, err := r.idleBranches(ctx)
	if err != nil {
		return nil, err
	}
	idle = slices.DeleteFunc(idle, func(ref string) bool { return ref == w.branchRef() })
	head, err := r.git().resolve(ctx, "HEAD")
	return append(idle, head, wk.home), err
}

// looseFiles lists the new work that the worktree's commits don't account for.
func (wk *work) looseFiles(ctx context.Context, g git) ([]string, error) {
	sinceHead, err := g.diffTrees(ctx, wk.head, wk.commit)
	committed, uncommitted := setOf(pathsOf(wk.committed)), setOf(pathsOf(sinceHead))
	accountedFor := func(name string) bool { return committed[name] && !uncommitted[name] }
	return slices.DeleteFunc(slices.Clone(wk.fresh), accountedFor), err
}

// listCommits names the history of some commits, less that of others. Empty ones are passed over.
func (g git) listCommits(ctx context.Context, of, less []string) ([]string, error) {
	var revisions strings.Builder
	for prefix, names := range map[string][]string{"": of, "^": less} {
		for _, name := range names {
			if name != "" {
				revisions.WriteString(prefix + name + "\n")
			}
		}
	}
	g.stdin = revisions.String()
	out, err := g.run(ctx, "rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=commit %h %s", "--stdin")
	return lines(out), err
}
