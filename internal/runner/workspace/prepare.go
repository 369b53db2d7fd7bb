package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// The most that is copied into one worktree.
const (
	maxCopiedFiles = 200_000
	maxCopiedBytes = 5 << 30
)

// Prepare gives a new worktree what no commit has: the checkout's untracked instructions, the files that its
// .worktreeinclude names, its submodules, and last whatever setup makes, which may be nil. None of that is work
// until a task changes it. Nothing is copied from a zone that is withheld. unfilled names the submodules
// that the checkout has, but not at the commit that the worktree needs.
func (r *Repo) Prepare(ctx context.Context, w Worktree, zones []Zone, setup func() error) (unfilled []string, err error) {
	var instructions, included []string
	var listings errgroup.Group
	listings.Go(func() (err error) {
		instructions, err = r.untrackedInstructions(ctx)
		return err
	})
	listings.Go(func() (err error) {
		included, err = r.includedFiles(ctx)
		return err
	})
	record := r.recordOf(w)
	inside := git{}.in(record, w.Path)
	filled, unfilled, err := fillSubmodules(ctx, inside, r.Top)
	if err := cmp.Or(err, listings.Wait()); err != nil {
		return nil, err
	}
	wanted := slices.DeleteFunc(sortedSet(instructions, included), func(name string) bool { return zoneOf(zones, name).Withheld })
	copied, err := copyAll(ctx, r.Top, w.Path, wanted)
	if err != nil {
		return nil, err
	}

	made := slices.Concat(copied, filled)
	if setup != nil {
		if err := setup(); err != nil {
			return nil, err
		}
		found, err := inside.survey(ctx)
		if err != nil {
			return nil, err
		}
		rest, err := inside.unsurveyed(ctx)
		if err != nil {
			return nil, err
		}
		made = slices.Concat(made, found.edited, found.staged, found.onlyHead, found.untracked, found.ignored, found.nested,
			slices.Collect(maps.Keys(rest.submodules)), []string{modulesFolder})
	}
	return unfilled, notePrepared(w, record, sortedSet(made))
}

// untrackedInstructions lists the files that Claude Code looks for where it works, and that git does not track.
func (r *Repo) untrackedInstructions(ctx context.Context) (files []string, _ error) {
	untracked, err := r.git().records(ctx, "ls-files", "-z", "--others", "--directory")
	var wanted []string
	for _, entry := range untracked {
		switch name := strings.TrimSuffix(entry, "/"); {
		case path.Base(name) == ".claude":
			wanted = append(wanted, name+"/CLAUDE.md", name+"/rules", name+"/skills")
		case slices.Contains([]string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"}, path.Base(name)),
			strings.Contains("/"+name+"/", "/.claude/rules/"), strings.Contains("/"+name+"/", "/.claude/skills/"):
			wanted = append(wanted, name)
		}
	}
	for _, name := range wanted {
		for file, err := range filesAt(r.Top, name) {
			if err == nil && !strings.Contains(file+"/", "/.git/") { // a skill may be a clone
				files = append(files, file)
			}
		}
	}
	return files, err
}

// copyAll copies readable files and symlinks to where a worktree has nothing yet, and returns those.
func copyAll(ctx context.Context, checkout, worktree string, names []string) (copied []string, _ error) {
	infos := map[string]fs.FileInfo{}
	var size int64
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(checkout, name))
		if err == nil && (info.Mode().Type() == fs.ModeSymlink || info.Mode().IsRegular() && canOpen(filepath.Join(checkout, name))) {
			infos[name], size = info, size+info.Size()
		}
	}
	if len(infos) > maxCopiedFiles || size > maxCopiedBytes {
		return nil, fmt.Errorf("there are %d files of %d MB to copy, and the limit is %d files and %d MB; name fewer in %s",
			len(infos), size>>20, maxCopiedFiles, maxCopiedBytes>>20, includeFile)
	}
	for _, name := range names {
		from, to, info := filepath.Join(checkout, name), filepath.Join(worktree, name), infos[name]
		if info == nil || exists(to) || fileAbove(worktree, name) != "" {
			continue
		}
		if err := errors.Join(context.Cause(ctx), os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
			return nil, err
		}
		var err error
		if info.Mode().IsRegular() {
			err = errors.Join(copyFile(from, to), os.Chmod(to, info.Mode().Perm()))
		} else {
			err = copyLink(checkout, name, to)
		}
		if err != nil {
			return nil, fmt.Errorf("copying %q: %w", name, err)
		}
		copied = append(copied, name)
	}
	return copied, nil
}

// copyLink keeps a link within the checkout as it is, and makes one that leaves it lead to the same place.
func copyLink(checkout, name, to string) error {
	target, err := os.Readlink(filepath.Join(checkout, name))
	if err != nil {
		return err
	}
	if fromTop := filepath.Join(filepath.Dir(name), target); !filepath.IsAbs(target) && !filepath.IsLocal(fromTop) {
		target = filepath.Join(checkout, fromTop)
	}
	return os.Symlink(target, to)
}

// fillSubmodules clones those that the checkout has from there, and theirs in turn. It uses no network.
func fillSubmodules(ctx context.Context, g git, checkout string) (filled, unfilled []string, _ error) {
	if !exists(filepath.Join(g.dir, ".gitmodules")) {
		return nil, nil, nil
	}
	found, err := g.unsurveyed(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(found.submodules)) {
		source, target := filepath.Join(checkout, name), filepath.Join(g.dir, name)
		if !hasRepository(checkout, name) || !isDir(g.dir, name) { // as in a sparse checkout
			continue
		}
		clone := git{dir: target}.withEnv("GIT_ALLOW_PROTOCOL=file")
		if err := cloneSubmodule(ctx, clone, source, found.submodules[name]); err != nil {
			unfilled = append(unfilled, name)
			if err := errors.Join(context.Cause(ctx), emptyFolder(target)); err != nil {
				return nil, nil, err
			}
			continue
		}
		_, inside, err := fillSubmodules(ctx, clone, source)
		if err != nil {
			return nil, nil, err
		}
		filled = append(filled, name)
		for _, inner := range inside {
			unfilled = append(unfilled, name+"/"+inner)
		}
	}
	return filled, unfilled, nil
}

func cloneSubmodule(ctx context.Context, clone git, source, commit string) error {
	if err := clone.do(ctx, "clone", "--quiet", "--no-checkout", "--template=", "--origin=origin", "--", source, "."); err != nil {
		return err
	}
	if err := clone.do(ctx, "checkout", "--quiet", "--detach", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	// Or a fetch or a push would go to the checkout.
	url, err := git{dir: source}.run(ctx, "config", "--default=", "remote.origin.url")
	if err != nil || url == "" {
		return err
	}
	return clone.do(ctx, "config", "--", "remote.origin.url", url)
}
