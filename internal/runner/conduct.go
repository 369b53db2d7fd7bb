package runner

import (
	"cmp"
	"errors"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/task"
)

// seeThrough takes a task from the step that gives its worker something to do to its final event.
func (t *turn) seeThrough(begin func() error) {
	err := begin()
	if err == nil {
		err = t.conduct()
	}
	if errors.Is(err, errSuspended) {
		t.closeWorker()
		return
	}
	if err != nil {
		t.outcome.Failure = failureFrom(err)
		for id := range t.tools { // which were cut short, and have no result
			t.noteUnapproved(t.call(id))
		}
	}
	t.finish()
}

// conduct takes a task whose worker has its prompt through as many turns as it needs:
// for messages, for a check that fails, and after a usage limit. It returns nil if the task is done.
func (t *turn) conduct() error {
	for {
		err := t.follow()
		more := true
		switch {
		case t.metLimit():
			err = t.sitOutLimit()
		case err == nil:
			more, err = t.afterAnswer()
		}
		if err != nil || !more {
			return err
		}
	}
}

// afterAnswer either gives Claude more to do, or seals the task and returns its verdict.
func (t *turn) afterAnswer() (more bool, _ error) {
	if t.abort != nil { // the answer was ahead of a cancel, and is the last
		return false, t.checkOutput()
	}
	if more, err := t.send(""); more || err != nil {
		return more, err
	}
	feedback, verdict := t.check()
	switch failure, _ := errors.AsType[*task.Failure](verdict); {
	case verdict == nil && feedback != "":
		return t.send(feedback + t.withdrawOutput())
	case verdict != nil && (failure == nil || failure.Code != api.FailureCheckFailed):
		return false, verdict
	}

	// A message that has come meanwhile gets its turn, whatever the verdict would have been.
	for {
		if more, err := t.send(""); more || err != nil {
			return more, err
		}
		if t.task.Seal(false) {
			return false, cmp.Or(verdict, t.checkOutput())
		}
	}
}
