package peer

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"

	"github.com/h2c/h2c/internal/proc"
)

// Identify names the other end of a TCP connection, given its addresses as
// this end sees them. It reads the open files of every process that it may.
func Identify(local, remote netip.AddrPort) (Peer, error) {
	if !remote.Addr().IsLoopback() {
		return Peer{}, fmt.Errorf("%w: %s is not a loopback address", ErrUnknown, remote)
	}
	s, err := findSocket(remote, local)
	if err != nil {
		return Peer{}, err
	}
	pids, err := proc.PIDs()
	if err != nil {
		return Peer{}, err
	}
	peer := Peer{UID: int(s.UID)}
	for _, pid := range pids {
		held, err := s.heldBy(pid)
		if err != nil {
			return Peer{}, err
		}
		if held {
			peer.PIDs = append(peer.PIDs, pid)
		}
	}
	if len(peer.PIDs) == 0 {
		return Peer{}, fmt.Errorf("%w: no process in sight holds %s", ErrUnknown, remote)
	}
	return peer, nil
}

// HeldBelow reports whether a descendant of ancestor holds the other end of a
// TCP connection, and reads only their open files. It also works for a caller
// who came by one of this machine's other addresses.
func HeldBelow(ancestor int, local, remote netip.AddrPort) (bool, error) {
	s, err := findSocket(remote, local)
	if err != nil {
		return false, err
	}
	descendants, err := proc.Descendants(ancestor)
	if err != nil {
		return false, err
	}
	for p := range descendants {
		if held, err := s.heldBy(p.PID); held || err != nil {
			return held, err
		}
	}
	// A holder who left during the search must not pass for an outsider.
	_, err = findSocket(remote, local)
	return false, err
}

func (s socket) heldBy(pid int) (bool, error) {
	dir, err := os.Open(proc.Path(pid, "fd"))
	var names []string
	if err == nil {
		defer dir.Close()
		names, err = dir.Readdirnames(0)
	}
	if err != nil && !proc.Unseen(err) {
		return false, err
	}
	want := fmt.Sprintf("socket:[%d]", s.Inode)
	link := make([]byte, len(want)+1)
	for _, name := range names {
		if n, err := unix.Readlinkat(int(dir.Fd()), name, link); err == nil && string(link[:n]) == want {
			return true, nil
		}
	}
	return false, nil
}

// PID returns the process that made the other end of a Unix connection.
func PID(conn *net.UnixConn) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var creds *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) {
		creds, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(controlErr, err); err != nil {
		return 0, err
	}
	if creds.Pid == 0 {
		return 0, fmt.Errorf("%w: it is in another PID namespace", ErrUnknown)
	}
	return int(creds.Pid), nil
}
