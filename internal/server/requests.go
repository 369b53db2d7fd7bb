package server

import (
	"errors"
	"net"
	"time"

	"github.com/h2c/h2c/internal/claude/supervisor"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/server/access/peer"
	"github.com/h2c/h2c/internal/server/control"
)

// serveControl serves the control socket until it is closed.
func (d *daemon) serveControl(socket *net.UnixListener) {
	for {
		conn, err := socket.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond) // out of file descriptors, for now
			continue
		}
		d.replies.Go(func() {
			defer conn.Close()
			d.answer(conn)
		})
	}
}

func (d *daemon) answer(conn *net.UnixConn) {
	_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
	var release func()
	handlers := append(d.work.Operations(),
		control.OpStatus.Handle(func(control.None) (control.Report, error) { return d.report() }),
		control.OpPin.Handle(func(settings config.Overrides) (control.Report, error) {
			return d.keepRunning(settings, func() {
				d.lifetime.pin()
				d.recordEnabled()
			})
		}),
		control.OpLease.Handle(func(settings config.Overrides) (control.Report, error) {
			return d.keepRunning(settings, func() { release = d.lifetime.lease() })
		}),
		control.OpStop.Handle(d.stopAndWait),
	)
	control.Answer(conn, handlers, func() bool { return d.isFromTask(conn) })
	if release != nil {
		control.AwaitHangUp(d.alive, conn)
		release()
	}
}

func (d *daemon) isFromTask(conn *net.UnixConn) bool {
	pid, err := peer.PID(conn)
	if err != nil {
		return false
	}
	inTask, _ := supervisor.Supervised(pid, string(d.Project.Home))
	return inTask
}

func (d *daemon) report() (control.Report, error) {
	if d.isStopping() {
		return control.Report{}, control.ErrStopped
	}
	return control.Report{Status: d.status(), Build: d.build, Protocol: control.Protocol}, nil
}

func (d *daemon) keepRunning(settings config.Overrides, hold func()) (control.Report, error) {
	if err := d.reconfigure(settings); err != nil {
		return control.Report{}, err
	}
	hold()
	return d.report()
}

func (d *daemon) stopAndWait(control.None) (control.Stopped, error) {
	d.stop()
	<-d.stopped
	return control.Stopped{Interrupted: int64(d.interrupted)}, nil
}

func (d *daemon) isStopping() bool { return d.alive.Err() != nil }
