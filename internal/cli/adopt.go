package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/handlers"
	"github.com/h2c/h2c/internal/hub/node"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
)

func (a *app) adopt() *cobra.Command {
	return &cobra.Command{
		Use:   "adopt OLD_DIR",
		Short: "Take over the tasks of this project's former place",
		Long: "Take over the tasks of this project's former place, and its membership of a hub.\n" +
			"`h2c enable` does that by itself after a move within one disk. `h2c status --all` lists the places.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			here, err := handlers.OutsideTask(project.At(a.dir))
			if err != nil {
				return err
			}
			former, err := project.Named(here.Home, args[0])
			if err != nil {
				return err
			}
			if former.Dir == here.Dir {
				return errors.New("that is this project; run this in its new place")
			}
			if !former.Gone() && !isStopped(cmd.Context(), former) {
				return fmt.Errorf("%s is still there, and its inbox runs; disable that first", former.Dir)
			}
			if err := removeEmptyState(cmd.Context(), here); err != nil {
				return err
			}
			here.Former = former.Dir
			if _, err := control.FollowMove(cmd.Context(), here); err != nil {
				return err
			}
			return a.print(map[string]string{"project": here.Dir, "adopted": former.Dir},
				fmt.Sprintf("The tasks of %s are now those of %s. `h2c enable` opens its inbox.", former.Dir, here.Dir))
		},
	}
}

// removeEmptyState removes the state of a project that has nothing to lose.
func removeEmptyState(ctx context.Context, p project.Project) error {
	if !p.Known() {
		return nil
	}
	lock, err := control.Acquire(ctx, p)
	if err != nil {
		return err
	}
	err = store.Visit(p.Database(), func(tasks *store.Store) error {
		if latest, err := tasks.List("", 0, 1); err != nil || len(latest) > 0 {
			return cmp.Or(err, errors.New("this project has tasks of its own, which would be lost; `h2c prune --older-than 0` removes them"))
		}
		if joined, err := node.Membership(tasks); err != nil || joined != nil {
			return cmp.Or(err, errors.New("this project has joined a hub; run `h2c leave` first"))
		}
		return nil
	})
	_ = lock.Close()
	if err != nil && !errors.Is(err, store.ErrNoTasks) {
		return err
	}
	return os.RemoveAll(p.Path())
}
