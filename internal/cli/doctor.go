package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/cli/doctor"
	"github.com/h2c/h2c/internal/project"
)

func (a *app) doctor() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the set-up, and name each fix", Args: cobra.NoArgs}
	return a.asOwner(cmd, func(ctx context.Context, p project.Project, _ []string) error {
		findings := doctor.Examine(ctx, p)

		marks := map[doctor.Level]string{doctor.OK: "✓", doctor.Warning: "!", doctor.Problem: "✗"}
		var lines []string
		var outcome error
		for _, finding := range findings {
			lines = append(lines, fmt.Sprintf("%s %-13s %s", marks[finding.Level], finding.Check, finding.Detail))
			if finding.Fix != "" {
				lines = append(lines, fmt.Sprintf("  %-13s fix: %s", "", finding.Fix))
			}
			if finding.Level == doctor.Problem {
				outcome = exitError
			}
		}
		return cmp.Or(a.print(findings, strings.Join(lines, "\n")), outcome)
	})
}
