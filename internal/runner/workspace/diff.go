package workspace

import (
	"cmp"
	"context"
	"strings"
)

// Modes of files, as git prints them.
const (
	noMode         = "000000"
	plainMode      = "100644"
	executableMode = "100755"
	submoduleMode  = "160000"
)

// An entry is what a tree or an index has at a path.
type entry struct{ mode, id string }

func (e entry) regular() bool { return e.mode == plainMode || e.mode == executableMode }

// A delta is one file of a diff.
type delta struct {
	File
	from, to entry
	patch    string
}

func (d delta) submodule() bool { return d.from.mode == submoduleMode || d.to.mode == submoduleMode }

// diffTrees lists the files that differ between two trees or commits.
func (g git) diffTrees(ctx context.Context, from, to string) ([]delta, error) {
	if from == to {
		return nil, nil
	}
	return g.diffTree(ctx, from, to, "--")
}

func (g git) diffTree(ctx context.Context, what ...string) ([]delta, error) {
	records, err := g.records(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"}, what...)...)
	deltas, _ := cutRaw(records)
	return deltas, err
}

func pathsOf(deltas []delta) []string {
	var paths []string
	for _, d := range deltas {
		paths = append(paths, d.Path)
	}
	return paths
}

var kinds = map[string]Kind{"A": Added, "D": Deleted}

// cutRaw takes what --raw -z prints off the start of some records: ":mode mode id id status", then the path.
func cutRaw(records []string) (deltas []delta, rest []string) {
	for ; len(records) >= 2 && records[0][0] == ':'; records = records[2:] {
		fields := strings.Fields(records[0][1:])
		file := File{Path: records[1], Kind: cmp.Or(kinds[fields[4]], Modified)}
		deltas = append(deltas, delta{File: file, from: entry{fields[0], fields[2]}, to: entry{fields[1], fields[3]}})
	}
	return deltas, records
}
