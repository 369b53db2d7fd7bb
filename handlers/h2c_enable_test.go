package handlers

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestEnablingShowsNoKeyThatAnOldInboxWouldRefuse(t *testing.T) {
	p, err := project.Find(sandbox.Enter(t).Project)
	sandbox.Must(t, err)
	sandbox.Must(t, p.Prepare())
	socket, err := control.Listen(p)
	sandbox.Must(t, err)
	defer socket.Close()
	go func() {
		conn, err := socket.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = bufio.NewReader(conn).ReadString('\n')
		fmt.Fprintln(conn, `{}`) // version 1 sends no number
	}()

	result, _, err := (&Handlers{Shell: true}).H2CEnable(t.Context(), generated.H2CEnableArgs{})
	if result.Key != "" || err == nil || !strings.Contains(err.Error(), "disable and enable") {
		t.Errorf("got the key %q, with %v", result.Key, err)
	}
}
