package handlers

import (
	"context"
	"strings"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/claude/install"
	"github.com/h2c/h2c/internal/claude/statusline"
	"github.com/h2c/h2c/internal/home"
)

// H2CStatusBar attaches h2c to the user's status line, or gives them theirs back.
func (h *Handlers) H2CStatusBar(_ context.Context, args generated.H2CStatusBarArgs) (result generated.H2CStatusBarResult, _ toolserver.Content, err error) {
	p, err := h.ownersProject()
	if err != nil {
		return result, nil, err
	}

	on := args.Action == generated.H2CStatusBarArgsActionOn
	headline, apply := "h2c status bar OFF", statusline.Detach
	if on {
		headline, apply = "h2c status bar ON — attached to your status bar", attach
	}
	change, err := apply(p.Home, p.Dir)
	if err != nil {
		return result, nil, err
	}

	result = generated.H2CStatusBarResult{Enabled: on, Settings: change.Settings, Notes: change.Notes}
	lines := append([]string{headline, "  Settings: " + change.Settings}, change.Notes...)
	return result, toolserver.Text(strings.Join(lines, "\n")), nil
}

func attach(h home.Dir, project string) (statusline.Change, error) {
	executable, err := install.Executable(h)
	if err != nil {
		return statusline.Change{}, err
	}
	return statusline.Attach(h, executable, project)
}
