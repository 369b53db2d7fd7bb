package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Past these, the largest files of a whole diff are only named.
const (
	maxWholeFiles = 48 << 20 // old and new together
	maxWholePatch = 20 << 20
)

// WholeDiff returns all of a worktree's work as one patch for git apply: what Commit would leave on its branch,
// less what that has merged from its base. Comments at the top name the files that are private by their zone or by
// hidden (see Withhold), or too large, and the large ones at the end. It works in a new folder under scratchDir.
func (r *Repo) WholeDiff(ctx context.Context, w Worktree, scratchDir string, zones []Zone, hidden func(path string) bool) (string, error) {
	if err := r.check(w); err != nil {
		return "", err
	}
	inside := *r
	if record := r.recordOf(w); record != "" && !isGone(w.Path) { // for its .gitattributes
		inside.Top, inside.gitDir = w.Path, record
	}
	s := inside.scratch(filepath.Join(scratchDir, "whole"+rand.Text()))
	defer s.remove()
	if err := s.create(); err != nil {
		return "", err
	}

	wk, err := r.gather(ctx, s, w)
	if err != nil {
		return "", err
	}
	fork, err := wk.fork(ctx, s.git)
	if err != nil {
		return "", err
	}
	deltas, err := s.diffTrees(ctx, fork, wk.tree)
	if err != nil {
		return "", err
	}
	var notes notes
	deltas = notes.take("Not shown (private)", deltas, func(d delta) bool {
		return zoneOf(zones, d.Path).Withheld || hidden(filepath.Join(w.Path, d.Path))
	})
	return wholePatch(ctx, s.index("whole"), fork, deltas, notes)
}

func wholePatch(ctx context.Context, x index, tree string, deltas []delta, notes notes) (string, error) {
	const tooLarge = "Not shown (too large)"
	sizes, err := x.sizes(ctx, deltas)
	if err != nil {
		return "", err
	}
	deltas = notes.take(tooLarge, deltas, pastLimit(deltas, maxWholeFiles, func(d delta) int { return sizes[d.from.id] + sizes[d.to.id] }))
	if err := x.load(ctx, tree, deltas); err != nil {
		return "", err
	}
	deltas, err = comparison{index: x, tree: tree}.patches(ctx)
	if err != nil {
		return "", err
	}
	deltas = notes.take(tooLarge, deltas, pastLimit(deltas, maxWholePatch, func(d delta) int { return len(d.patch) }))

	var patch strings.Builder
	for _, d := range deltas {
		patch.WriteString(d.patch)
		if len(d.patch) > largePatch {
			notes.add("At the end (large)", d)
		}
	}
	return strings.Join(notes, "") + largeLast(patch.String()), nil
}

// notes are the lines that come before a patch.
type notes []string

func (n *notes) add(remark string, d delta) {
	*n = append(*n, fmt.Sprintf("# %s: %q\n", remark, d.Path))
}

// take notes some of the deltas, and returns the others.
func (n *notes) take(remark string, deltas []delta, taken func(delta) bool) (others []delta) {
	for _, d := range deltas {
		if taken(d) {
			n.add(remark, d)
		} else {
			others = append(others, d)
		}
	}
	return others
}

// pastLimit returns a test for the largest deltas, without which the others are within a limit together.
func pastLimit(deltas []delta, limit int, size func(delta) int) func(delta) bool {
	past := pathSet{}
	for _, d := range slices.SortedFunc(slices.Values(deltas), func(a, b delta) int { return cmp.Compare(size(a), size(b)) }) {
		limit -= size(d)
		past[d.Path] = limit < 0
	}
	return func(d delta) bool { return past[d.Path] }
}

// sizes returns those of the deltas' old and new files, by id.
func (g git) sizes(ctx context.Context, deltas []delta) (map[string]int, error) {
	var ids []string
	for _, d := range deltas {
		ids = append(ids, d.from.id, d.to.id)
	}
	out, err := g.withLines(ids).run(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	sizes := map[string]int{}
	for _, line := range lines(out) {
		id, size, _ := strings.Cut(line, " ")
		sizes[id], _ = strconv.Atoi(size) // or it is "missing"
	}
	return sizes, err
}
