//go:build !linux

package cli

import "syscall"

// endWithParent needs Linux.
func endWithParent() *syscall.SysProcAttr { return nil }
