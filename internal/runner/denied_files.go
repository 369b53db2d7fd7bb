package runner

import (
	"context"
	"encoding/json"
	"os"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/rules"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/runner/workspace"
)

// withholdDenied keeps the files that the owner's deny rules hide out of the task's patch.
// It notes them beside the baseline, for the next inbox should this one die.
func (r *run) withholdDenied(private rules.Files) {
	r.baseline.Withhold(private.Names)
	text, _ := json.Marshal(private)
	_ = os.WriteFile(r.runner.deniedFilesPath(r.task.ID), text, home.FileMode) // without it, everything is withheld
}

// ownerDenies goes by the owner's rules alone, so that a caller cannot hide a change.
func ownerDenies(config claude.Config) rules.Files {
	return rules.Named(config.OwnersRules, config.Anchors, "Read", rules.Deny)
}

// lastBaseline returns the one that a task had under the last inbox, if any, with the same files withheld.
func (rn *Runner) lastBaseline(ctx context.Context, id string) *workspace.Baseline {
	baseline, err := workspace.Resume(ctx, rn.Project.Path(baselines, id))
	if err != nil {
		return nil
	}
	var private rules.Files
	if text, _ := os.ReadFile(rn.deniedFilesPath(id)); json.Unmarshal(text, &private) == nil {
		baseline.Withhold(private.Names)
	} else {
		baseline.Withhold(func(string) bool { return true })
	}
	return baseline
}

func (rn *Runner) deniedFilesPath(id string) string { return rn.Project.Path(baselines, id+".denied") }
