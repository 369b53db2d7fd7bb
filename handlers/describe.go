package handlers

import (
	"fmt"
	"strings"

	"github.com/h2c/h2c/generated"
)

// Headline says in a few words whether an inbox runs.
func Headline(status generated.Status) string {
	if status.Running {
		return fmt.Sprintf("h2c running on :%d", status.Port)
	}
	return "h2c stopped"
}

// Describe puts all of a status into text, for clients that read no structured content.
func Describe(headline string, status generated.Status, key string) string {
	lines := []string{headline}
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("  %-13s%s", label+":", value))
		}
	}

	add("Directory", status.Project)
	add("Address", status.URL)
	add("Fingerprint", status.Fingerprint)
	add("Key", key)
	if status.Running {
		add("Version", fmt.Sprintf("%s (pid %d)", status.Version, status.PID))
	} else {
		add("Version", status.Version)
	}
	tasks := status.Tasks
	add("Tasks", fmt.Sprintf("%d running, %d waiting, %d queued, %d done, %d failed",
		tasks.Running, tasks.Waiting, tasks.Queued, tasks.Done, tasks.Failed))
	if visit := status.LastClient; visit != nil {
		add("Last client", visit.Address+" at "+visit.Time)
	}
	add("Billed to", status.Login)
	add("Paused", status.Paused)

	if status.Running {
		lines = append(lines, status.Access, status.Lifetime)
	}
	return strings.Join(append(lines, status.Notes...), "\n")
}
