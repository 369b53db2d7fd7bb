package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// maxInner is how many repositories inside one are watched. Each takes several runs of git.
const maxInner = 500

// An inner repository is a submodule, or one that is merely nested. It has a baseline of its own.
type inner struct {
	Path    []byte
	Pinned  string // the revision that the outer index has for a submodule
	Filled  bool   // it was a repository, and not an empty folder
	Head    string
	Filters string // as openInner returns them
}

// watchInner records the repositories inside the checkout. One that can't be
// recorded is left without a baseline, which Changes reports.
func (b *Baseline) watchInner(ctx context.Context, found survey) {
	b.addSubmodules(found.submodules)
	for _, dir := range found.nested {
		b.Inner = append(b.Inner, inner{Path: []byte(strings.TrimSuffix(dir, "/"))})
	}
	b.eachInner(func(i int, in *inner) {
		in.Filled = hasRepository(b.repo.Top, string(in.Path))
		if !in.Filled || i >= maxInner {
			return
		}
		repo, now, err := b.openInner(ctx, *in)
		if err != nil {
			return
		}
		*in = now
		if baseline := b.innerBaseline(i, repo); baseline.record(ctx) != nil {
			baseline.Discard()
		}
	})
}

func (b *Baseline) addSubmodules(revisions map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(revisions)) {
		b.Inner = append(b.Inner, inner{Path: []byte(name), Pinned: revisions[name]})
	}
}

func (b *Baseline) eachInner(visit func(i int, in *inner)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range b.Inner {
		group.Go(func() error {
			visit(i, &b.Inner[i])
			return nil
		})
	}
	_ = group.Wait()
}

func hasRepository(top, name string) bool {
	return isDir(top, name) && exists(filepath.Join(top, name, ".git"))
}

func (b *Baseline) innerBaseline(i int, repo *Repo) *Baseline {
	prefix := slices.Concat(b.Prefix, b.Inner[i].Path, []byte("/"))
	return &Baseline{
		repo: repo, dir: b.path("inner-" + strconv.Itoa(i)), hidden: b.hidden,
		manifest: manifest{Top: []byte(repo.Top), Prefix: prefix, Zones: b.Zones},
	}
}

// openInner returns an inner repository, and how it is now. A task can write
// its settings where it could not write the project's, and h2c must not run
// what it puts there. So this git cannot fetch, and its filters are noted.
func (b *Baseline) openInner(ctx context.Context, in inner) (*Repo, inner, error) {
	top := filepath.Join(b.repo.Top, string(in.Path))
	repo := &Repo{plain: git{dir: top}.withEnv("GIT_ALLOW_PROTOCOL=")}
	head, err := repo.locate(ctx)
	settings, unread := repo.plain.run(ctx, "config", "--show-scope", "--get-regexp", `^filter\.`)
	if !saidNo(unread) {
		err = cmp.Or(err, unread)
	}
	if err == nil && repo.Top != top {
		err = errors.New("it is not the top of a checkout")
	}
	in.Head, in.Filters = head, strings.Join(slices.DeleteFunc(lines(settings), isUsersSetting), "\n")
	return repo, in, err
}

func isUsersSetting(line string) bool {
	scope, _, _ := strings.Cut(line, "\t")
	return scope == "system" || scope == "global" || scope == "command"
}

// innerChanges returns what changed in the inner repositories, and the submodules that are at another revision.
func (b *Baseline) innerChanges(ctx context.Context) (all Changes, revisions []delta, err error) {
	var outer unsurveyed
	if slices.ContainsFunc(b.Inner, func(in inner) bool { return in.Pinned != "" }) {
		if outer, err = b.repo.git().withIndex(b.repo.indexFile()).unsurveyed(ctx); err != nil {
			return Changes{}, nil, err
		}
	}
	changes, heads := make([]Changes, len(b.Inner)), make([]string, len(b.Inner))
	b.eachInner(func(i int, _ *inner) { changes[i], heads[i] = b.changesInside(ctx, i) })

	for i, in := range b.Inner {
		d, moved := in.revision(heads[i], outer.submodules[string(in.Path)])
		if moved {
			revisions = append(revisions, d)
		}
		if removed := d.to.mode == noMode && heads[i] == ""; !removed { // else that says it all
			all.add(changes[i])
		}
	}
	return all, revisions, context.Cause(ctx)
}

// revision says how a submodule has moved: to another commit in its own folder, or else in the outer index.
func (in inner) revision(head, pinned string) (d delta, moved bool) {
	d = delta{File: File{Path: string(in.Path)}, from: entry{submoduleMode, in.Pinned}, to: entry{submoduleMode, pinned}}
	switch was := cmp.Or(in.Head, in.Pinned); {
	case in.Pinned == "":
		return delta{}, false
	case head != "" && head != was:
		d.from.id, d.to.id = was, head
	case pinned == "":
		d.to = entry{noMode, in.Pinned}
	case pinned == was: // the task only staged what it found
		return delta{}, false
	}
	return d, d.from != d.to
}

// changesInside returns what changed in one inner repository, and the commit that it is on.
func (b *Baseline) changesInside(ctx context.Context, i int) (changes Changes, head string) {
	was := b.Inner[i]
	dir := string(b.Prefix) + string(was.Path) + "/"
	if !hasRepository(b.repo.Top, string(was.Path)) {
		if !was.Filled {
			return Changes{}, ""
		}
		return Changes{Files: []File{{Path: dir, Kind: Deleted, Binary: true}}, Skipped: []string{dir}}, ""
	}
	unseen := Changes{Unseen: []string{dir}}
	if i >= maxInner {
		return unseen, ""
	}
	repo, now, err := b.openInner(ctx, was)
	if err != nil || now.Filters != was.Filters {
		return unseen, now.Head
	}
	baseline := b.innerBaseline(i, repo)
	if was.Filled {
		err = baseline.load()
	} else {
		err = baseline.recordCommit(ctx, was.Pinned)
	}
	if err == nil {
		changes, err = baseline.Changes(ctx)
	}
	if err != nil {
		return unseen, now.Head
	}
	return changes, now.Head
}

// recordCommit makes the baseline of a submodule that the task has filled.
func (b *Baseline) recordCommit(ctx context.Context, commit string) error {
	if err := b.git().create(); err != nil {
		return err
	}
	x := b.git().index("index")
	if err := x.do(ctx, "read-tree", commit); err != nil {
		return err
	}
	found, err := x.unsurveyed(ctx)
	b.addSubmodules(found.submodules)
	return err
}
