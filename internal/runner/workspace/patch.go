package workspace

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxPatch is a variable so that a test can lower it.
var maxPatch int64 = 128 << 20

const (
	// largePatch is the size from which one file's patch is more than anybody reads.
	largePatch = 256 << 10

	// pathsPerCommand keeps a command line within what Windows allows.
	pathsPerCommand = 100
)

var errPatchTooLarge = fmt.Errorf("the patch is larger than the limit of %d MB", maxPatch>>20)

// A comparison is of an index with a tree.
type comparison struct {
	index
	tree   string
	prefix string // for the names in its patches
}

// patches returns the files that differ, each with a patch that is fit to be sent as text.
// With errPatchTooLarge it still returns their names and line counts.
func (c comparison) patches(ctx context.Context) ([]delta, error) {
	deltas, err := c.diff(ctx, c.withConfig("core.quotePath=false"), nil)
	if err != nil {
		return deltas, err
	}
	return deltas, c.makeUTF8(ctx, deltas)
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

// largeLast moves the large files of a patch to its end, so that whoever reads only its start sees the others.
func largeLast(patch string) string {
	if len(patch) <= largePatch {
		return patch
	}
	var small, large []string
	for patch != "" {
		var file string
		file, patch = cutFile(patch)
		if len(file) > largePatch {
			large = append(large, file)
		} else {
			small = append(small, file)
		}
	}
	return strings.Join(append(small, large...), "")
}

// asComments returns the hunks of a patch that is not UTF-8 as lines that a person can read, and git apply skips.
func asComments(patch string) string {
	start := strings.Index(patch, "\n@@ ")
	if start < 0 || strings.ContainsRune(patch, 0) {
		return ""
	}
	hunks, _ := charmap.Windows1252.NewDecoder().String(strings.TrimSuffix(patch[start:], "\n")) // every byte has a meaning
	return "# Not UTF-8. As Latin-1:" + strings.ReplaceAll(hunks, "\n", "\n# ") + "\n"
}

// WithoutBinary returns a patch for reading: the data of binary files is left out.
func WithoutBinary(patch string) string {
	var text strings.Builder
	inData := false
	for line := range strings.Lines(patch) {
		inData = inData && !strings.HasPrefix(line, "diff --git ") && !strings.HasPrefix(line, "# ")
		if !inData {
			text.WriteString(line)
		}
		inData = inData || line == "GIT binary patch\n"
	}
	return text.String()
}

// diff gets names, line counts and patches from one process.
func (c comparison) diff(ctx context.Context, g git, only []string) ([]delta, error) {
	args := []string{
		"diff-index", "--cached", "-z", "--raw", "--numstat", "--patch", "--binary", "--full-index",
		"--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none", "--submodule=short",
		"--src-prefix=a/" + c.prefix, "--dst-prefix=b/" + c.prefix, c.tree, "--",
	}
	// The compression is also that of binary patches.
	g = g.withEnv("GIT_LITERAL_PATHSPECS=1").withConfig("diff.suppressBlankEmpty=false", "core.looseCompression=1")
	var records []string
	var patch strings.Builder
	err := g.stream(ctx, append(args, only...), func(r *bufio.Reader) error {
		for record, _ := r.ReadString(0); len(record) > 1; record, _ = r.ReadString(0) { // an empty one comes before the patch
			records = append(records, strings.TrimSuffix(record, "\x00"))
		}
		_, err := io.Copy(&patch, io.LimitReader(r, maxPatch+1))
		if int64(patch.Len()) > maxPatch {
			return errPatchTooLarge
		}
		return err
	})
	deltas, counts := cutRaw(records)
	if len(counts) != len(deltas) {
		return nil, cmp.Or(err, fmt.Errorf("git named %d files, and counted the lines of %d", len(deltas), len(counts)))
	}
	rest := patch.String()
	for i := range deltas {
		d := &deltas[i]
		_, uncounted := fmt.Sscan(counts[i], &d.Additions, &d.Deletions) // or they are dashes
		d.Binary = uncounted != nil
		d.patch, rest = cutFile(rest)
	}
	return deltas, err
}

// makeUTF8 replaces each patch that would not survive as text with a binary one.
func (c comparison) makeUTF8(ctx context.Context, deltas []delta) error {
	size := 0
	unfit := map[string]*delta{}
	for i, d := range deltas {
		size += len(d.patch)
		if !utf8.ValidString(d.patch) || strings.ContainsRune(d.patch, 0) {
			unfit[d.Path] = &deltas[i]
		}
	}
	if len(unfit) == 0 {
		return nil
	}
	binary, err := c.allBinary(ctx)
	if err != nil {
		return err
	}
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(unfit)), pathsPerCommand) {
		redone, err := c.diff(ctx, binary, paths)
		if err != nil {
			return err
		}
		for _, d := range redone {
			if old := unfit[d.Path]; old != nil {
				d.patch += asComments(old.patch)
				size += len(d.patch) - len(old.patch)
				old.patch = d.patch
			}
		}
		if int64(size) > maxPatch {
			return errPatchTooLarge
		}
	}
	return nil
}

// allBinary returns a git that sees the same files, and takes each for binary. Only
// a repository's info/attributes outranks the project's, so it gets its own.
func (c comparison) allBinary(ctx context.Context) (git, error) {
	gitDir, format := c.file+".git", "sha1"
	if len(c.tree) == 2*sha256.Size {
		format = "sha256"
	}
	if err := os.MkdirAll(filepath.Join(gitDir, "info"), 0o700); err != nil {
		return git{}, err
	}
	if err := os.WriteFile(filepath.Join(gitDir, "info", "attributes"), []byte("* -diff\n"), 0o600); err != nil {
		return git{}, err
	}
	err := git{dir: gitDir}.do(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format)
	// Symlinks have no attributes, and go by the default driver.
	return c.in(gitDir, c.dir).withConfig("core.quotePath=true", "diff.default.binary=true"), err
}
