package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// snapshotEmail marks the commits that h2c makes.
const snapshotEmail = "h2c@localhost"

// work is all that a worktree holds at one moment.
type work struct {
	side               // its files, uncommitted ones too, and its last commit, which may be on another branch
	branch   string    // the tip of its branch, if that still exists
	versions []version // as each apply found it, the latest first, and then the base
	stranded []string  // what no tree holds: ignored, unreadable, or a repository of its own
	unmerged []string  // files that still have the markers of a conflict
	prepared prepared  // which is in none of these

	record   string // see recordOf
	checkout string // the commit that the user's checkout is on
	upstream string // the tip of the ref at which the worktree started, or else the checkout's
}

// A version is an earlier state of the work. That it was applied once does not say that the checkout has it.
type version struct {
	commit  string
	tree    string
	changes map[string]delta // since then, by path
}

func (v version) paths() []string { return slices.Collect(maps.Keys(v.changes)) }

func (v version) changed(name string) bool {
	_, found := v.changes[name]
	return found
}

func (wk *work) base() version { return wk.versions[len(wk.versions)-1] }

// touched lists the files in which the work differs from any of its versions.
func (wk *work) touched() []string {
	var names []string
	for _, v := range wk.versions {
		names = append(names, v.paths()...)
	}
	return sortedSet(names)
}

// gather writes a worktree's work as a tree.
func (r *Repo) gather(ctx context.Context, s scratch, w Worktree) (*work, error) {
	wk, err := r.history(ctx, w)
	if err != nil {
		return nil, err
	}
	x := s.index("work")
	if isGone(w.Path) {
		wk.tree, err = wk.treeOfCommits(ctx, x)
	} else {
		wk.tree, err = wk.treeOfFolder(ctx, index{x.in(cmp.Or(wk.record, r.gitDir), w.Path), x.file})
	}
	if err != nil {
		return nil, err
	}
	if err := wk.leaveOutPrepared(ctx, x); err != nil {
		return nil, err
	}
	for _, v := range wk.versions {
		deltas, err := s.diffTrees(ctx, v.tree, wk.tree)
		if err != nil {
			return nil, err
		}
		for _, d := range deltas {
			v.changes[d.Path] = d
		}
	}
	return wk, nil
}

// leaveOutPrepared takes out of the work what Prepare made and no task has changed, even if one has committed it.
func (wk *work) leaveOutPrepared(ctx context.Context, x index) error {
	wk.stranded = slices.DeleteFunc(wk.stranded, wk.prepared.has)
	for _, name := range clonedSubmodules(wk.record) {
		if !wk.prepared.has(modulesFolder + "/" + name) {
			wk.stranded = append(wk.stranded, name)
		}
	}
	if len(wk.prepared.files) == 0 {
		return nil
	}
	fork, err := wk.fork(ctx, x.git)
	if err != nil {
		return err
	}
	// What has been applied stays work, or the next apply would delete it.
	applied, err := x.diffTrees(ctx, wk.base().commit, wk.versions[0].commit)
	if err != nil {
		return err
	}
	isWork := setOf(pathsOf(applied))
	wk.tree, err = x.overlay(ctx, wk.tree, fork, func(name string) bool { return !isWork[name] && wk.prepared.hasFile(name) })
	return err
}

// fork returns the commit on which the work stands: its base, or a later one that it has merged from there.
func (wk *work) fork(ctx context.Context, g git) (string, error) {
	base := wk.base().commit
	if wk.head == base && wk.merging == "" || wk.upstream == "" {
		return base, nil
	}
	// If upstream has been reset since, this is still no older than where the work began.
	fork, err := g.run(ctx, append([]string{"merge-base", wk.upstream}, wk.parents()...)...)
	if err == nil {
		err = g.do(ctx, "merge-base", "--is-ancestor", base, fork)
	}
	if saidNo(err) {
		return base, nil
	}
	return fork, err
}

// checkFinished refuses work that git is in the middle of.
func (wk *work) checkFinished() error {
	if wk.record != "" && (exists(filepath.Join(wk.record, "rebase-merge")) || exists(filepath.Join(wk.record, "rebase-apply"))) {
		return errors.New("the worktree is in the middle of a rebase; have a follow-up finish it, or abort it")
	}
	if len(wk.unmerged) > 0 {
		return fmt.Errorf("the worktree still has a merge's conflicts in %s; have a follow-up resolve them", quoteSome(wk.unmerged))
	}
	return nil
}

// isGone also holds for a folder that was emptied, .git and all: that is no task's work.
func isGone(folder string) bool {
	entries, err := os.ReadDir(folder)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}

