package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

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
	if len(words) == 0 || !strings.HasPrefix(words[0], "/") {
		return "", words
	}
	after := strings.TrimLeftFunc(words[0][1:], func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) || strings.ContainsRune("-_:.", r)
	})
	name, arguments := words[0][1:len(words[0])-len(after)], strings.TrimLeftFunc(after, unicode.IsSpace)
	switch {
	case name == "" || after != "" && arguments == after:
		return "", words
	case arguments == "":
		return name, words[1:]
	}
	return name, append([]string{arguments}, words[1:]...)
}
