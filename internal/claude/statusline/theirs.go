package statusline

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// chainVariable lists the commands that outer h2c status lines are running.
	chainVariable = "H2C_STATUSLINE_CHAIN"

	maxOutput = 64 << 10
	maxWait   = 2500 * time.Millisecond

	// drainWait is how long a background job, which is left to run, may hold the output open.
	drainWait = 150 * time.Millisecond
)

// runTheirs returns what the user's command printed, even if it failed or ran out of time.
func runTheirs(ctx context.Context, opts Options, input []byte) string {
	chain, link := os.Getenv(chainVariable), strconv.Quote(opts.After)
	if opts.After == "" || strings.Contains(chain, link) {
		return ""
	}
	// Claude Code ends a status line that it no longer needs. Theirs must end with ours.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, opts.patience())
	defer cancel()

	var output cappedBuffer
	cmd := shellCommand(ctx, opts.After)
	cmd.Env = append(os.Environ(), chainVariable+"="+chain+link)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stdout = &output
	cmd.WaitDelay = drainWait
	_ = cmd.Run()
	return strings.TrimRight(string(output), " \t\r\n")
}

// patience is how long their command may take. At each refresh Claude Code
// kills a status line that is still running, and shows nothing of it.
func (o Options) patience() time.Duration {
	if o.Interval <= 0 {
		return maxWait
	}
	seconds := min(o.Interval*0.75, maxWait.Seconds())
	return time.Duration(seconds * float64(time.Second))
}

// A cappedBuffer fails once it is full, which closes the pipe on an endless writer.
type cappedBuffer []byte

func (b *cappedBuffer) Write(p []byte) (int, error) {
	n := min(len(p), maxOutput-len(*b))
	*b = append(*b, p[:n]...)
	if n < len(p) {
		return n, io.ErrShortWrite
	}
	return n, nil
}
