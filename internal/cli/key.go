package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/access"
)

func (a *app) key() *cobra.Command {
	scopes := []string{access.Read, access.Submit}
	add := a.keyCommand("add NAME", "Make a key, and show it this once", cobra.ExactArgs(1), func(keys *access.Keys, name string) error {
		secret, err := keys.Add(name, scopes)
		return a.showSecret(name, secret, err)
	})
	add.Flags().StringSliceVar(&scopes, "scopes", scopes, "what it may do: "+strings.Join(access.Scopes(), ", "))

	var inbox bool
	rotate := a.keyCommand("rotate [NAME]", "Replace a key, or else the owner's and every inbox's own", cobra.MaximumNArgs(1), func(keys *access.Keys, name string) error {
		if inbox {
			return a.rotateInboxKey(keys, name)
		}
		secret, err := keys.Rotate(name)
		return a.showSecret(name, secret, err)
	})
	rotate.Flags().BoolVar(&inbox, "inbox", false, "replace only this inbox's own key, which enabling shows")
	revoke := a.keyCommand("revoke NAME", "Remove a key", cobra.ExactArgs(1), func(keys *access.Keys, name string) error {
		if err := keys.Revoke(name); err != nil {
			return err
		}
		return a.print(map[string]string{"revoked": name}, fmt.Sprintf("Revoked %s.", name))
	})

	cmd := &cobra.Command{Use: "key", Short: "Manage named keys; a change counts at once, in every inbox", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // or a mistyped revoke would exit with 0
	cmd.AddCommand(add, a.keyCommand("list", "List the keys", cobra.NoArgs, a.listKeys), rotate, revoke)
	return cmd
}

func (a *app) keyCommand(use, short string, args cobra.PositionalArgs, run func(keys *access.Keys, name string) error) *cobra.Command {
	return a.asOwner(&cobra.Command{Use: use, Short: short, Args: args}, func(_ context.Context, p project.Project, args []string) error {
		return run(access.NewKeys(p.Home), append(args, access.Owner)[0])
	})
}

func (a *app) rotateInboxKey(keys *access.Keys, name string) error {
	if name != access.Owner {
		return errors.New("give a key's name or --inbox, not both")
	}
	p, err := a.nearest()
	if err != nil {
		return err
	}
	if !p.Known() { // or the key that was meant would stay good
		return fmt.Errorf("%s has had no inbox; run this in the project, or name it with -C", p.Dir)
	}
	secret, err := keys.At(p.ID()).RotateInbox()
	return a.showSecret(name, secret, err)
}

func (a *app) showSecret(name, secret string, err error) error {
	if err != nil {
		return err
	}
	return a.print(map[string]string{"name": name, "key": secret}, secret)
}

func (a *app) listKeys(keys *access.Keys, _ string) error {
	stored, err := keys.List()
	if err != nil {
		return err
	}
	listed, rows := []access.Key{}, [][]string{{"NAME", "SCOPES", "CREATED"}}
	for _, key := range stored {
		key.Digest = "" // it signs sessions
		listed = append(listed, key)
		rows = append(rows, []string{key.Name, strings.Join(key.Scopes, ","), key.Created.Local().Format(time.DateTime)})
	}
	return a.print(listed, table(rows))
}
