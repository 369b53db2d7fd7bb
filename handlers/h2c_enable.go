package handlers

import (
	"context"
	"errors"
	"fmt"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/access"
)

// H2CEnable opens the inbox and shows its own key. The owner's is good for every inbox, and must not reach a model or a log.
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
	report, err := h.open(ctx, p, settings)
	if err != nil {
		return result, nil, err
	}
	if report.Protocol < 2 { // it would take only the owner's key
		return result, nil, errors.New("the inbox runs h2c 1.0, which has no key of its own to show; disable and enable it to upgrade it")
	}
	result.Inbox = report.Annotated(p)

	keys := access.NewKeys(p.Home).At(p.ID())
	result.Key, err = keys.InboxSecret()
	if err != nil {
		return result, nil, err
	}
	if owner, _ := keys.OwnerSecret(); access.Weak(owner) {
		result.Inbox.Notes = append(result.Inbox.Notes, "The key in ~/.h2c/key, from the original h2c, is short. Rotate it with `h2c key rotate`.")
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
