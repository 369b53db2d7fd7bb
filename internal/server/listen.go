package server

import (
	"errors"
	"fmt"
	"maps"
	"net"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/front"
)

// listen opens the port that the user set, or else the one that callers know, or else any.
func (d *daemon) listen(settings config.Settings) (net.Listener, error) {
	if settings.Port != 0 {
		listener, err := front.Listen(settings.Listen, settings.Port)
		if err != nil {
			return nil, fmt.Errorf("port %d, which you set, cannot be opened (%w); free it or set another", settings.Port, err)
		}
		return listener, nil
	}

	if port := d.Project.RememberedPort(); port != 0 {
		if listener, err := front.Listen(settings.Listen, port); err == nil {
			return listener, nil
		}
	}
	if listener, err := front.Listen(settings.Listen, d.Project.DerivedPort()); err == nil {
		d.remember(0)
		return listener, nil
	}
	for {
		listener, err := front.Listen(settings.Listen, 0)
		if err != nil {
			return nil, fmt.Errorf("no port can be opened on %s: %w", settings.Listen, err)
		}
		if port := listener.Addr().(*net.TCPAddr).Port; port < project.FirstPort || port > project.LastPort {
			d.remember(port)
			return listener, nil
		}
		defer listener.Close() // it is another project's; held meanwhile so that it is not offered again
	}
}

func (d *daemon) remember(port int) {
	if port == d.Project.RememberedPort() {
		return
	}
	if err := d.Project.RememberPort(port); err != nil {
		d.Log.Warn("remembering the port", "error", err)
	}
}

// openFront makes d.front one for these settings, unless it fails.
func (d *daemon) openFront(settings config.Settings) error {
	listener, err := d.listen(settings)
	if err != nil {
		return err
	}
	opened, err := front.New(listener, d.Project.Home, settings)
	if err == nil {
		d.front, d.settings = opened, settings
	}
	return err
}

func (d *daemon) serveFront() {
	guard := access.NewGuard(d.Project.Home, d.Project.ID(), d.settings)
	d.front.Serve(front.Options{
		Hub: d.Project.IsHub(), Guard: guard, Log: d.Log,
		Handlers: d.Handlers(d.store, d.work, guard), Metrics: d.work.Metrics(), Visited: d.visits.record,
	})
}

// reconfigure moves the running inbox to another address, and leaves its tasks alone.
func (d *daemon) reconfigure(changes config.Overrides) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	overrides := config.Overrides{}
	maps.Copy(overrides, d.Overrides)
	if listen, moves := changes["listen"]; moves && listen != overrides["listen"] {
		delete(overrides, "tls") // plain HTTP was asked for on another network
	}
	for name, value := range changes {
		if old, had := overrides[name]; (!had || old != value) && !config.IsNetworkSetting(name) {
			return fmt.Errorf("the inbox is already running, and --%s cannot change now; run `h2c disable` first", name)
		}
		overrides[name] = value
	}
	if maps.Equal(overrides, d.Overrides) || d.isStopping() {
		return nil
	}
	settings, err := config.Load(d.Project.Home, d.Project.Dir, overrides)
	if err != nil {
		return err
	}

	d.front.Close()
	err = d.openFront(settings)
	if err == nil {
		d.Overrides = overrides
	} else if again := d.openFront(d.settings); again != nil {
		d.stop()
		return errors.Join(err, again)
	}
	d.serveFront()
	return err
}
