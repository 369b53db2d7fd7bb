package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A RefusalError is a result that a worker gave in place of starting.
type RefusalError struct{ Result Result }

func (e *RefusalError) Error() string { return e.Result.Text }

func (w *Worker) initialize(ctx context.Context, launch Launch) (version string, err error) {
	hook := func(name string) []object {
		return []object{{"hookCallbackIds": []string{name}, "timeout": int(launch.Patience.Seconds())}}
	}
	var reply struct {
		Version string  `json:"claude_code_version"`
		Account Account `json:"account"`
	}
	hooks := object{beforeToolHook: hook(beforeToolHook), promptHook: hook(promptHook)}
	if err := w.call(ctx, object{"subtype": "initialize", "hooks": hooks}, &reply); err != nil {
		return "", err
	}
	w.Account = reply.Account
	if !launch.Guards.empty() {
		err = w.verify(ctx, launch.Guards.Rules.Deny)
	}
	return reply.Version, err
}

// DenyRules returns those in effect, from every source.
func (w *Worker) DenyRules(ctx context.Context) (rules []string, err error) {
	var reply struct {
		State struct {
			Rules []struct {
				Behavior    string `json:"behavior"`
				Rule        string `json:"rule"`
				NotInEffect bool   `json:"notInEffect"`
			} `json:"rules"`
		} `json:"state"`
	}
	err = w.call(ctx, object{"subtype": "list_permission_rules"}, &reply)
	for _, rule := range reply.State.Rules {
		if rule.Behavior == "deny" && !rule.NotInEffect {
			rules = append(rules, rule.Rule)
		}
	}
	return rules, err
}

// verify makes sure that our settings took effect: Claude Code drops them all, without a word, if it dislikes one.
func (w *Worker) verify(ctx context.Context, deny []string) error {
	inEffect, err := w.DenyRules(ctx)
	if err != nil {
		return err
	}
	for _, rule := range slices.Concat(stateRules, deny) {
		// The others are as the owner wrote them, and may be skipped or renamed as they would be anywhere.
		ours := slices.Contains(stateRules, rule) || strings.HasPrefix(rule, "Read(//") || strings.HasPrefix(rule, "Edit(//")
		if ours && !slices.Contains(inEffect, rule) {
			return fmt.Errorf("the owner's settings were not accepted by Claude Code, which lacks the deny rule %s", rule)
		}
	}
	return nil
}

// call makes a control request between turns, when no other message matters.
func (w *Worker) call(ctx context.Context, request object, reply any) error {
	id := w.request(request)
	for {
		message, err := w.next(ctx)
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case startHook:
			w.RanStartHooks = true
		case Result:
			return &RefusalError{m}
		case response:
			if m.RequestID != id {
				continue
			}
			if m.Subtype != "success" {
				return fmt.Errorf("the request %s was refused by Claude Code: %s", request["subtype"], m.Error)
			}
			if m.Body == nil {
				return nil
			}
			return json.Unmarshal(m.Body, reply)
		}
	}
}

func (w *Worker) next(ctx context.Context) (Message, error) {
	select {
	case message, ok := <-w.messages:
		if !ok {
			return nil, w.Exit()
		}
		return message, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (w *Worker) request(request object) (id string) {
	w.requests++
	id = "h2c-" + strconv.Itoa(w.requests)
	w.send(object{"type": "control_request", "request_id": id, "request": request})
	return id
}

// Clear makes a new worker read CLAUDE.md and the state of git at its first prompt, however late that comes.
func (w *Worker) Clear(ctx context.Context) error {
	w.send(object{"type": "user", "message": object{"role": "user", "content": "/clear"}})
	for {
		message, err := w.next(ctx)
		switch m := message.(type) {
		case nil:
			return err
		case startHook:
			w.RanStartHooks = true
		case Result:
			if m.Ending != Completed && m.Ending != Stopped { // it calls no model
				return &RefusalError{m}
			}
			return nil
		}
	}
}
