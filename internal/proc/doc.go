// Package proc reads the process table of Linux and macOS, which keeps
// changing while it is read.
package proc
