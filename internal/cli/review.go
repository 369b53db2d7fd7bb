package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/task"
)

// A reviewer puts requests to the person at the terminal.
type reviewer struct {
	*remote
	keyboard *terminal.Keyboard
	leave    func() // stops following the task, and lets it run on
}

// reviewer returns nil if nobody is there.
func (r *remote) reviewer(leave func()) *reviewer {
	keyboard := terminal.FindKeyboard()
	if r.json || keyboard == nil {
		return nil
	}
	return &reviewer{r, keyboard, leave}
}

// review returns once the request is settled, here or elsewhere, or is left to others.
func (v *reviewer) review(outer context.Context, request api.PermissionRequest) {
	ctx, settled := context.WithCancel(outer)
	defer settled()
	inbox := v.Client
	if !stillPending(ctx, inbox, request) {
		return
	}
	go func() {
		defer settled()
		for ctx.Err() == nil && stillPending(ctx, inbox, request) {
			time.Sleep(500 * time.Millisecond)
		}
	}()

	ask := v.askQuestions
	if request.ToolName != task.QuestionTool {
		ask = v.newApproval(ctx, request).ask
	}
	for {
		answer := api.TaskPermissionArgs{TaskID: request.TaskID, RequestID: request.RequestID, Behavior: api.BehaviorAllow}
		if !ask(ctx, request, &answer) {
			fmt.Fprintln(v.log)
			return
		}
		err := v.retry(outer, func() error {
			_, err := v.TaskPermission(outer, answer)
			return err
		})
		if err == nil || outer.Err() != nil {
			return
		}
		fmt.Fprintln(v.log, "h2c:", err)
		if errors.Is(err, api.ErrNoPendingRequest) {
			return
		}
	}
}

// stillPending gives a request the benefit of the doubt while the inbox does not answer.
func stillPending(ctx context.Context, inbox *api.Client, request api.PermissionRequest) bool {
	task, err := peek(ctx, inbox, request.TaskID)
	return err != nil || slices.ContainsFunc(task.Pending, func(other api.PermissionRequest) bool {
		return other.RequestID == request.RequestID
	})
}

func (v *reviewer) askQuestions(ctx context.Context, request api.PermissionRequest, answer *api.TaskPermissionArgs) bool {
	var input struct {
		Questions []struct {
			Question string
			Options  []struct{ Label, Description string }
		}
	}
	_ = json.Unmarshal(request.Input, &input) // Claude Code has checked its shape

	answer.Answers = map[string]string{}
	for _, question := range input.Questions {
		fmt.Fprintln(v.log, terminal.Line(question.Question))
		for i, option := range question.Options {
			fmt.Fprintf(v.log, "  %d. %s: %s\n", i+1, terminal.Line(option.Label), terminal.Line(option.Description))
		}
		line, answered := v.keyboard.Ask(ctx, v.log, "A number, or your own answer: ")
		if !answered {
			return false
		}
		if n, err := strconv.Atoi(line); err == nil && 1 <= n && n <= len(question.Options) {
			line = question.Options[n-1].Label
		}
		answer.Answers[question.Question] = line
	}
	return true
}
