// Package bench times the real h2c binary beside its peers, and at two sizes of input.
// `make bench` runs it. A wrong answer fails a benchmark; a slow one never does.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

// bin holds h2c, h2c-hub, gen and the peers.
var bin string

func program(name string) string { return filepath.Join(bin, name) }

func TestMain(m *testing.M) {
	worker.Main()

	var err error
	if bin, err = os.MkdirTemp("", "h2c-bench-"); err == nil {
		err = build("..", ".", "./cmd/h2c-hub", "./gen")
	}
	if err == nil {
		err = build(".", "./peers/...")
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	defer os.RemoveAll(bin)
	m.Run()
	comparisons.print("Work", "h2c", "Beside", "", "Ratio", "Target", "")
	growths.print("Work", "Small", "Ten times larger", "Growth")
	interfaces.print("Work, with a tenth of the input → all of it", "REST", "MCP", "REST through a hub")
}

func build(dir string, packages ...string) error {
	cmd := exec.Command("go", append([]string{"build", "-o", bin}, packages...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
	return cmd.Run()
}
