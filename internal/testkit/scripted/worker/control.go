package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A control is a request from the host.
type control struct {
	Subtype  string
	Hooks    map[string][]struct{ HookCallbackIDs []string }
	Mode     string
	Model    string
	Settings struct{ Permissions *rules }
}

type rules struct{ Allow, Ask, Deny []string }

func (p *process) control(id string, request control) {
	respond := func(response object) {
		response["request_id"] = id
		p.send(object{"type": "control_response", "response": response})
	}
	succeed := func(value object) { respond(object{"subtype": "success", "response": value}) }
	fail := func(code, text string) { respond(object{"subtype": "error", "error_code": code, "error": text}) }

	switch request.Subtype {
	case "initialize":
		p.locked(func() { p.hooks = request.Hooks })
		if sources, _ := p.account(); !p.switchedOn(MuteFile) {
			succeed(object{
				"account": sources, "pid": os.Getpid(), "claude_code_version": p.version(),
				"current_permission_mode": p.state().mode, "hooks_applied": true,
			})
		}
	case "set_permission_mode":
		modes := []string{"acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan"}
		if !slices.Contains(modes, request.Mode) {
			fail("invalid_mode", "Cannot set permission mode: must be one of "+strings.Join(modes, ", "))
			return
		}
		p.locked(func() { p.mode = request.Mode })
		succeed(object{"mode": request.Mode})
	case "set_model":
		p.locked(func() { p.model = request.Model })
		if p.prompted {
			p.emit(object{"type": "user", "isReplay": true, "parent_tool_use_id": nil, "message": object{
				"role": "user", "content": "<local-command-stdout>Set model to `" + request.Model + "`</local-command-stdout>",
			}})
		}
		succeed(object{"model": p.state().model})
	case "apply_flag_settings":
		if request.Settings.Permissions != nil { // it replaces what was applied before, and adds to --settings
			p.applied = *request.Settings.Permissions
		}
		respond(object{"subtype": "success"})
	case "list_permission_rules":
		succeed(object{"state": object{"rules": p.listRules()}})
	case "get_settings":
		succeed(object{"sources": []object{{"source": "flagSettings", "settings": json.RawMessage(p.settings)}}})
	case "get_hooks_listing", "register_repo_root":
		succeed(object{})
	case "get_session_cost":
		succeed(object{"text": fmt.Sprintf("Estimated cost:        $%.4f\n", float64(p.sessionMessages.Load())*Cost)})
	case "interrupt":
		p.host.withdrawAll(func() {
			succeed(object{"still_queued": []string{}})
			p.locked(func() { p.interrupt() })
		})
	default:
		fail("unsupported_request", "Unsupported control request subtype: "+request.Subtype)
	}
}

func (p *process) listRules() []object {
	list := []object{}
	add := func(behavior, source string, texts []string) {
		for _, rule := range texts {
			list = append(list, object{"behavior": behavior, "source": source, "rule": rule})
		}
	}
	add("allow", "flagSettings", slices.Concat(p.flagged.Allow, p.applied.Allow))
	add("allow", "cliArg", strings.FieldsFunc(p.allows, func(r rune) bool { return r == ',' }))
	add("ask", "flagSettings", slices.Concat(p.flagged.Ask, p.applied.Ask))
	add("deny", "flagSettings", slices.Concat(p.flagged.Deny, p.applied.Deny))
	return list
}
