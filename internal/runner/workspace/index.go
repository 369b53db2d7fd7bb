package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// stageAttempts allows for git giving up on a file that is written while it reads.
const stageAttempts = 3

// An index is a private git index for a working tree.
type index struct {
	git
	file string
}

func (g git) withIndex(file string) index {
	selfContained := g.withConfig("core.splitIndex=false", "index.sparse=false")
	return index{git: selfContained.withEnv("GIT_INDEX_FILE=" + file), file: file}
}

// A survey says how a working tree differs from an index, but for what is inside submodules.
type survey struct {
	edited    []string // in the index, and different or missing on disk
	staged    []string // different in the index from what is committed
	untracked []string
	onlyHead  []string // committed, but not in the index
	ignored   []string // files, and whole folders
	nested    []string // folders that are repositories of their own
	unmerged  []string // those of edited that a merge has left in conflict

	indexed    map[string]entry  // what the index has for those of edited that are merged
	submodules map[string]string // their revisions, from firstSurvey only
}

func (g git) survey(ctx context.Context) (survey, error) {
	records, err := g.records(ctx, "status", "--porcelain=v2", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return survey{}, err
	}
	s := survey{indexed: map[string]entry{}}
	for _, record := range records {
		switch kind, rest := record[0], record[2:]; {
		case kind == '!':
			s.ignored = append(s.ignored, rest)
		case kind == '?' && strings.HasSuffix(rest, "/"):
			s.nested = append(s.nested, rest)
		case kind == '?':
			s.untracked = append(s.untracked, rest)
		case kind == 'u': // the state, 8 more fields, and the path
			name := strings.SplitN(rest, " ", 10)[9]
			s.edited, s.unmerged = append(s.edited, name), append(s.unmerged, name)
		case kind == '1':
			s.addTracked(strings.SplitN(rest, " ", 8))
		}
	}
	return s, nil
}

// addTracked takes the state, a submodule's, the modes in HEAD, the index and on disk, the ids in HEAD and the index, and the path.
func (s *survey) addTracked(fields []string) {
	switch state, name := fields[0], fields[7]; {
	case state == "D.":
		s.onlyHead = append(s.onlyHead, name)
	case state[1] != '.':
		s.edited, s.indexed[name] = append(s.edited, name), entry{fields[3], fields[6]}
	default:
		s.staged = append(s.staged, name)
	}
}

// firstSurvey is survey for a fresh copy of someone's index. They may have told
// git not to look at some files; those count as edited, and are seen from now on.
func (x index) firstSurvey(ctx context.Context) (survey, error) {
	var listing errgroup.Group
	var rest unsurveyed
	listing.Go(func() (err error) {
		rest, err = x.unsurveyed(ctx)
		return err
	})
	s, err := x.survey(ctx)
	if err := cmp.Or(err, listing.Wait()); err != nil {
		return survey{}, err
	}
	unseen := slices.Concat(rest.assumed, present(x.dir, rest.skipped)) // a sparse checkout leaves the others off the disk
	s.edited, s.submodules = append(s.edited, unseen...), rest.submodules
	if err := x.update(ctx, unseen, "--no-assume-unchanged", "--stdin"); err != nil {
		return survey{}, err
	}
	return s, x.update(ctx, unseen, "--no-skip-worktree", "--stdin")
}

// unsurveyed is what git status does not look at.
type unsurveyed struct {
	submodules map[string]string // their revisions, by path
	assumed    []string          // marked assume-unchanged
	skipped    []string          // marked skip-worktree
}

func (g git) unsurveyed(ctx context.Context) (unsurveyed, error) {
	u := unsurveyed{submodules: map[string]string{}}
	err := g.list(ctx, func(tag byte, e entry, name string) {
		switch {
		case e.mode == submoduleMode:
			u.submodules[name] = e.id
		case tag == 'h':
			u.assumed = append(u.assumed, name)
		case tag == 'S' || tag == 's':
			u.skipped = append(u.skipped, name)
		}
	})
	return u, err
}

// list reads what ls-files -v --stage prints: "tag mode id stage", a tab, and the path.
func (g git) list(ctx context.Context, each func(tag byte, e entry, name string)) error {
	records, err := g.records(ctx, "ls-files", "-v", "--stage", "-z")
	if err != nil {
		return err
	}
	for _, record := range records {
		mode, rest, _ := strings.Cut(record[2:], " ")
		id, rest, _ := strings.Cut(rest, " ")
		each(record[0], entry{mode, id}, rest[2:])
	}
	return nil
}

// stage makes the index agree with the disk about some files.
func (x index) stage(ctx context.Context, files []diskFile) error {
	var existing, gone []string
	for _, file := range files {
		if file.exists {
			existing = append(existing, file.path)
		} else {
			gone = append(gone, file.path)
		}
	}
	err := x.update(ctx, gone, "--force-remove", "--stdin")
	if err != nil {
		return err
	}
	for range stageAttempts {
		if err = x.update(ctx, existing, "--add", "--remove", "--replace", "--stdin"); err == nil {
			break
		}
	}
	return err
}

func (x index) update(ctx context.Context, records []string, options ...string) error {
	if len(records) == 0 {
		return nil
	}
	return x.withRecords(records).do(ctx, slices.Concat([]string{"update-index", "-z"}, options)...)
}

func (x index) writeTree(ctx context.Context) (string, error) {
	return x.run(ctx, "write-tree", "--missing-ok")
}

// overlay returns a tree in which the wanted files are as in another.
func (x index) overlay(ctx context.Context, tree, other string, wanted func(name string) bool) (string, error) {
	deltas, err := x.diffTrees(ctx, tree, other)
	deltas = slices.DeleteFunc(deltas, func(d delta) bool { return !wanted(d.Path) })
	if err != nil || len(deltas) == 0 {
		return tree, err
	}
	return x.changeTree(ctx, tree, deltas)
}

// changeTree returns a tree with some deltas made to it.
func (x index) changeTree(ctx context.Context, tree string, deltas []delta) (string, error) {
	if err := x.load(ctx, tree, deltas); err != nil {
		return "", err
	}
	return x.writeTree(ctx)
}

// load makes the index hold a tree, with some deltas made to it.
func (x index) load(ctx context.Context, tree string, deltas []delta) error {
	if err := x.do(ctx, "read-tree", tree); err != nil {
		return err
	}
	return x.update(ctx, recordsOf(deltas), "--index-info")
}

func recordsOf(deltas []delta) (records []string) {
	for _, d := range deltas {
		records = append(records, d.to.at(d.Path))
	}
	return records
}

// at returns a record for update-index --index-info. With noMode it removes the file.
func (e entry) at(name string) string {
	return e.mode + " " + e.id + "\t" + name
}
