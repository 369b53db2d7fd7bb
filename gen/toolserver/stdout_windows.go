package toolserver

import (
	"os"

	"golang.org/x/sys/windows"
)

// divertStdout returns the real stdout and puts stderr in its place.
// A handle cannot be redirected, so a copy of os.Stdout made before this still reaches the client.
func divertStdout() (*os.File, error) {
	out := os.Stdout
	os.Stdout = os.Stderr
	return out, windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(os.Stderr.Fd()))
}
