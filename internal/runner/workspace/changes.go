package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Changes is what happened to a checkout since its baseline.
type Changes struct {
	Files []File // by path
	Patch string // valid UTF-8, for git apply

	// Omitted says why there is no patch, when it would be too large.
	Omitted string
	// Skipped names those of Files that Patch can't hold: a new or deleted
	// inner repository, or a file whose old or new content is not to be had.
	Skipped []string
	// Withheld names those of Files whose contents were kept out of Patch.
	Withheld []string
	// Unseen names the inner repositories that could not be compared.
	Unseen []string
}

func (c *Changes) add(more Changes) {
	c.Files = append(c.Files, more.Files...)
	c.Skipped = append(c.Skipped, more.Skipped...)
	c.Withheld = append(c.Withheld, more.Withheld...)
	c.Unseen = append(c.Unseen, more.Unseen...)
	c.Patch, c.Omitted = c.Patch+more.Patch, cmp.Or(c.Omitted, more.Omitted)
	if int64(len(c.Patch)) > maxPatch {
		c.Omitted = errPatchTooLarge.Error()
	}
	if c.Omitted != "" {
		c.Patch = ""
	}
}

// A File is one changed file.
type File struct {
	Path                 string // from the top of the repository, with slashes
	Kind                 Kind
	Additions, Deletions int64
	Binary               bool // it has no line counts
}

// A Kind is a way for a file to change. A renamed file is deleted and added.
type Kind string

const (
	Added    Kind = "added"
	Modified Kind = "modified"
	Deleted  Kind = "deleted"
)

// suspects are the files that may have changed.
type suspects struct {
	comparable []diskFile
	indexed    map[string]entry // what the baseline's index has for them
	copied     []asideFile      // those of comparable whose old content is a plain copy
	revisions  []delta          // of submodules
	opaque     []File           // changed, but git can't be given both sides
	size       int64            // of comparable
	tooLarge   string           // why there can be no patch
}

