package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/task"
)

// An approval is the dialogue about a tool call or a plan.
type approval struct {
	*reviewer
	question string
	options  []option
	edited   json.RawMessage // the input with the person's version of the plan
}

// An option is taken by its word, or by that word's first letter.
type option struct{ word, meaning string }

// newApproval shows a request, and the answers that it can get.
func (v *reviewer) newApproval(ctx context.Context, request api.PermissionRequest) *approval {
	a := &approval{reviewer: v, question: "Allow " + terminal.Line(request.ToolName) + "?"}
	isPlan := request.ToolName == task.PlanTool
	allow, deny := "allow it", "refuse it; a reason may follow"
	if isPlan {
		a.question, allow, deny = "Approve the plan?", "approve it", "send it back; a reason may follow"
	}

	a.options = []option{{"yes", allow}}
	if len(request.Rules) > 0 {
		a.options = append(a.options, option{"always", allow + ", and for the rest of the task " + strings.Join(request.Rules, ", ")})
	}
	if _, edits := editFields[request.ToolName]; (edits || isPlan) && v.mayAcceptEdits(ctx, request.TaskID) {
		a.options = append(a.options, option{"files", allow + ", and for the rest of the task all edits in the project"})
	}
	if isPlan {
		a.options = append(a.options, option{"edit", "change it in your editor"})
	}
	a.options = append(a.options, option{"no", deny}, option{"leave", "answer later, and leave the task waiting"})

	fmt.Fprint(v.log, v.describeRequest(ctx, request))
	var keys []string
	for _, o := range a.options {
		keys = append(keys, o.word[:1])
		fmt.Fprintf(v.log, "  %-8s %s\n", "["+o.word[:1]+"]"+o.word[1:], terminal.Line(o.meaning))
	}
	a.question += " [" + strings.Join(keys, "/") + "] "
	return a
}

// mayAcceptEdits reports whether the mode accept_edits would add only edits to a task's, and the owner allows it.
func (v *reviewer) mayAcceptEdits(ctx context.Context, id string) bool {
	task, _ := v.TaskGet(ctx, api.TaskGetArgs{TaskID: id})
	if task.PermissionMode != api.ModeApprove {
		return false
	}
	caps := v.capsOf(ctx, task.Node)
	return caps != nil && slices.Contains(caps.PermissionModes, api.ModeAcceptEdits)
}

// capsOf returns a node's caps, or the inbox's own. An older one does not tell, and changes no task's mode.
func (r *remote) capsOf(ctx context.Context, node string) *api.Caps {
	if node != "" {
		list, _ := r.NodeList(ctx, api.NodeListArgs{})
		if i := slices.IndexFunc(list.Nodes, func(n api.Node) bool { return n.Name == node }); i >= 0 {
			return list.Nodes[i].Caps
		}
	} else if overviews, err := r.OverviewStream(ctx, api.OverviewStreamArgs{}); err == nil {
		for first := range overviews {
			return first.Data.Caps
		}
	}
	return nil
}

func (a *approval) ask(ctx context.Context, request api.PermissionRequest, answer *api.TaskPermissionArgs) bool {
	for {
		line, answered := a.keyboard.Ask(ctx, a.log, a.question)
		if !answered {
			return false
		}
		word, reason := a.chosen(line)
		switch word {
		case "yes":
		case "always":
			answer.Always = request.Rules
		case "files":
			answer.PermissionMode = api.ModeAcceptEdits
		case "no":
			answer.Behavior, answer.Message = api.BehaviorDeny, reason
			return true
		case "leave":
			a.leave()
			return false
		case "edit":
			a.editPlan(request)
			continue
		default:
			continue
		}
		answer.UpdatedInput = a.edited
		return true
	}
}

// chosen returns the word of the option that a line names. Only a refusal takes more words: "yes, but…" is no yes.
func (a *approval) chosen(line string) (word, reason string) {
	typed, reason, _ := strings.Cut(line, " ")
	typed = strings.ToLower(strings.TrimRight(typed, ",:"))
	for _, o := range a.options {
		if (typed == o.word || typed == o.word[:1]) && (reason == "" || o.word == "no") {
			return o.word, strings.TrimSpace(reason)
		}
	}
	return "", ""
}

func (a *approval) editPlan(request api.PermissionRequest) {
	if a.edited != nil {
		request.Input = a.edited
	}
	plan, err := a.edit(inputOf(request).text("plan"))
	if err == nil {
		request.Input, err = inputWithPlan(plan)
	}
	if err != nil {
		fmt.Fprintln(a.log, "h2c: the plan stays as it was:", err)
		return
	}
	a.edited = request.Input
	fmt.Fprint(a.log, inputOf(request))
}

// edit returns a text as the person's editor leaves it.
func (a *approval) edit(text string) (string, error) {
	file, err := os.CreateTemp("", "h2c-plan-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := cmp.Or(err, file.Close()); err != nil {
		return "", err
	}
	if err := a.keyboard.Edit(file.Name()); err != nil {
		return "", err
	}
	return readTextFile(file.Name())
}

// inputWithPlan returns what to approve in place of Claude's plan.
func inputWithPlan(plan string) (json.RawMessage, error) {
	if strings.TrimSpace(plan) == "" {
		return nil, errors.New("the new plan is empty")
	}
	return json.Marshal(map[string]string{"plan": strings.ReplaceAll(plan, "\r\n", "\n")})
}
