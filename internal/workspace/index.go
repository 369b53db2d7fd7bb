package workspace

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// stageAttempts allows for git giving up on a file that is written while it reads.
const stageAttempts = 3

// An index is a private git index for a working tree.
type index struct {
	git
	file string
}

func (g git) index(file string) index {
	selfContained := g.withConfig("core.splitIndex=false", "index.sparse=false")
	return index{git: selfContained.withEnv("GIT_INDEX_FILE=" + file), file: file}
}

// copyIndex starts a private index from another. A new repository has none,
// which git takes for an empty one.
func (g git) copyIndex(from, to string) (index, error) {
	err := copyFile(from, to)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return g.index(to), err
}

// A survey says how a working tree differs from an index. Submodules are left out.
type survey struct {
	edited    []string // in the index, and different or missing on disk
	untracked []string
	onlyHead  []string // committed, but not in the index
	ignored   []string // files, and whole folders
	nested    []string // folders that are repositories of their own
}

func (x index) survey(ctx context.Context) (survey, error) {
	entries, err := x.records(ctx, "status", "--porcelain=v1", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return survey{}, err
	}
	var s survey
	for _, entry := range entries {
		state, name := entry[:2], entry[3:]
		switch {
		case state == "!!":
			s.ignored = append(s.ignored, name)
		case state == "??" && strings.HasSuffix(name, "/"):
			s.nested = append(s.nested, name)
		case state == "??":
			s.untracked = append(s.untracked, name)
		case state == "D ":
			s.onlyHead = append(s.onlyHead, name)
		case state[1] != ' ':
			s.edited = append(s.edited, name)
		}
	}
	return s, nil
}

// firstSurvey is survey for a fresh copy of someone's index. They may have told
// git not to look at some files; those count as edited, and are seen from now on.
func (x index) firstSurvey(ctx context.Context) (survey, error) {
	var s survey
	var unseen []string
	err := together(
		func() (err error) {
			s, err = x.survey(ctx)
			return err
		},
		func() (err error) {
			unseen, err = x.unseen(ctx)
			return err
		},
	)
	if err != nil {
		return survey{}, err
	}
	s.edited = append(s.edited, unseen...)
	if err := x.update(ctx, unseen, "--no-assume-unchanged", "--stdin"); err != nil {
		return survey{}, err
	}
	return s, x.update(ctx, unseen, "--no-skip-worktree", "--stdin")
}

// unseen lists the files that are marked assume-unchanged or skip-worktree,
// but for those that a sparse checkout leaves off the disk.
func (x index) unseen(ctx context.Context) ([]string, error) {
	entries, err := x.records(ctx, "ls-files", "-v", "-z")
	if err != nil {
		return nil, err
	}
	var assumed, skipped []string
	for _, entry := range entries {
		switch tag, name := entry[0], entry[2:]; tag {
		case 'h':
			assumed = append(assumed, name)
		case 'S', 's':
			skipped = append(skipped, name)
		}
	}
	return append(assumed, present(x.dir, skipped)...), nil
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

// indexEntry is a record for update-index --index-info. A mode of zero removes the file.
func indexEntry(mode, id, name string) string {
	return mode + " " + id + "\t" + name
}
