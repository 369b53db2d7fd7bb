package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
)

// askRunning is op.Ask, with advice if nothing runs.
func askRunning[In, Out any](ctx context.Context, p project.Project, op control.Op[In, Out], in In) (Out, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := op.Ask(ctx, p, in)
	switch {
	case !errors.Is(err, control.ErrStopped):
		return out, err
	case p.IsHub():
		return out, errors.New("the hub is not running; `h2c-hub` starts it")
	}
	return out, fmt.Errorf("%s: %w; `h2c enable` starts it", p.Dir, err)
}

// tellIfRunning is askRunning for what only a running inbox needs to know.
func tellIfRunning[In any](ctx context.Context, p project.Project, op control.Op[In, control.None], in In) error {
	if _, err := askRunning(ctx, p, op, in); !errors.Is(err, control.ErrStopped) {
		return err
	}
	return nil
}

func isStopped(ctx context.Context, p project.Project) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err := control.OpStatus.Ask(ctx, p, control.None{})
	return errors.Is(err, control.ErrStopped)
}
