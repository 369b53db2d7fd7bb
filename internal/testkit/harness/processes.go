package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// Processes returns the command lines of all that runs as this user, by pid, where /proc tells.
func (u *User) Processes() map[int]string {
	found := map[int]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if environ, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ")); strings.Contains("\x00"+string(environ), "\x00HOME="+u.Home+"\x00") {
			line, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
			found[pid] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return found
}

// AwaitNoProcess waits until nothing runs as this user.
func (u *User) AwaitNoProcess() {
	u.T.Helper()
	sandbox.Eventually(u.T, "no process is left", func() bool { return len(u.Processes()) == 0 })
}

// Running returns the user's processes whose command line starts with one of these.
func (u *User) Running(words ...string) (pids []int) {
	for pid, line := range u.Processes() {
		for _, word := range words {
			if strings.HasPrefix(line, word) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// Workers returns the pids of the user's Claude Codes.
func (u *User) Workers() (pids []int) {
	for pid, line := range u.Processes() {
		if program, _, _ := strings.Cut(line, " "); strings.HasSuffix(program, "claude") && strings.Contains(line, "stream-json") {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

// Spare waits for a worker other than the known ones.
func (u *User) Spare(known ...int) (pid int) {
	u.T.Helper()
	sandbox.Eventually(u.T, "there is a spare", func() bool {
		others := slices.DeleteFunc(u.Workers(), func(pid int) bool { return slices.Contains(known, pid) })
		pid = append(others, 0)[0]
		return pid != 0
	})
	return pid
}
