package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/handlers/inbox"
	"github.com/h2c/h2c/internal/access"
	"github.com/h2c/h2c/internal/control"
	"github.com/h2c/h2c/internal/daemon"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/supervisor"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/terminal"
)

func (a *app) serve() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Run the inbox in the foreground", Args: cobra.NoArgs}
	overrides := settingsFlags(cmd)
	background := cmd.Flags().Bool("background", false, "report to the h2c that started this one")
	_ = cmd.Flags().MarkHidden("background")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		options := daemon.Options{Overrides: overrides(), Pinned: !*background, Ready: a.announce}
		if !*background {
			return a.runInbox(ctx, options)
		}

		// The starter reads to the end of stdout, so only the first report gets out.
		report := func(text any) {
			fmt.Println(text)
			os.Stdout.Close()
		}
		options.Ready = func(generated.Status) { report(control.Ready) }
		err := a.runInbox(ctx, options)
		if errors.Is(err, daemon.ErrRunning) {
			report(control.Ready)
			return nil
		}
		report(err)
		return err
	}
	return cmd
}

func (a *app) runInbox(ctx context.Context, options daemon.Options) error {
	p, err := project.At(a.dir)
	if err != nil {
		return err
	}
	if supervisor.Inside(string(p.Home)) {
		return handlers.ErrInsideTask
	}
	options.Project = p
	options.Log = slog.New(slog.NewTextHandler(a.log, nil))
	options.Handlers = func(tasks *store.Store, queue *task.Queue, guard *access.Guard) api.Handlers {
		return &inbox.Handlers{Project: p.Dir, Store: tasks, Queue: queue, Guard: guard}
	}
	return daemon.Run(ctx, options)
}

// announce shows the key only to a person: a service's output goes to a log.
func (a *app) announce(status generated.Status) {
	key := "in ~/.h2c/key"
	if p, err := project.At(a.dir); err == nil && terminal.Is(os.Stdout) {
		key, _ = access.NewKeys(p.Home).OwnerSecret()
	}
	_ = a.print(status, handlers.Describe(handlers.Headline(status), status, key))
}
