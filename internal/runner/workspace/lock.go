package workspace

import (
	"context"
	"time"
)

const (
	lockFile = "h2c.flock"          // in one of git's folders
	lockPoll = 5 * time.Millisecond // how often a lock that another holds is tried
)

// locked runs a step while no other h2c changes this repository. Git fails
// when it comes upon another git's half-made worktree.
func (r *Repo) locked(ctx context.Context, step func(context.Context) error) error {
	return lockFolder(ctx, r.commonDir, step)
}
