package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
)

// callTool runs one of the four tools' handlers, and prints what it returns.
func callTool[Args, Result any](ctx context.Context, a *app, tool func(context.Context, Args) (Result, toolserver.Content, error), args Args) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result, content, err := tool(ctx, args)
	if err != nil {
		return err
	}
	return a.print(result, content.String())
}

// settingsFlags adds a flag for each setting, and returns a function that gives those that were used.
func (a *app) settingsFlags(cmd *cobra.Command) func() config.Overrides {
	flags := new(config.Default()).Flags()
	cmd.Flags().SortFlags = false
	lan := cmd.Flags().Bool("lan", false, "open it to other machines, over TLS; the same as --listen 0.0.0.0")
	flags.VisitAll(func(flag *pflag.Flag) {
		if config.Concerns(a.hub, flag.Name) {
			cmd.Flags().AddFlag(flag)
		}
	})
	cmd.MarkFlagsMutuallyExclusive("lan", "listen")

	return func() config.Overrides {
		overrides := config.Overrides{}
		if *lan {
			overrides = config.LAN()
		}
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				overrides[flag.Name] = flag.Value.String()
			}
		})
		return overrides
	}
}

func (a *app) enable() *cobra.Command {
	cmd := &cobra.Command{Use: "enable", Short: "Open this project's inbox, and show its address and key", Args: cobra.NoArgs}
	overrides := a.settingsFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h := &handlers.Handlers{Dir: a.dir, Shell: true, Settings: overrides()}
		return callTool(cmd.Context(), a, h.H2CEnable, generated.H2CEnableArgs{})
	}
	return cmd
}

func (a *app) disable() *cobra.Command {
	return &cobra.Command{
		Use:   "disable",
		Short: "Close the inbox now",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.nearest()
			if err != nil {
				return err
			}
			h := &handlers.Handlers{Dir: p.Dir}
			return callTool(cmd.Context(), a, h.H2CDisable, generated.H2CDisableArgs{})
		},
	}
}

func (a *app) status(short string) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: short, Args: cobra.NoArgs}
	var all bool
	if !a.hub {
		cmd.Flags().BoolVar(&all, "all", false, "show the inbox of every project")
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if all {
			return a.statusOfAll(cmd.Context())
		}
		p, err := a.nearest()
		if err != nil {
			return err
		}
		status, err := control.Status(cmd.Context(), p)
		if err != nil {
			return err
		}
		return a.print(status, a.describe(status, ""))
	}
	return cmd
}

func (a *app) statusOfAll(ctx context.Context) error {
	h, err := home.Find()
	if err != nil {
		return err
	}
	projects, err := project.All(h)
	if err != nil {
		return err
	}
	statuses, texts := []generated.Status{}, []string{}
	for _, p := range projects {
		status, err := control.Status(ctx, p)
		if err != nil {
			return err
		}
		statuses = append(statuses, status)
		texts = append(texts, a.describe(status, ""))
	}
	return a.print(statuses, cmp.Or(strings.Join(texts, "\n\n"), "No project has had an inbox."))
}

func (a *app) statusBar() *cobra.Command {
	return &cobra.Command{
		Use:       "status-bar on|off",
		Short:     "Show or hide h2c in Claude Code's status bar",
		ValidArgs: []string{"on", "off"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			h := &handlers.Handlers{Dir: a.dir}
			return callTool(cmd.Context(), a, h.H2CStatusBar, generated.H2CStatusBarArgs{Action: generated.H2CStatusBarArgsAction(args[0])})
		},
	}
}
