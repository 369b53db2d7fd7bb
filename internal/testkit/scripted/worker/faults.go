package worker

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// prepare does the steps that take effect when the prompt arrives.
func (t *turn) prepare(script scripted.Script) {
	for _, step := range script {
		switch step.Verb {
		case scripted.Linger:
			t.lingering.Store(true)
		case scripted.Mark:
			file, err := os.OpenFile(step.Text, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
			must(err)
			_, err = fmt.Fprintln(file, os.Getpid())
			must(errors.Join(err, file.Close()))
		}
	}
}

// perform does a step that no model could cause.
func (t *turn) perform(step scripted.Step) {
	unknown := func() { t.emit(object{"type": "scripted_unknown"}) }
	switch step.Verb {
	case scripted.Die:
		fmt.Fprintln(t.stderr, step.Text)
		t.exit(step.Code)
	case scripted.Line:
		const before, after = `{"type":"user","message":{"role":"user","content":[]},"tool_use_result":"`, `"}`
		fmt.Fprintln(t.stdout, before+strings.Repeat("x", max(0, step.N-len(before+after)))+after)
	case scripted.Junk:
		fmt.Fprintln(t.stdout, "this is not JSON")
		unknown()
	case scripted.Chatter:
		scripted.Repeat(t.ctx, step, unknown)
	}
}
