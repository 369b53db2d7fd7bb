package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/hub/node"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) join() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join [TOKEN]",
		Short: "Make this project's inbox a node of a hub",
		Long: "Make this project's inbox a node of a hub, and enable it. Without TOKEN, the token is stdin.\n" +
			"From then on the hub's callers can run tasks here, within your caps and deny rules.",
		Args: cobra.MaximumNArgs(1),
	}
	var profile relay.Profile
	cmd.Flags().StringArrayVar(&profile.Projects, "project", nil, "the project's name on the hub (default: the directory's); may be repeated")
	cmd.Flags().StringSliceVar(&profile.Labels, "label", nil, "something that a task may ask of its node; may be repeated")
	cmd.Flags().StringVar(&profile.Name, "name", "", "the node's name (default: the machine's)")
	var login config.NATSLogin
	login.AddFlags(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		invitation, err := readToken(args)
		if err != nil {
			return err
		}
		if invitation.Pin != "" && login != (config.NATSLogin{}) {
			return errors.New("this hub uses no NATS cluster, so its token is all the login that a node needs")
		}
		invitation.Login = login
		p, err := handlers.OutsideTask(a.project())
		if err != nil {
			return err
		}
		profile.Host, _ = os.Hostname()
		if profile.Projects == nil {
			profile.Projects = []string{p.Name()}
		}
		profile, err = joinAndEnable(cmd.Context(), p, invitation, profile)
		if err != nil {
			return err
		}
		return a.print(profile, fmt.Sprintf("Joined as %s, for %s. The inbox takes the hub's tasks whenever it runs; `h2c leave` undoes that.",
			profile.Name, strings.Join(profile.Projects, ", ")))
	}
	return cmd
}

func readToken(args []string) (relay.Credential, error) {
	if len(args) > 0 && args[0] != "-" {
		return relay.ParseToken(args[0])
	}
	if terminal.Is(os.Stdin) {
		fmt.Fprint(os.Stderr, "Token: ")
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		return relay.ParseToken(line)
	}
	text, err := readText(os.Stdin)
	if err != nil {
		return relay.Credential{}, fmt.Errorf("reading the token: %w", err)
	}
	return relay.ParseToken(text)
}

// joinAndEnable joins first, so that a bad token opens no inbox.
func joinAndEnable(ctx context.Context, p project.Project, invitation relay.Credential, profile relay.Profile) (relay.Profile, error) {
	if err := p.Prepare(); err != nil {
		return profile, err
	}
	tasks, err := store.Open(p.Database())
	if err != nil {
		return profile, err
	}
	profile, err = node.Join(ctx, tasks, invitation, profile)
	if err := errors.Join(err, tasks.Close()); err != nil {
		return profile, err
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err = tellIfRunning(ctx, p, control.OpRelink, control.None{})
	if err == nil {
		_, err = control.Pin(ctx, p, nil)
	}
	if err != nil {
		err = fmt.Errorf("it has joined as %s, but takes no tasks until `h2c enable` works: %w", profile.Name, err)
	}
	return profile, err
}

func (a *app) leave() *cobra.Command {
	cmd := &cobra.Command{Use: "leave", Short: "Stop being a node of the hub", Args: cobra.NoArgs}
	force := cmd.Flags().Bool("force", false, "even with the hub's tasks in hand, or the hub out of reach")
	return a.asOwner(cmd, func(ctx context.Context, p project.Project, _ []string) error {
		err := store.Visit(p.Database(), func(tasks *store.Store) error {
			name, hubKnows, err := node.Leave(ctx, tasks, *force)
			if err != nil {
				return err
			}
			text := "Left the hub."
			if !hubKnows {
				text += fmt.Sprintf(" It could not be told, so run `h2c-hub revoke` for %s there.", name)
			}
			return errors.Join(tellIfRunning(ctx, p, control.OpRelink, control.None{}), a.print(map[string]any{"left": name, "hub_knows": hubKnows}, text))
		})
		if errors.Is(err, store.ErrNoTasks) {
			return node.ErrNotJoined
		}
		return err
	})
}

func (a *app) nodes() *cobra.Command {
	cmd := &cobra.Command{Use: "nodes", Short: "List a hub's nodes", Args: cobra.NoArgs}
	return a.client(cmd, func(ctx context.Context, r *remote, _ []string) error {
		list, err := r.NodeList(ctx, api.NodeListArgs{})
		if err != nil {
			return err
		}
		rows := [][]string{{"NAME", "PROJECTS", "LABELS", "LOAD", "LAST CONTACT", "STATE"}}
		for _, n := range list.Nodes {
			state := "online"
			if !n.Online {
				state = "offline"
			} else if n.Paused != "" {
				state = "paused: " + n.Paused
			}
			rows = append(rows, []string{n.Name, strings.Join(n.Projects, ","), strings.Join(n.Labels, ","),
				fmt.Sprintf("%d/%d", n.Running, n.Slots), time.UnixMilli(n.LastContact).Format(time.DateTime), state})
		}
		return r.print(list, table(rows))
	})
}
