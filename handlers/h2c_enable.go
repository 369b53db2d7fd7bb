package handlers

import (
	"context"
	"errors"
	"fmt"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/access"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
)

// H2CEnable opens the inbox and shows its key.
func (h *Handlers) H2CEnable(ctx context.Context, args generated.H2CEnableArgs) (result generated.H2CEnableResult, _ toolserver.Content, err error) {
	p, err := h.ownersProject()
	if err != nil {
		return result, nil, err
	}
	settings := h.Settings
	if args.Lan {
		if err := confirmLAN(ctx, p); err != nil {
			return result, nil, err
		}
		settings = config.LAN()
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if result.Inbox, err = h.open(ctx, p, settings); err != nil {
		return result, nil, err
	}
	if result.Key, err = access.NewKeys(p.Home).OwnerSecret(); err != nil {
		return result, nil, err
	}
	if access.Weak(result.Key) {
		result.Inbox.Notes = append(result.Inbox.Notes, "This key, from the original h2c, is short. Rotate it with `h2c key rotate`.")
	}
	return result, toolserver.Text(Describe("h2c enabled", result.Inbox, result.Key)), nil
}

// confirmLAN asks the person, since a model can be talked into asking for anything.
func confirmLAN(ctx context.Context, p project.Project) error {
	_, err := generated.AskH2CEnableLan(ctx, fmt.Sprintf(
		"Open the h2c inbox of %s to other machines on your network? Anyone with a key could then run Claude Code here.", p.Dir))
	switch {
	case errors.Is(err, toolserver.ErrCannotAsk):
		return fmt.Errorf("this client cannot ask the user to confirm, so nothing was opened; the user can run `h2c enable --lan` in %s", p.Dir)
	case errors.Is(err, toolserver.ErrDeclined):
		return errors.New("the user declined, so nothing was opened")
	}
	return err
}
