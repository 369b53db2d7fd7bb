//go:build unix

package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

type heldLock struct{}

// lockFolder runs a step under a folder's lock. Each git that is run with the
// step's context inherits the lock, so that if h2c is killed, the next one
// waits for what was left running.
func lockFolder(ctx context.Context, dir string, step func(context.Context) error) error {
	file, err := os.OpenFile(filepath.Join(dir, lockFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	flock := func(how int) error { return os.NewSyscallError("flock", syscall.Flock(int(file.Fd()), how)) }
	for {
		err := flock(syscall.LOCK_EX | syscall.LOCK_NB)
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	err = step(context.WithValue(ctx, heldLock{}, file))
	return errors.Join(err, flock(syscall.LOCK_UN)) // closing would leave it to any daemon that git started
}

// passLock hands a command the lock that its context holds, if any.
func passLock(ctx context.Context, cmd *exec.Cmd) {
	if file, ok := ctx.Value(heldLock{}).(*os.File); ok {
		cmd.ExtraFiles = []*os.File{file}
	}
}

// ownGroup keeps a process from the signals that are sent to h2c's group.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// terminate ends a command, with its group if it has its own. After this signal git leaves no lock behind.
func terminate(cmd *exec.Cmd) error {
	if cmd.SysProcAttr != nil {
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	return cmd.Process.Signal(syscall.SIGTERM)
}

// copyOwner gives a file the owner and group of another.
func copyOwner(path string, from fs.FileInfo) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	has, wanted := info.Sys().(*syscall.Stat_t), from.Sys().(*syscall.Stat_t)
	owner := has.Uid
	if os.Geteuid() == 0 { // only root can give a file away
		owner = wanted.Uid
	}
	if owner == has.Uid && wanted.Gid == has.Gid {
		return nil
	}
	return os.Lchown(path, int(owner), int(wanted.Gid))
}
