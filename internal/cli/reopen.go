package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
)

func (a *app) reopen() *cobra.Command {
	cmd := &cobra.Command{Use: "reopen", Short: "Open each inbox that you have enabled and not disabled, as after a reboot", Args: cobra.NoArgs}
	return a.asOwner(cmd, func(ctx context.Context, here project.Project, _ []string) error {
		projects, err := project.All(here.Home)
		statuses, lines, problems := []generated.Status{}, []string{}, []error{err}
		for _, p := range projects {
			enabled, err := control.ReadEnabled(p)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			var status generated.Status
			if err == nil {
				status, err = enableAgain(ctx, p, enabled)
			}
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w\n`%s` stops trying it", p.Dir, err, shellquote.Join("h2c", "-C", p.Dir, "disable")))
				continue
			}
			statuses, lines = append(statuses, status), append(lines, p.Dir+" is open at "+status.URL)
		}
		failure := errors.Join(problems...)
		if len(lines) == 0 && failure == nil {
			lines = []string{"No inbox is enabled."}
		}
		return cmp.Or(a.print(statuses, strings.Join(lines, "\n")), failure)
	})
}

// enableAgain runs `h2c enable` as it was run before, which leaves a running inbox alone.
func enableAgain(ctx context.Context, p project.Project, enabled control.Enabled) (generated.Status, error) {
	var result generated.H2CEnableResult
	if p.Gone() {
		return result.Inbox, errors.New("this directory is gone")
	}
	self, err := os.Executable()
	if err != nil {
		return result.Inbox, err
	}
	cmd := exec.CommandContext(ctx, self, "enable", "--json", "-C", p.Dir)
	for name, value := range enabled.Flags {
		cmd.Args = append(cmd.Args, "--"+name+"="+value)
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, recorded := enabled.Env[name]
		return recorded
	})
	for name, value := range enabled.Env {
		if value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if _, err := os.Stat(enabled.Dir); err == nil {
		cmd.Dir = enabled.Dir
	}

	printed, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(strings.TrimPrefix(string(failed.Stderr), "h2c: ")))
	}
	if err == nil {
		err = json.Unmarshal(printed, &result)
	}
	return result.Inbox, err
}
