package proc

import "golang.org/x/sys/unix"

const zombieState = 5 // SZOMB in sys/proc.h

// PIDs lists every process.
func PIDs() ([]int, error) {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for _, entry := range table {
		pids = append(pids, int(entry.Proc.P_pid))
	}
	return pids, err
}

// Stat describes a process.
func Stat(pid int) (Info, error) {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil {
		return Info{}, err
	}
	if len(table) == 0 {
		return Info{}, unix.ESRCH
	}
	entry := table[0]
	return Info{
		PID:     pid,
		Parent:  int(entry.Eproc.Ppid),
		Group:   int(entry.Eproc.Pgid),
		Started: uint64(entry.Proc.P_starttime.Nano()),
		Zombie:  entry.Proc.P_stat == zombieState,
	}, nil
}
