package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/server/webhook"
)

func (a *app) notify() *cobra.Command {
	cmd := &cobra.Command{Use: "notify", Short: "Send each webhook a test message, and say what it answered", Args: cobra.NoArgs}
	return a.asOwner(cmd, func(ctx context.Context, p project.Project, _ []string) error {
		enabled, _ := control.ReadEnabled(p) // public_url may have been a flag
		settings, err := config.Load(p.Home, p.Dir, enabled.Flags)
		if err != nil {
			return err
		}
		if len(settings.Webhooks) == 0 {
			return errors.New("~/.h2c/config.yaml has no webhooks for " + p.Dir)
		}
		trials, err := webhook.Try(ctx, p, settings)
		if err != nil {
			return err
		}

		rows := [][]string{{"HOST", "FORMAT", "ANSWER"}}
		for _, trial := range trials {
			rows = append(rows, []string{trial.Host, cmp.Or(trial.Format, "-"), trial.Answer})
			if !trial.Delivered {
				err = exitError
			}
		}
		return cmp.Or(a.print(trials, table(rows)), err)
	})
}
