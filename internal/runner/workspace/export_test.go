package workspace

import "context"

// ApplyUntilKilled leaves the checkout as an Apply would that was killed after
// some steps. It reports whether there were any more.
func (r *Repo) ApplyUntilKilled(ctx context.Context, w Worktree, taken int) (more bool, err error) {
	err = r.withScratch(ctx, w, func(ctx context.Context, tmp scratch) error {
		wk, err := r.gather(ctx, tmp, w)
		if err != nil {
			return err
		}
		m, err := r.merge(ctx, tmp, wk)
		if err != nil {
			return err
		}
		s, err := r.newSwap()
		if err != nil {
			return err
		}
		steps, err := s.prepare(ctx, tmp, m, w)
		if err != nil {
			return err
		}
		more = taken < len(steps)
		for _, step := range steps[:min(taken, len(steps))] {
			if err := s.take(step); err != nil {
				return err
			}
		}
		return nil
	})
	return more, err
}
