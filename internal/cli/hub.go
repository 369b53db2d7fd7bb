package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/control"
)

// HubMain is Main for h2c-hub. It is handed the hub, so that h2c does not link it.
func HubMain(open server.Opener) int {
	a := newApp(open)
	a.hub = true
	root := a.serve("h2c-hub", "One address for the h2c inboxes of many projects and machines")
	root.Long = root.Short + ".\nWithout a command, it runs in the foreground."
	return a.execute(root,
		group{"The hub", []*cobra.Command{a.serve("serve", "Run the hub in the foreground"), a.status("Show the hub's address, nodes and tasks"), a.open(), a.signOut(), a.connect()}},
		group{"Nodes", []*cobra.Command{a.invite(), a.nodes(), a.revoke()}},
		a.taskCommands(),
		a.worktreeCommands(),
		group{"Upkeep", []*cobra.Command{a.notify(), a.key(), a.prune()}},
	)
}

func (a *app) invite() *cobra.Command {
	cmd := &cobra.Command{Use: "invite", Short: "Print a token that lets one node join, once", Args: cobra.NoArgs}
	invitation := control.Invitation{Life: time.Hour}
	cmd.Flags().Var(config.Duration(&invitation.Life), "expires", "how long it is good for")
	cmd.Flags().StringVar(&invitation.Project, "project", "", "the only project that the node may serve")
	cmd.Flags().StringVar(&invitation.Address, "address", "", "the HOST[:PORT] that the node dials; with --nats, its URL for the cluster")

	return a.asOwner(cmd, func(ctx context.Context, hub project.Project, _ []string) error {
		invited, err := askRunning(ctx, hub, control.OpInvite, invitation)
		if err != nil {
			return err
		}
		if err := a.print(invited, invited.Token); err != nil || a.json {
			return err
		}
		fmt.Fprintf(a.log, "Within %s, in the node's project: h2c join TOKEN --project NAME\n", config.Written(invitation.Life))
		return nil
	})
}

func (a *app) revoke() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke NODE", Short: "Shut a node out now; the tasks that it has are lost", Args: cobra.ExactArgs(1)}
	return a.asOwner(cmd, func(ctx context.Context, hub project.Project, args []string) error {
		if _, err := askRunning(ctx, hub, control.OpRevoke, args[0]); err != nil {
			return err
		}
		return a.print(map[string]string{"revoked": args[0]}, fmt.Sprintf("Revoked %s.", args[0]))
	})
}
