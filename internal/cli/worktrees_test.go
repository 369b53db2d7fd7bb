package cli

import (
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
)

func TestAnApplySaysWhatItChangedAndWhatItLeft(t *testing.T) {
	const left = "Left in the worktree, since git does not track them or you have written over them:\n  b\nThe worktree is /w"
	for want, done := range map[string]api.TaskWorktreeResult{
		"The checkout already has this work.":           {},
		"Changed in the checkout:\n  a":                 {Files: []string{"a"}},
		"Changed in the checkout:\n  a\n" + left:        {Files: []string{"a"}, Left: []string{"b"}},
		"Nothing was changed in the checkout.\n" + left: {Left: []string{"b"}},
	} {
		done.Worktree.Path = "/w"
		if got := describeApplied(done); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
