package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/clip"
)

func (a *app) commands() *cobra.Command {
	cmd := &cobra.Command{Use: "commands", Short: "List the skills and custom commands that run takes as /name", Args: cobra.NoArgs}
	var where api.CommandListArgs
	cmd.Flags().StringVar(&where.Project, "project", "", "on a hub with several, the project")
	cmd.Flags().StringVar(&where.Node, "node", "", "on a hub, the node to ask")

	return a.client(cmd, func(ctx context.Context, r *remote, _ []string) error {
		list, err := r.CommandList(ctx, where)
		if err != nil {
			return err
		}
		if len(list.Commands) == 0 {
			return r.print(list, "The project has no skills or custom commands.")
		}
		rows := [][]string{{"COMMAND", "DESCRIPTION"}}
		for _, command := range list.Commands {
			rows = append(rows, []string{"/" + command.Name + " " + clip.Text(command.ArgumentHint, 40), command.Description})
		}
		return r.print(list, table(rows))
	})
}

// cutCommand takes a leading /name off the words of a prompt. What is piped in never names a command.
func (r *remote) cutCommand(ctx context.Context, words []string, where api.CommandListArgs) (name string, rest []string, err error) {
	name, rest = cutSlashName(words)
	if name == "" {
		return "", words, nil
	}
	list, err := r.CommandList(ctx, where)
	_, noSuchPath := os.Lstat("/" + name)
	switch {
	case slices.ContainsFunc(list.Commands, func(c api.Command) bool { return c.Name == name }):
		return name, rest, nil
	case noSuchPath == nil || strings.Contains(name, "."):
		return "", words, nil
	case err != nil: // as when the node is offline; the name is checked when the task starts
		return name, rest, nil
	}
	return "", nil, fmt.Errorf("the project has no skill or custom command /%s: %s lists them, and --text sends the prompt as it is",
		name, r.suggest("commands"))
}

// cutSlashName returns no name unless the first word could be a command's.
func cutSlashName(words []string) (name string, rest []string) {
	if len(words) == 0 {
		return "", words
	}
	found := regexp.MustCompile(`(?s)^/([\pL\pM\p{Nd}_:.-]+)(?:[\s\pZ]+(.*))?$`).FindStringSubmatch(words[0])
	switch {
	case found == nil:
		return "", words
	case found[2] == "":
		return found[1], words[1:]
	}
	return found[1], append([]string{found[2]}, words[1:]...)
}
