package cli

import (
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

// A pipe is a stdin that waits on the test's clock.
type pipe struct{ *io.PipeReader }

func (pipe) Stat() (fs.FileInfo, error) {
	return fstest.MapFS{"stdin": {Mode: fs.ModeNamedPipe}}.Stat("stdin")
}

func TestWhatIsPipedInFollowsThePrompt(t *testing.T) {
	for _, c := range []struct {
		args, first, later string // later comes after a minute
		prompt, said       string
	}{
		{args: "Explain this", first: "LOG\n", prompt: "Explain this\n\nLOG\n"},
		{args: "Explain -", first: "LOG\n", prompt: "Explain\n\nLOG\n"},
		{args: "-", first: "LOG\n", prompt: "LOG\n"},
		{args: "Explain", first: "\xff\xfeo\x00k\x00", prompt: "Explain\n\nok"},
		{args: "Explain", first: "\n", prompt: "Explain"},
		{args: "Explain", prompt: "Explain"},
		{args: "Explain", first: "caf\xe9", said: "stdin: encoding: invalid UTF-8"},
		{args: "Explain", later: "end", prompt: "Explain", said: "left out"},
		{args: "Explain -", later: "end", prompt: "Explain\n\nend"},
		{args: "", later: "end", prompt: "end"},
		{args: "Explain", first: "start ", later: "end", prompt: "Explain\n\nstart end", said: "waiting for the end of stdin"},
	} {
		synctest.Test(t, func(t *testing.T) {
			stdin, feed := io.Pipe()
			go func() {
				defer feed.Close()
				_, _ = io.Copy(feed, strings.NewReader(c.first))
				if c.later != "" {
					time.Sleep(time.Minute)
					_, _ = io.WriteString(feed, c.later)
				}
			}()
			notes, log := io.Pipe()
			said := make(chan []byte)
			go func() {
				all, _ := io.ReadAll(notes)
				said <- all
			}()

			prompt, err := (&app{in: pipe{stdin}, log: log}).readPrompt(strings.Fields(c.args), false)
			if err != nil {
				_, _ = io.WriteString(log, err.Error())
			}
			time.Sleep(time.Hour) // for a notice that should not come
			log.Close()
			if got := string(<-said); prompt != c.prompt || !strings.Contains(got, c.said) || c.said == "" && got != "" {
				t.Errorf("%+v: the prompt is %q, and it said %q", c, prompt, got)
			}
		})
	}
}
