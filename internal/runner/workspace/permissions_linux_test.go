package workspace_test

import "golang.org/x/sys/unix"

func init() {
	const noRoot = 1 // SECBIT_NOROOT
	dropPrivileges = func() error { return unix.Prctl(unix.PR_SET_SECUREBITS, noRoot, 0, 0, 0) }
}
