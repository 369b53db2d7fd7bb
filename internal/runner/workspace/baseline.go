package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// maxKept bounds the disk space taken for uncommitted files, on each side of a comparison.
const maxKept = 1 << 30

// A Baseline is a checkout as it was before a task. Its folder holds:
//
//	index     a copy of the user's, with their uncommitted files staged
//	objects/  the content of those files
//	0, 1, …   plain copies of the large ones
//	inner-0/  the baselines of submodules and nested repositories
//	manifest  the rest, written last
type Baseline struct {
	repo *Repo
	dir  string
	manifest

	hidden func(path string) bool
}

// A manifest has paths as bytes, since JSON would mangle one that isn't UTF-8.
type manifest struct {
	Top       []byte
	Prefix    []byte // for an inner repository, its folder in the outermost
	Zones     []Zone
	Unwatched [][]byte // what was ignored, and nested repositories
	Aside     []asideFile
	Inner     []inner
}

// An asideFile is an uncommitted file that is kept out of the index. Copying a
// large file is many times faster than hashing it, which can wait until it changes.
type asideFile struct {
	Path  []byte
	Stamp stamp
	Copy  string // none if the file is unreadable or past a limit
}

// Watch records the state of the checkout, in a folder under scratchDir.
func (r *Repo) Watch(ctx context.Context, scratchDir string, zones ...Zone) (*Baseline, error) {
	dir, err := baselineDir(scratchDir)
	if err != nil {
		return nil, err
	}
	if err := r.Recover(ctx); err != nil {
		return nil, err
	}
	b := &Baseline{repo: r, dir: dir, manifest: manifest{Top: []byte(r.Top), Zones: zones}}
	if err := b.record(ctx); err != nil {
		b.Discard()
		return nil, fmt.Errorf("recording the state of %s: %w", r.Top, err)
	}
	return b, nil
}

// Resume reopens the baseline that Watch left in scratchDir. The error is
// fs.ErrNotExist if there is none, or if Watch never finished.
func Resume(ctx context.Context, scratchDir string) (*Baseline, error) {
	dir, err := baselineDir(scratchDir)
	if err != nil {
		return nil, err
	}
	b := &Baseline{dir: dir}
	if err := b.load(); err != nil {
		return nil, err
	}
	b.repo, err = Open(ctx, string(b.Top))
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Baseline) load() error {
	data, err := os.ReadFile(b.path("manifest"))
	if err == nil && json.Unmarshal(data, &b.manifest) != nil {
		return fmt.Errorf("the baseline in %s was never completed: %w", b.dir, fs.ErrNotExist)
	}
	return err
}

// Untouched says that nothing has written in the checkout since Watch. Git rereads each file that is as new as its
// index, to the second, and in a new worktree most are. From now on it need not, for those of an earlier second.
func (b *Baseline) Untouched() {
	now := time.Now().Add(-100 * time.Millisecond) // the clock that stamps files lags
	if info, err := os.Stat(b.path("index")); err == nil && info.ModTime().Before(now) {
		_ = os.Chtimes(b.path("index"), now, now) // or Changes merely takes longer
	}
}

// Discard deletes the baseline, and scratchDir if nothing else is in it.
func (b *Baseline) Discard() {
	os.Remove(b.path("manifest")) // first, so that half a baseline is never resumed
	os.RemoveAll(b.dir)
	os.Remove(filepath.Dir(b.dir))
}

func baselineDir(scratchDir string) (string, error) {
	return filepath.Abs(filepath.Join(scratchDir, "baseline"))
}

func (b *Baseline) path(name string) string {
	return filepath.Join(b.dir, name)
}

func (b *Baseline) git() scratch { return b.repo.scratch(b.dir) }

func (b *Baseline) record(ctx context.Context) error {
	if err := b.git().create(); err != nil {
		return err
	}
	x, err := b.git().copyIndex(b.repo.indexFile(), "index")
	if err != nil {
		return err
	}
	found, err := x.firstSurvey(ctx)
	if err != nil {
		return err
	}
	found = b.inScope(found)
	for _, name := range sortedSet(found.ignored, found.nested) {
		b.Unwatched = append(b.Unwatched, []byte(name))
	}
	if err := b.keep(ctx, x, inspectAll(b.repo.Top, found.edited, found.staged, found.untracked)); err != nil {
		return err
	}
	b.watchInner(ctx, found)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	data, err := json.Marshal(b.manifest)
	if err != nil {
		return err
	}
	// No sync: it would cost more than all the rest, and kill -9 doesn't need it.
	return os.WriteFile(b.path("manifest"), data, 0o600)
}

// keep saves the content of uncommitted files, in the index or aside.
func (b *Baseline) keep(ctx context.Context, x index, files []diskFile) error {
	slices.SortStableFunc(files, func(a, b diskFile) int { return cmp.Compare(a.Size, b.Size) })
	var total int64
	for i, file := range files {
		total += file.Size
		fits := !file.unreadable && file.Size <= maxPatch && total <= maxKept
		if fits && file.Size < largeFile {
			continue
		}
		aside := asideFile{Path: []byte(file.path), Stamp: file.stamp}
		if fits {
			aside.Copy = strconv.Itoa(i)
			err := copyFile(filepath.Join(b.repo.Top, file.path), b.path(aside.Copy))
			if errors.Is(err, fs.ErrNotExist) {
				continue // deleted just now, as git will find too
			}
			if err != nil {
				return err
			}
		}
		b.Aside = append(b.Aside, aside)
		files[i].exists = false
	}
	if err := x.stage(ctx, files); err != nil {
		return err
	}
	return b.copyBorrowed(ctx, x, files)
}

// copyBorrowed copies those of the files' objects that git did not write for us,
// because the repository has them. No commit may, and then git gc would delete them.
func (b *Baseline) copyBorrowed(ctx context.Context, x index, files []diskFile) error {
	staged := pathSet{}
	for _, file := range files {
		if file.exists {
			staged[file.path] = true
		}
	}
	written, _ := fs.Glob(os.DirFS(b.path("objects")), "??/*")
	if len(written) == len(staged) {
		return nil
	}
	ours := setOf(written)
	var borrowed []string
	err := x.list(ctx, func(_ byte, e entry, name string) {
		if staged[name] && !ours[e.id[:2]+"/"+e.id[2:]] {
			borrowed = append(borrowed, e.id)
		}
	})
	if err != nil || len(borrowed) == 0 {
		return err
	}
	packer := x.withConfig("core.fsync=none").withLines(borrowed)
	return packer.do(ctx, "pack-objects", "--quiet", "--window=0", "--compression=0", filepath.Join(b.path("objects"), "pack", "pack"))
}
