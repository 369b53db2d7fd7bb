package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Positions in /proc/PID/stat, counted from the field after the name.
const (
	stateField   = 0
	parentField  = 1
	groupField   = 2
	startedField = 19
)

// PIDs lists every process.
func PIDs() ([]int, error) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// Stat describes a process.
func Stat(pid int) (Info, error) {
	// os.ReadFile would triple the system calls, and this runs for every process.
	fd, err := unix.Open(Path(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Info{}, fmt.Errorf("process %d: %w", pid, err)
	}
	defer unix.Close(fd)
	stat := make([]byte, 512) // enough for the fields up to startedField
	n, err := unix.Read(fd, stat)
	if err != nil {
		return Info{}, fmt.Errorf("process %d: %w", pid, err)
	}
	stat = stat[:n]
	// The name is in brackets, and may hold brackets and spaces itself.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startedField {
		return Info{}, fmt.Errorf("%s has only %d fields", Path(pid, "stat"), len(fields))
	}
	parent, parentErr := strconv.Atoi(fields[parentField])
	group, groupErr := strconv.Atoi(fields[groupField])
	started, startedErr := strconv.ParseUint(fields[startedField], 10, 64)
	if group < 0 { // reaped while it was read, and its parent shows as 0
		return Info{}, unix.ESRCH
	}
	p := Info{PID: pid, Parent: parent, Group: group, Started: started, Zombie: fields[stateField] == "Z"}
	return p, errors.Join(parentErr, groupErr, startedErr)
}

// Args returns the command line of a process.
func Args(pid int) ([]string, error) {
	line, err := os.ReadFile(Path(pid, "cmdline"))
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00"), err
}

// Path returns the path of one of a process's files in /proc.
func Path(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}
