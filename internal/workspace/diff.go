package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

const submoduleMode = "160000"

// A delta is one file of a diff.
type delta struct {
	File
	mode, id  string // on the new side
	submodule bool   // on either side
	patch     string
}

// diffTrees lists the files that differ between two trees or commits.
func (g git) diffTrees(ctx context.Context, from, to string) (deltas []delta, err error) {
	args := []string{"diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to, "--"}
	err = g.stream(ctx, args, func(r *bufio.Reader) error {
		deltas, err = readRaw(r)
		return err
	})
	return deltas, err
}

func pathsOf(deltas []delta) []string {
	var paths []string
	for _, d := range deltas {
		paths = append(paths, d.Path)
	}
	return paths
}

// readRaw reads what --raw -z prints: ":mode mode id id status", then the path.
func readRaw(r *bufio.Reader) ([]delta, error) {
	var deltas []delta
	for {
		if next, _ := r.Peek(1); string(next) != ":" {
			return deltas, nil
		}
		summary, err := readRecord(r)
		if err != nil {
			return nil, err
		}
		fields := strings.Fields(summary[1:])
		if len(fields) != 5 {
			return nil, fmt.Errorf("git described a change as %q", summary)
		}
		d := delta{mode: fields[1], id: fields[3], submodule: fields[0] == submoduleMode || fields[1] == submoduleMode}
		d.Kind = kindOf(fields[4])
		if d.Path, err = readRecord(r); err != nil {
			return nil, err
		}
		deltas = append(deltas, d)
	}
}

func kindOf(status string) Kind {
	switch status {
	case "A":
		return Added
	case "D":
		return Deleted
	}
	return Modified
}

// readCounts reads what --numstat -z prints for each of the deltas.
func readCounts(r *bufio.Reader, deltas []delta) error {
	for i := range deltas {
		d := &deltas[i]
		record, err := readRecord(r)
		if err != nil {
			return err
		}
		if d.Binary = strings.HasPrefix(record, "-"); d.Binary {
			continue
		}
		if _, err := fmt.Sscan(record, &d.Additions, &d.Deletions); err != nil {
			return fmt.Errorf("git counted lines as %q", record)
		}
	}
	return nil
}

func readRecord(r *bufio.Reader) (string, error) {
	record, err := r.ReadString(0)
	return strings.TrimSuffix(record, "\x00"), err
}

// readPatches gives each of the deltas its part of the patch that ends the output.
func readPatches(r *bufio.Reader, deltas []delta) error {
	if _, err := readRecord(r); err != nil { // an empty one comes before the patch
		return err
	}
	var patch strings.Builder
	if _, err := io.Copy(&patch, io.LimitReader(r, maxPatch+1)); err != nil {
		return err
	}
	if patch.Len() > maxPatch {
		return errPatchTooLarge
	}
	rest := patch.String()
	for i := range deltas {
		deltas[i].patch, rest = cutFile(rest)
	}
	return nil
}

// cutFile splits a patch after its first file. One that turned into a symlink,
// or back, has two sections under the same header.
func cutFile(patch string) (first, rest string) {
	header, _, _ := strings.Cut(patch, "\n")
	end := 0
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff --git ") && line[:len(line)-1] != header {
			break
		}
		end += len(line)
	}
	return patch[:end], patch[end:]
}
