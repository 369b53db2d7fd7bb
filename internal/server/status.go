package server

import (
	"fmt"
	"os"
	"runtime"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
)

func (d *daemon) status() generated.Status {
	d.mu.Lock()
	settings, front := d.settings, d.front
	d.mu.Unlock()

	status := generated.Status{
		Running: true, Project: d.Project.Dir, Version: control.Version, PID: int64(os.Getpid()),
		URL: front.URL(), Port: int64(front.Port), Fingerprint: front.Fingerprint,
		Access: whoGetsIn(d.Project, settings), Lifetime: d.lifetime.describe(),
		Paused: d.work.State().Paused, LastClient: d.visits.last.Load(),
	}
	note := func(format string, args ...any) { status.Notes = append(status.Notes, fmt.Sprintf(format, args...)) }

	var err error
	status.Tasks, err = control.Count(d.store)
	if err != nil {
		note("The tasks cannot be counted: %v", err)
	}
	if own := d.Project.DerivedPort(); settings.Port == 0 && int(status.Port) != own {
		note("Port %d was taken, so it has moved to port %d.", own, status.Port)
	}
	if config.Text(d.Project.Home) != d.configText {
		note("~/.h2c/config.yaml has changed since this started, and counts only after a restart.")
	}
	d.work.Describe(&status)
	return status
}

func whoGetsIn(p project.Project, settings config.Settings) string {
	start := "h2c enable"
	if p.IsHub() {
		start = "h2c-hub"
	}
	switch {
	case settings.HomeMode && runtime.GOOS == "linux":
		return "Only this machine can reach it, and your own programs need no key. To open it wider, unset H2C_HOME."
	case settings.HomeMode:
		return "Only this machine can reach it, with the key. To open it wider, unset H2C_HOME."
	case settings.Listen.IsLoopback():
		return "Only this machine can reach it, with the key. `" + start + " --lan` opens it to your network."
	case settings.TLS:
		return "Other machines can reach it, over TLS and with a key. `" + start + " --listen localhost` closes it to them."
	}
	return "Other machines can reach it, with a key. TLS is off, so anyone on the way can read the key."
}
