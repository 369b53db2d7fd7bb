package workspace

import (
	"context"
	"io/fs"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

func lockFolder(ctx context.Context, dir string, step func(context.Context) error) error {
	lock := flock.New(filepath.Join(dir, lockFile))
	_, err := lock.TryLockContext(ctx, lockPoll)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	defer lock.Close()
	if err != nil {
		return err
	}
	return step(ctx)
}

// passLock does nothing: on Windows a lock ends with the process that took it.
func passLock(context.Context, *exec.Cmd) {}

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func terminate(cmd *exec.Cmd) error { return cmd.Process.Kill() }

func copyOwner(string, fs.FileInfo) error { return nil }
