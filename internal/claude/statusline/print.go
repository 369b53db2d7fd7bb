package statusline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/h2c/h2c/generated"
)

const (
	barOn     = "▶️ h2c: on"
	barOff    = "⏹️ h2c: off"
	separator = " │ "

	maxInput      = 16 << 20
	inputPatience = 500 * time.Millisecond // Claude Code writes it at once
	margins       = 8                      // columns that Claude Code keeps for itself, and emoji's extra width
)

// barOf returns what the bar shows of a project's inbox.
func barOf(inbox generated.Status) string {
	if !inbox.Running {
		return barOff
	}
	bar := fmt.Sprintf("%s | :%d", barOn, inbox.Port)
	if inbox.Paused != "" {
		bar += " | queue held"
	}
	if inbox.Tasks.Running > 0 {
		bar += fmt.Sprintf(" | %d running", inbox.Tasks.Running)
	}
	if inbox.Tasks.Waiting > 0 {
		bar += fmt.Sprintf(" | %d waiting for approval", inbox.Tasks.Waiting)
	}
	return bar
}

// Print writes the status line: the output of the user's command, then h2c's
// bar. look runs while their command does, and must give up quickly by itself.
func Print(ctx context.Context, stdin io.Reader, stdout io.Writer, opts Options, look func(project string) generated.Status) error {
	input := readInput(stdin)
	theirs := make(chan string, 1)
	go func() { theirs <- runTheirs(ctx, opts, input) }()

	var line string
	if os.Getenv(chainVariable) != "" { // their command has led back to h2c, and the outer one adds the bar
		line = <-theirs
	} else {
		bar := barOf(look(projectOf(input)))
		line = join(withoutOldBar(<-theirs), bar)
	}
	_, err := fmt.Fprintln(stdout, line)
	return err
}

// readInput returns Claude Code's JSON, or nothing if no one is sending any.
func readInput(stdin io.Reader) []byte {
	if file, ok := stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return nil
	}
	read := make(chan []byte, 1)
	go func() {
		input, _ := io.ReadAll(io.LimitReader(stdin, maxInput))
		read <- input
	}()
	select {
	case input := <-read:
		return input
	case <-time.After(inputPatience):
		return nil
	}
}

func projectOf(input []byte) string {
	var session struct {
		Workspace struct {
			ProjectDir string `json:"project_dir"`
		}
	}
	_ = json.Unmarshal(input, &session) // without it, the fallbacks apply
	here, _ := os.Getwd()
	return cmp.Or(session.Workspace.ProjectDir, os.Getenv("CLAUDE_PROJECT_DIR"), here)
}

// withoutOldBar drops the bar that the original h2c ends its output with, when
// that is the user's command.
func withoutOldBar(output string) string {
	start := max(strings.LastIndex(output, barOn), strings.LastIndex(output, barOff))
	if start < 0 || strings.Contains(output[start:], "\n") {
		return output
	}
	return strings.TrimSuffix(output[:start], separator)
}

// join puts the bar at the end of their last line, or below it if it would be cut off there.
func join(theirs, bar string) string {
	if theirs == "" {
		return bar
	}
	if strings.Contains(theirs, "\x1b") {
		theirs += "\x1b[0m" // their colours end here
	}
	lastLine := theirs[strings.LastIndex(theirs, "\n")+1:]
	columns, err := strconv.Atoi(os.Getenv("COLUMNS"))
	if err == nil && width(lastLine+separator+bar) > columns-margins {
		return theirs + "\n" + bar
	}
	return theirs + separator + bar
}

// width leaves out colours and hyperlinks, which take no room.
func width(line string) int {
	escapes := regexp.MustCompile(`\x1b\[[0-9;:]*m|\x1b\][^\a\x1b]*(\a|\x1b\\)`)
	return utf8.RuneCountInString(escapes.ReplaceAllString(line, ""))
}
