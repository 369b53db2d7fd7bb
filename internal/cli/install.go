package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/claude/install"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
)

func (a *app) install() *cobra.Command {
	return a.installation("install", "Register h2c with Claude Code, with a /h2c command", install.Install)
}

func (a *app) uninstall() *cobra.Command {
	return a.installation("uninstall", "Undo install and the status bar; tasks and keys stay", install.Uninstall)
}

func (a *app) installation(use, short string, change func(context.Context, install.Options) ([]string, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	return a.asOwner(cmd, func(ctx context.Context, p project.Project, _ []string) error {
		settings, err := config.Load(p.Home, p.Dir, nil)
		if err != nil {
			return err
		}
		done, err := change(ctx, install.Options{Home: p.Home, Claude: settings.Claude})
		return errors.Join(err, a.print(map[string]any{"done": append([]string{}, done...)}, strings.Join(done, "\n")))
	})
}
