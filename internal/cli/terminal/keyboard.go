package terminal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// A Keyboard reads a person's answers. It leaves the terminal alone before the first question, and after each answer.
type Keyboard struct {
	file   *os.File
	reader *bufio.Reader
	line   chan string // of the read that is under way, if one is; closed at the end of input
}

// FindKeyboard returns nil if nobody is at a terminal.
func FindKeyboard() *Keyboard {
	file := os.Stdin
	if !Is(file) && Is(os.Stderr) {
		file, _ = os.Open("/dev/tty") // stdin is a pipe
	}
	if file == nil || !Is(file) {
		return nil
	}
	return &Keyboard{file: file, reader: bufio.NewReader(file)}
}

// Ask shows a question and returns the line typed after that. What was typed before is no answer to it.
func (k *Keyboard) Ask(ctx context.Context, screen io.Writer, question string) (line string, answered bool) {
	for typedAhead := true; typedAhead; {
		moment, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		_, typedAhead = k.next(moment)
		cancel()
	}
	if ctx.Err() != nil {
		return "", false
	}
	fmt.Fprint(screen, question)
	return k.next(ctx)
}

func (k *Keyboard) next(ctx context.Context) (line string, typed bool) {
	if k.line == nil {
		k.line = make(chan string, 1)
		go k.read(k.line)
	}
	select {
	case line, typed = <-k.line:
	case <-ctx.Done():
	}
	if typed {
		k.line = nil
	}
	return line, typed
}

func (k *Keyboard) read(result chan<- string) {
	defer close(result)
	failReadsInBackground()
	for {
		switch line, err := k.reader.ReadString('\n'); {
		case err == nil:
			result <- strings.TrimSpace(line)
			return
		case errors.Is(err, io.EOF):
			return
		default:
			time.Sleep(200 * time.Millisecond) // until the job is in the foreground
		}
	}
}

// Edit gives the terminal to the person's editor, until that exits. Call it only after an answer.
func (k *Keyboard) Edit(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), defaultEditor)
	cmd := editorCommand(editor, path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = k.file, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %s: %w", editor, err)
	}
	return nil
}
