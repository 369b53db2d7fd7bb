package server_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// Not parallel, so that no other test's inbox has the port.
func TestPortIsDerivedOrMovesAndIsRemembered(t *testing.T) {
	u := newUser(t)
	derived := project.Project{Dir: u.Project}.DerivedPort()
	squatter, err := net.Listen("tcp", net.JoinHostPort(loopback(), fmt.Sprint(derived)))
	if err == nil {
		squatter.Close()
		r := start(u)
		Want(t, "port", r.status().Port, int64(derived))
		sandbox.Must(t, r.stop())
		squatter, err = net.Listen("tcp", net.JoinHostPort(loopback(), fmt.Sprint(derived)))
		sandbox.Must(t, err)
		defer squatter.Close()
	}

	_, err = tryStart(u, true, "port", fmt.Sprint(derived))
	WantText(t, fmt.Sprint(err), "which you set")
	r := start(u)
	moved := r.status()
	WantText(t, Encode(moved.Notes), fmt.Sprintf("Port %d was taken", derived))
	if project.FirstPort <= moved.Port && moved.Port <= project.LastPort {
		t.Errorf("it moved to %d, which belongs to another project", moved.Port)
	}

	_, err = control.OpPin.Ask(t.Context(), r.project, config.Overrides{"port": fmt.Sprint(derived)})
	WantText(t, fmt.Sprint(err), "which you set")
	r.OK("/v1/tasks", "")
	sandbox.Must(t, r.stop())
	Want(t, "port after a restart", start(u).status().Port, moved.Port)
}

func TestNothingInTheProjectConfiguresTheInbox(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, name := range []string{"config.yaml", ".h2c/config.yaml", ".h2c.yaml"} {
		u.Write(name, "max_concurrent: none")
	}
	r := start(u)
	u.Write("~/.h2c/config.yaml", "warm: 0")
	WantText(t, Encode(r.status().Notes), "config.yaml has changed")
}

func TestALeaseHoldsTheInboxThatReplacesItsOwn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	first := start(u)
	_, release, err := control.Lease(t.Context(), first.project, nil)
	sandbox.Must(t, err)
	defer release()
	sandbox.Must(t, first.stop())

	second, err := tryStart(u, false)
	sandbox.Must(t, err)
	second.Create("@@hang") // so that it waits, however slow the machine is
	sandbox.Eventually(t, "it is held", func() bool { return strings.Contains(second.status().Lifetime, "or close Claude Code") })
}

func TestAnInboxIsStillFoundJustAfterItsSocketOrAllOfItsStateHasGone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, lost := range []func(project.Project) string{control.Socket, func(p project.Project) string { return string(p.Home) }} {
		r := start(u)
		r.Speaking(r.Create("@@hang"))
		sandbox.Must(t, os.RemoveAll(lost(r.project)))
		if _, err := control.Stop(t.Context(), r.project); !errors.Is(err, control.ErrStopped) { // which it may just have done by itself
			sandbox.Must(t, err)
		}
		WantText(t, fmt.Sprint(r.stop()), "the inbox stopped, because ", "was deleted, moved or replaced")
	}
	r := start(u)
	r.Done(r.Create("it starts again"))
}