// Changes compares the checkout with the baseline. It can be called again.
func (b *Baseline) Changes(ctx context.Context) (Changes, error) {
	found, err := b.git().index("index").survey(ctx)
	if err != nil {
		return Changes{}, err
	}
	s := b.suspects(b.inScope(found))
	inside, revisions, err := b.innerChanges(ctx)
	if err != nil {
		return Changes{}, err
	}
	s.revisions = revisions
	changes, err := b.compare(ctx, s)
	if err != nil && b.giveUpOnLost(ctx, &s) {
		changes, err = b.compare(ctx, s)
	}
	if err != nil {
		return Changes{}, err
	}
	for _, file := range s.opaque {
		file.Path = string(b.Prefix) + file.Path
		changes.add(Changes{Files: []File{file}, Skipped: []string{file.Path}})
	}
	changes.add(Changes{Omitted: s.tooLarge})
	changes.add(inside)
	changes.Patch = largeLast(changes.Patch)
	slices.Sort(changes.Skipped)
	slices.SortFunc(changes.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

func (b *Baseline) suspects(found survey) suspects {
	s := suspects{indexed: found.indexed}
	old := pathSet{}
	for _, name := range b.Unwatched {
		old[string(name)] = true
	}
	for _, in := range b.Inner {
		old[string(in.Path)+"/"] = in.Filled || hasRepository(b.repo.Top, string(in.Path))
	}
	for _, aside := range b.Aside {
		old[string(aside.Path)] = true
		s.addAside(inspect(b.repo.Top, string(aside.Path)), aside)
	}
	for _, file := range inspectAll(b.repo.Top, found.edited) {
		s.add(file, Modified)
	}
	// A file that was committed meanwhile counts, whatever .gitignore says.
	appeared := slices.DeleteFunc(slices.Concat(found.untracked, found.onlyHead), old.covers)
	for _, file := range inspectAll(b.repo.Top, appeared) {
		if file.exists {
			s.add(file, Added)
		}
	}
	for _, dir := range slices.DeleteFunc(found.nested, old.covers) {
		s.opaque = append(s.opaque, File{Path: dir, Kind: Added, Binary: true})
	}
	return s
}

// add reports whether the file is comparable. If not, it is listed as of that kind.
func (s *suspects) add(file diskFile, kind Kind) bool {
	switch {
	case file.unreadable:
	case file.Size > maxPatch:
		s.tooLarge = fmt.Sprintf("%q is larger than the limit of %d MB for a patch", file.path, maxPatch>>20)
	case s.size+file.Size > maxKept:
		s.tooLarge = fmt.Sprintf("the changed files are together larger than the limit of %d MB", maxKept>>20)
	default:
		s.size += file.Size
		s.comparable = append(s.comparable, file)
		return true
	}
	s.opaque = append(s.opaque, File{Path: file.path, Kind: kind, Binary: true})
	return false
}

// list notes a change to a file whose old content is not to be had.
func (s *suspects) list(file diskFile) {
	kind := Deleted
	if file.exists {
		kind = Modified
	}
	s.opaque = append(s.opaque, File{Path: file.path, Kind: kind, Binary: true})
}

func (s *suspects) addAside(file diskFile, aside asideFile) {
	switch {
	case file.stamp == aside.Stamp:
	case aside.Copy == "":
		s.list(file)
	case s.add(file, Modified):
		s.copied = append(s.copied, aside)
	}
}

// giveUpOnLost only lists the files whose old content the repository no longer
// has, as when a task has rewritten its history. It reports whether there are any.
func (b *Baseline) giveUpOnLost(ctx context.Context, s *suspects) bool {
	var ids []string
	for _, e := range s.indexed {
		ids = append(ids, e.id)
	}
	out, _ := b.git().withLines(ids).run(ctx, "cat-file", "--batch-check")
	answers, listed := setOf(lines(out)), len(s.opaque)
	s.comparable = slices.DeleteFunc(s.comparable, func(file diskFile) bool {
		lost := answers[s.indexed[file.path].id+" missing"]
		if lost {
			s.list(file)
		}
		return lost
	})
	return len(s.opaque) > listed
}

// compare works on new indexes that have only the suspects, so that it takes no longer in a large repository.
func (b *Baseline) compare(ctx context.Context, s suspects) (Changes, error) {
	if len(s.comparable) == 0 && len(s.revisions) == 0 {
		return Changes{}, nil
	}
	tmp := scratch{b.git().git, b.path("compare")}
	if err := tmp.create(); err != nil {
		return Changes{}, err
	}
	defer tmp.remove()

	var entries []string
	for _, file := range s.comparable {
		if old, indexed := s.indexed[file.path]; indexed {
			entries = append(entries, old.at(file.path))
		}
	}
	// The old entries also say how the line ends and modes of the new files are to be taken.
	before := tmp.index("before")
	if err := before.update(ctx, entries, "--index-info"); err != nil {
		return Changes{}, err
	}
	after, err := tmp.copyIndex(before.file, "after")
	if err != nil {
		return Changes{}, err
	}
	var staging errgroup.Group
	staging.Go(func() error {
		if err := after.update(ctx, recordsOf(s.revisions), "--index-info"); err != nil {
			return err
		}
		return after.stage(ctx, s.comparable)
	})
	tree, err := b.oldTree(ctx, before, s)
	if err := cmp.Or(err, staging.Wait()); err != nil {
		return Changes{}, err
	}
	return b.describe(ctx, comparison{after, tree, string(b.Prefix)})
}

// describe turns a comparison into changes, less what is withheld.
func (b *Baseline) describe(ctx context.Context, c comparison) (changes Changes, _ error) {
	deltas, err := c.patches(ctx)
	if errors.Is(err, errPatchTooLarge) {
		changes.Omitted = err.Error()
	} else if err != nil {
		return Changes{}, err
	}
	var patches []string
	for _, d := range deltas {
		withheld := b.withholds(d.Path)
		d.Path = c.prefix + d.Path
		changes.Files = append(changes.Files, d.File)
		if withheld {
			changes.Withheld = append(changes.Withheld, d.Path)
		} else if changes.Omitted == "" {
			patches = append(patches, d.patch)
		}
	}
	changes.Patch = strings.Join(patches, "")
	return changes, nil
}

// oldTree writes the suspects as they were: what the index has, the revisions, and the files that were set aside.
func (b *Baseline) oldTree(ctx context.Context, x index, s suspects) (string, error) {
	var entries []string
	for _, d := range s.revisions {
		entries = append(entries, d.from.at(d.Path))
	}
	for _, aside := range s.copied {
		record, err := b.hashCopy(ctx, aside)
		if err != nil {
			return "", err
		}
		entries = append(entries, record)
	}
	if err := x.update(ctx, entries, "--index-info"); err != nil {
		return "", err
	}
	return x.writeTree(ctx)
}

// hashCopy returns the index entry that git would have made of the original.
func (b *Baseline) hashCopy(ctx context.Context, aside asideFile) (string, error) {
	mode := plainMode
	if aside.Stamp.Mode&0o100 != 0 {
		trusted, err := b.git().run(ctx, "config", "--type=bool", "--default=true", "core.fileMode")
		if err != nil {
			return "", err
		}
		if trusted == "true" {
			mode = executableMode
		}
	}
	id, err := b.git().run(ctx, "hash-object", "-w", "--path="+string(aside.Path), b.path(aside.Copy))
	return entry{mode, id}.at(string(aside.Path)), err
}
