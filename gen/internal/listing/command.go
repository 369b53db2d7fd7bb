package listing

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/internal/doc"
)

const (
	exitGrace = time.Second // between the end of a server's input and its being killed
	maxStderr = 2 << 10
)

func fetchCommand(ctx context.Context, command []string) (Listing, error) {
	l, err := runCommand(ctx, command, handshakeVersion)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused && errors.Is(err, errRefusedHandshake) {
		if l, errLatest := runCommand(ctx, command, ""); !errors.Is(errLatest, errRefusedHandshake) {
			return l, errLatest
		}
	}
	return l, err
}

func runCommand(ctx context.Context, command []string, version string) (Listing, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	stdout, written := io.Pipe()
	stderr := new(tail)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = written, stderr, exitGrace
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return Listing{}, err
	}
	if err := startGroup(cmd); err != nil {
		return Listing{}, fmt.Errorf("cannot start the server: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // its state is reported below
		written.Close()
	}()
	messages := &messageReader{lines: bufio.NewScanner(stdout), fail: fail}
	messages.lines.Buffer(nil, doc.MaxSize)
	l, err := converse(ctx, &recorder{Transport: &mcp.IOTransport{Reader: io.NopCloser(messages), Writer: stdin}}, version)

	stdin.Close()
	select {
	case <-exited:
		if _, answered := errors.AsType[*jsonrpc.Error](err); isDisconnection(err) && !answered {
			err = fmt.Errorf("the server ended before it had answered (%s)", cmd.ProcessState)
		}
	case <-ctx.Done():
	case <-time.After(exitGrace):
	}
	killGroup(cmd) // a launcher such as npx has children
	stdout.Close()
	<-exited
	if said := stderr.String(); err != nil && said != "" {
		err = fmt.Errorf("%w\nIts stderr ends with:\n%s", err, said)
	}
	return l, err
}

func isDisconnection(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) || errors.Is(err, syscall.EPIPE) || errors.Is(err, fs.ErrClosed)
}

// A messageReader passes on a server's lines, and fails with the first that is no message.
type messageReader struct {
	lines   *bufio.Scanner
	pending bytes.Buffer
	fail    context.CancelCauseFunc
}

func (m *messageReader) Read(p []byte) (int, error) {
	for m.pending.Len() == 0 {
		if err := m.next(); err != nil {
			if !errors.Is(err, io.EOF) {
				m.fail(err)
			}
			return 0, err
		}
	}
	return m.pending.Read(p)
}

func (m *messageReader) next() error {
	if !m.lines.Scan() {
		if errors.Is(m.lines.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("the server printed a line of more than %d MB", doc.MaxSize>>20)
		}
		return cmp.Or(m.lines.Err(), io.EOF)
	}
	line := bytes.TrimSpace(m.lines.Bytes())
	if len(line) == 0 {
		return nil
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return fmt.Errorf("the server printed %.200q, which is not an MCP message; a server's logs belong on stderr", line)
	}
	m.pending.Write(line)
	return m.pending.WriteByte('\n')
}

// A tail keeps the end of what is written to it. Read it once the command has been waited for.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-maxStderr):]
	return len(p), nil
}

func (t *tail) String() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
}
