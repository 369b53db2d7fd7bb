package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/h2c/h2c/internal/cli/terminal"
)

// pipePatience is how long stdin may stay silent. Many programs give their children a pipe that they never use.
const pipePatience = 3 * time.Second

// readPrompt returns the words of the command line, followed by what is on stdin.
// Without words it waits for a pipe, unless the prompt is optional.
func (a *app) readPrompt(args []string, optional bool) (string, error) {
	dash := len(args) > 0 && args[len(args)-1] == "-"
	if dash {
		args = args[:len(args)-1]
	}
	words, stdin := strings.Join(args, " "), bufio.NewReader(a.in)
	switch {
	case dash:
	case words == "" && !optional && !terminal.Is(a.in):
	case !a.offersInput(stdin):
		return words, nil
	default:
		notice := time.AfterFunc(pipePatience, func() { fmt.Fprintln(a.log, "· waiting for the end of stdin, which follows the prompt") })
		defer notice.Stop()
	}

	piped, err := readText(stdin)
	switch {
	case err != nil:
		return "", fmt.Errorf("reading the prompt from stdin: %w", err)
	case words == "":
		return piped, nil
	case strings.TrimSpace(piped) == "":
		return words, nil
	}
	return words + "\n\n" + piped, nil
}

// offersInput reports whether stdin is a file, or a pipe that soon has something.
func (a *app) offersInput(stdin *bufio.Reader) bool {
	if info, err := a.in.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return false
	}
	first := make(chan error, 1)
	go func() {
		_, err := stdin.Peek(1)
		first <- err
	}()
	select {
	case err := <-first:
		return err == nil
	case <-time.After(pipePatience):
		fmt.Fprintf(a.log, "· stdin was silent for %s and is left out; `-` after the prompt waits for it, and `</dev/null` skips it\n", pipePatience)
		return false
	}
}

func readText(from io.Reader) (string, error) {
	const overLimit = 16<<20 + 1 // enough for the inbox to refuse it
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(encoding.UTF8Validator)), overLimit))
	return string(text), err
}

func readTextFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readText(file)
}
