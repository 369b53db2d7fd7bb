package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/claude/statusline"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
)

func (a *app) mcp() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the four tools on stdio",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serveMCP(cmd.Context()) },
	}
}

func (a *app) serveMCP(ctx context.Context) error {
	h := &handlers.Handlers{Dir: a.dir}
	if config.HomeMode() {
		h.AutoEnable(ctx, func(err error) { fmt.Fprintln(a.log, "h2c: the inbox was not started:", err) })
	}
	return generated.NewServer(h, toolserver.Options{}).ServeStdio(ctx)
}

func (a *app) statusline() *cobra.Command {
	var options statusline.Options
	cmd := &cobra.Command{
		Use:   "statusline",
		Short: "Print the status bar",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Not a.out: the user's own status line may have colours.
			return statusline.Print(cmd.Context(), os.Stdin, os.Stdout, options, a.inboxForBar)
		},
	}
	options.Bind(cmd.Flags())
	return cmd
}

// inboxForBar takes an inbox that does not answer at once for a stopped one.
func (a *app) inboxForBar(dir string) generated.Status {
	p, err := project.At(cmp.Or(a.dir, dir))
	if err != nil {
		return generated.Status{}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	report, err := control.OpStatus.Ask(ctx, p, control.None{})
	if err != nil {
		return generated.Status{}
	}
	return report.Status
}
