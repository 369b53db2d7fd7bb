//go:build linux || darwin

package proc

import (
	"errors"
	"iter"
	"os"
	"slices"
	"syscall"
)

// errNoParent marks the top of the tree, as far as this user may see it.
var errNoParent = errors.New("no visible parent")

// Info describes one process.
type Info struct {
	PID, Parent, Group int
	Started            uint64 // tells it from a later process with the same PID
	Zombie             bool
}

// Exists reports whether p is still in the table.
func (p Info) Exists() bool {
	now, err := Stat(p.PID)
	return err == nil && now.Started == p.Started
}

// Signal signals p, and not a process that has since been given its PID.
func (p Info) Signal(signals ...syscall.Signal) error {
	handle, err := os.FindProcess(p.PID) // a pidfd on Linux, so the check below stays true
	if err != nil {
		return err
	}
	defer handle.Release() //nolint:errcheck // it cannot fail on Unix
	if !p.Exists() {
		return os.ErrProcessDone
	}
	for _, signal := range signals {
		if err := handle.Signal(signal); err != nil {
			return err
		}
	}
	return nil
}

// parent returns the parent of p, or whoever adopted p if that one has just gone.
func (p Info) parent() (Info, error) {
	for p.Parent != 0 {
		parent, err := Stat(p.Parent)
		if err == nil && parent.Started <= p.Started {
			return parent, nil
		}
		if err != nil && !Unseen(err) {
			return Info{}, err
		}
		now, err := Stat(p.PID)
		if err != nil {
			return Info{}, err
		}
		if now.Parent == p.Parent {
			break
		}
		p = now
	}
	return Info{}, errNoParent
}

// Unseen reports whether err means that a process has gone or is hidden from this user.
func Unseen(err error) bool {
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ESRCH) || errors.Is(err, os.ErrPermission)
}

// Ancestors returns the ancestors of a process, nearest first.
func Ancestors(pid int) ([]Info, error) {
	p, err := Stat(pid)
	if err != nil {
		return nil, err
	}
	var ancestors []Info
	for {
		p, err = p.parent()
		switch {
		case errors.Is(err, errNoParent):
			return ancestors, nil
		case Unseen(err): // the chain broke under us, and has been joined up again
			return Ancestors(pid)
		case err != nil:
			return nil, err
		}
		ancestors = append(ancestors, p)
	}
}

// Descendants yields each process below root as soon as it is found. The
// highest PIDs come first, so a short-lived process is seen while it lives.
func Descendants(root int) (iter.Seq[Info], error) {
	pids, err := PIDs()
	if err != nil {
		return nil, err
	}
	slices.Sort(pids)
	return func(yield func(Info) bool) {
		known := tree{root: true}
		for _, pid := range slices.Backward(pids) {
			if p, err := Stat(pid); err == nil && pid != root && known.holds(p) && !yield(p) {
				return
			}
		}
	}, nil
}

// A tree remembers which PIDs are its root or below it.
type tree map[int]bool

func (t tree) holds(p Info) bool {
	if held, ok := t[p.PID]; ok {
		return held
	}
	held, ok := t[p.Parent]
	if !ok {
		parent, err := p.parent()
		held = err == nil && t.holds(parent)
	}
	t[p.PID] = held
	return held
}
