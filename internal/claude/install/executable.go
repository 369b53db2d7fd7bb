package install

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/home"
)

// Executable returns a path to this program that will still work tomorrow.
// Under `go run` that is a copy, which it makes.
func Executable(h home.Dir) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return lastingPath(h, self)
}

func lastingPath(h home.Dir, self string) (string, error) {
	resolved, err := filepath.EvalSymlinks(self)
	if err != nil {
		return "", fmt.Errorf("this h2c has been moved or removed since it started: %w", err)
	}
	if isBuildProduct(resolved) {
		return copyPath(h), keepCopy(resolved, copyPath(h))
	}
	// A package manager's link outlives the version that it points at.
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		link, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(link) && sameFile(link, resolved) {
			return link, nil
		}
	}
	return self, nil
}

// isBuildProduct recognises the go command's work folder and its build cache,
// wherever GOTMPDIR and GOCACHE put them.
func isBuildProduct(path string) bool {
	return regexp.MustCompile(`/go-build\d+/b\d+/|/[0-9a-f]{64}-d/[^/]+$`).MatchString(filepath.ToSlash(path))
}

// copyPath is beside the worktrees: a task's tools are denied everything in h.
func copyPath(h home.Dir) string {
	path := filepath.Join(filepath.Dir(h.Worktrees()), "bin", name)
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}

func keepCopy(from, to string) error {
	if sameContent(from, to) {
		return nil
	}
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), home.DirMode); err != nil {
		return err
	}
	return atomicfile.Write(to, program, 0o755)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// isThisProgram reports whether a command runs this program, or an exact copy of it.
func isThisProgram(command string) bool {
	self, selfErr := os.Executable()
	other, otherErr := exec.LookPath(command)
	return selfErr == nil && otherErr == nil && (sameFile(self, other) || sameContent(self, other))
}

func sameContent(a, b string) bool {
	contentA, errA := os.ReadFile(a)
	contentB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(contentA, contentB)
}
