package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Start says how a worktree begins. The zero Start is HEAD, on a branch that is named after the worktree's folder.
type Start struct {
	Branch string // which must be new
	Base   string // a branch or a tag
}

// baseFile, in git's record of a worktree, holds the ref at which that started.
const baseFile = "h2c-base"

// ownBranches returns the names that h2c chooses from. A branch h2c rules out the first.
func (w Worktree) ownBranches() []string {
	return []string{"h2c/" + filepath.Base(w.Path), "h2c-" + filepath.Base(w.Path)}
}

// named reports whether the user chose the branch's name, which makes its commits theirs.
func (w Worktree) named() bool { return !slices.Contains(w.ownBranches(), w.Branch) }

func (w Worktree) branchRef() string { return "refs/heads/" + w.Branch }

// creation is the entry in a branch's reflog that shows it to be this worktree's.
func (w Worktree) creation() string { return "h2c: created for " + filepath.Base(w.Path) }

// Clash reports whether git can't have both branches: they are the same, or one would be the other's folder.
func Clash(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// CheckBranch returns why no branch of this name can be made now, if so.
func (r *Repo) CheckBranch(ctx context.Context, name string) error {
	if err := r.checkName(ctx, name); err != nil {
		return err
	}
	if name == "HEAD" || name == "@" || strings.HasPrefix(name, "refs/") {
		return fmt.Errorf("git would take the name %q for something other than a branch", name)
	}
	branches, err := r.git().run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	for _, branch := range lines(branches) {
		if Clash(name, branch) {
			return fmt.Errorf("%q cannot be a new branch, since the branch %q already exists", name, branch)
		}
	}
	return err
}

// CheckBase returns why no worktree can start at a branch or tag now, if so. No name means HEAD.
func (r *Repo) CheckBase(ctx context.Context, name string) error {
	_, _, err := r.findBase(ctx, name)
	return err
}

func (r *Repo) checkName(ctx context.Context, name string) error {
	invalid := fmt.Errorf("%q is not a name that git allows for a branch or a tag", name)
	if strings.HasPrefix(name, "-") || strings.ContainsRune(name, 0) {
		return invalid
	}
	err := r.git().do(ctx, "check-ref-format", "refs/heads/"+name)
	if saidNo(err) {
		return invalid
	}
	return err
}

// findBase returns the commit at which a worktree would start, and the ref that leads there.
func (r *Repo) findBase(ctx context.Context, name string) (commit, ref string, err error) {
	if err := r.plain.require(ctx, oldestForWorktrees); err != nil {
		return "", "", fmt.Errorf("adding a worktree: %w", err)
	}
	if name == "" || name == "HEAD" {
		commit, err = r.git().resolve(ctx, "HEAD")
		if err == nil && commit == "" {
			err = fmt.Errorf("a worktree starts from a commit, and %s has none yet", r.Top)
		}
		return commit, r.headRef(), err
	}
	if err := r.checkName(ctx, name); err != nil {
		return "", "", err
	}
	for _, kind := range []string{"refs/heads/", "refs/tags/", "refs/remotes/"} {
		ref = kind + strings.TrimPrefix(name, kind)
		commit, err = r.git().resolve(ctx, ref+"^{commit}")
		if err != nil || commit != "" {
			return commit, ref, err
		}
	}
	return "", "", fmt.Errorf("the repository has no branch or tag %q", name)
}

// headRef returns the branch that the checkout is on, or HEAD. It saves a run of git.
func (r *Repo) headRef() string {
	head, _ := os.ReadFile(filepath.Join(r.gitDir, "HEAD"))
	if ref, onBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); onBranch {
		return ref
	}
	return "HEAD"
}

// Head returns what a worktree calls the checkout's commit: its branch, or else its id.
func (r *Repo) Head(ctx context.Context) (string, error) {
	branch, err := r.git().run(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	if saidNo(err) {
		return r.git().resolve(ctx, "HEAD")
	}
	return branch, err
}

// addBranch makes the first of the branches that git accepts.
func (r *Repo) addBranch(ctx context.Context, w Worktree, names []string) (name string, err error) {
	for _, name := range names {
		err = r.git().complete(ctx, "update-ref", "--create-reflog", "-m", w.creation(), "refs/heads/"+name, w.Base, "")
		if err == nil {
			return name, nil
		}
	}
	return "", err
}

// isSpare reports whether a named branch can go with its worktree: it was made for that, and has no commit of
// its own. Without a Base the worktree was never used.
func (r *Repo) isSpare(ctx context.Context, w Worktree) (bool, error) {
	tip, err := r.Tip(ctx, w)
	if err != nil || tip == "" || w.Base != "" && tip != w.Base {
		return false, err
	}
	made, err := r.branchMadeFor(ctx, w)
	return made == w.Branch, err
}

// branchMadeFor returns the branch that addBranch made for a worktree, or "".
func (r *Repo) branchMadeFor(ctx context.Context, w Worktree) (string, error) {
	entry, err := r.git().run(ctx, "log", "--walk-reflogs", "--branches", "--no-show-signature", "--max-count=1",
		"--fixed-strings", "--grep-reflog="+w.creation(), "--format=%gD", "--")
	name, _, _ := strings.Cut(strings.TrimPrefix(entry, "refs/heads/"), "@{")
	return name, err
}

// Tip returns the newest commit of a worktree's branch, or "" if that is gone.
func (r *Repo) Tip(ctx context.Context, w Worktree) (string, error) {
	return r.git().resolve(ctx, w.branchRef())
}

// idleBranches lists the branches that are checked out nowhere.
func (r *Repo) idleBranches(ctx context.Context) ([]string, error) {
	refs, err := r.git().run(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(else)%(refname)%(end)", "refs/heads")
	return lines(refs), err
}