// history finds a worktree's commits.
func (r *Repo) history(ctx context.Context, w Worktree) (*work, error) {
	g, record := r.git(), r.recordOf(w)
	headRef := w.branchRef()
	if record != "" {
		headRef = "worktrees/" + filepath.Base(record) + "/HEAD"
	}
	ids, err := g.resolveAll(ctx, w.appliedRef(), w.branchRef(), headRef, "HEAD", readRecordFile(record, baseFile)+"^{commit}", w.Base+"^{tree}")
	if err != nil {
		return nil, err
	}
	applied, branch, head, checkout, upstream, baseTree := ids[0], ids[1], ids[2], ids[3], ids[4], cmp.Or(ids[5], w.Base)
	var snapshots []string
	if applied != "" {
		snapshots, err = g.revisions(ctx, []string{applied}, []string{w.Base}, "--topo-order", "--fixed-strings", "--committer=<"+snapshotEmail+">",
			"--no-commit-header", "--format=%H %T")
		if err != nil {
			return nil, err
		}
	}
	wk := &work{
		side: side{head: cmp.Or(head, branch, w.Base)}, branch: branch, prepared: loadPrepared(w, record),
		record: record, checkout: checkout, upstream: cmp.Or(upstream, checkout),
	}
	if !isGone(w.Path) {
		wk.merging = strings.TrimSpace(readRecordFile(record, "MERGE_HEAD"))
	}
	for _, snapshot := range append(snapshots, w.Base+" "+baseTree) {
		commit, tree, _ := strings.Cut(snapshot, " ")
		wk.versions = append(wk.versions, version{commit, tree, map[string]delta{}})
	}
	return wk, nil
}

// treeOfCommits is for a worktree whose folder is gone. It builds on what was
// last applied, which is all that is left of its uncommitted files.
func (wk *work) treeOfCommits(ctx context.Context, x index) (string, error) {
	latest := wk.versions[0].commit
	fork, err := x.run(ctx, "merge-base", latest, wk.head)
	if err != nil && !saidNo(err) {
		return "", err
	}
	committed, err := x.diffTrees(ctx, cmp.Or(fork, wk.base().commit), wk.head)
	if err != nil {
		return "", err
	}
	return x.changeTree(ctx, latest, committed)
}

func (wk *work) treeOfFolder(ctx context.Context, x index) (string, error) {
	if wk.record == "" || copyFile(filepath.Join(wk.record, "index"), x.file) != nil {
		if err := x.do(ctx, "read-tree", wk.head); err != nil {
			return "", err
		}
	}
	found, err := x.firstSurvey(ctx)
	if err != nil {
		return "", err
	}
	// A file that was applied, and has since become ignored, was not deleted.
	missing, err := x.records(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D", wk.versions[0].commit, "--")
	if err != nil {
		return "", err
	}
	missing = present(x.dir, missing)
	wk.stranded = slices.Concat(slices.DeleteFunc(found.ignored, setOf(missing).covers), found.nested, filledSubmodules(x.dir, found))

	wk.unmerged = slices.DeleteFunc(found.unmerged, func(name string) bool { return !hasConflict(filepath.Join(x.dir, name)) })

	var readable []diskFile
	for _, file := range inspectAll(x.dir, found.edited, slices.DeleteFunc(found.untracked, wk.prepared.hasFile), missing) {
		if file.unreadable {
			wk.stranded = append(wk.stranded, file.path)
		} else {
			readable = append(readable, file)
		}
	}
	if err := x.stage(ctx, readable); err != nil {
		return "", err
	}
	return x.writeTree(ctx)
}

func hasConflict(file string) bool {
	text, _ := os.ReadFile(file)
	return strings.Contains("\n"+string(text), "\n<<<<<<< ") && strings.Contains(string(text), "\n>>>>>>> ")
}

// filledSubmodules lists the submodules that have files.
func filledSubmodules(top string, found survey) (filled []string) {
	for name := range found.submodules {
		if files, _ := os.ReadDir(filepath.Join(top, name)); len(files) > 0 {
			filled = append(filled, name+"/")
		}
	}
	return filled
}

// clonedSubmodules lists those that have a repository in a worktree's record.
// Any commits made in them are there, even if their folders have been emptied.
func clonedSubmodules(record string) (cloned []string) {
	if record == "" {
		return nil
	}
	modules := filepath.Join(record, "modules")
	_ = fs.WalkDir(os.DirFS(modules), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !exists(filepath.Join(modules, name, "HEAD")) {
			return err
		}
		cloned = append(cloned, name+"/")
		return fs.SkipDir
	})
	return cloned
}

// commit makes a commit of h2c's own, with one more parent than the side has.
func (g git) commit(ctx context.Context, s side, parent string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Snapshot by h2c", s.tree}
	for _, parent := range sortedSet(s.parents(), []string{parent}) {
		args = append(args, "-p", parent)
	}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		g = g.withEnv("GIT_"+role+"_NAME=h2c", "GIT_"+role+"_EMAIL="+snapshotEmail)
	}
	return g.run(ctx, args...)
}
