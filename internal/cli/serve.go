package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/handlers/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) serve(use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	overrides := a.settingsFlags(cmd)
	var background bool
	if !a.hub {
		cmd.Flags().BoolVar(&background, "background", false, "report to the h2c that started this one")
		_ = cmd.Flags().MarkHidden("background")
	}

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := untilSignal(cmd.Context(), syscall.SIGHUP)
		defer stop()
		options := server.Options{Overrides: overrides(), Pinned: !background, Ready: a.announce}
		if !background {
			return a.runDaemon(ctx, options)
		}

		// The starter reads to the end of stdout, so only the first report gets out.
		report := func(text any) {
			fmt.Println(text)
			os.Stdout.Close()
		}
		options.Ready = func(generated.Status) { report(control.Ready) }
		err := a.runDaemon(ctx, options)
		if errors.Is(err, control.ErrRunning) {
			report(control.Ready)
			return nil
		}
		report(err)
		return err
	}
	return cmd
}

func (a *app) runDaemon(ctx context.Context, options server.Options) error {
	p, err := handlers.OutsideTask(a.project())
	if err != nil {
		return err
	}
	options.Project, options.Open = p, a.work
	options.Log = slog.New(slog.NewTextHandler(a.log, nil))
	options.Handlers = func(tasks *store.Store, work server.Work, guard *access.Guard) api.Handlers {
		if hub, ok := work.(inbox.Hub); ok {
			return &inbox.Handlers{Hub: hub, Store: tasks, Queue: work, Guard: guard}
		}
		return &inbox.Handlers{Project: p.Dir, Store: tasks, Queue: work, Guard: guard}
	}
	err = server.Run(ctx, options)
	if a.hub && errors.Is(err, control.ErrRunning) {
		return errors.New("your hub is already running; `h2c-hub status` shows it")
	}
	return err
}

// announce shows the key only to a person: a service's output goes to a log.
func (a *app) announce(status generated.Status) {
	key := "in ~/.h2c/key"
	if p, err := a.project(); err == nil && terminal.Is(os.Stdout) {
		key, _ = access.NewKeys(p.Home).At(p.ID()).InboxSecret()
	}
	_ = a.print(status, a.describe(status, key))
}

func (a *app) describe(status generated.Status, key string) string {
	headline := handlers.Headline(status)
	if a.hub {
		headline = strings.Replace(headline, "h2c", "h2c-hub", 1)
	}
	return handlers.Describe(headline, status, key)
}
