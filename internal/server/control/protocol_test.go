package control

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func answer(line string, handlers []Handler, fromTask bool) string {
	conn := bytes.NewBufferString(line)
	Answer(conn, handlers, func() bool { return fromTask })
	return strings.TrimSpace(conn.String())
}

func TestATaskGetsOnlyTheStatus(t *testing.T) {
	handlers := []Handler{
		OpStatus.Handle(func(None) (Report, error) { return Report{}, errors.New("asked") }),
		OpStop.Handle(func(None) (Stopped, error) { return Stopped{}, errors.New("stopped") }),
	}
	for line, want := range map[string]string{`{"op":"status"}`: "asked", `{"op":"stop"}`: "a task may not control an inbox"} {
		if got := answer(line, handlers, true); got != `{"error":"`+want+`"}` {
			t.Errorf("%s got %s", line, got)
		}
	}
}

func TestRequestsOfOtherVersionsAreAnsweredOrNamed(t *testing.T) {
	handlers := []Handler{
		OpStop.Handle(func(None) (Stopped, error) { return Stopped{2}, nil }),
		OpInvite.Handle(func(i Invitation) (Invited, error) { return Invited{i.Project}, nil }),
		OpRevoke.Handle(func(node string) (None, error) { return None{}, errors.New("no " + node) }),
		OpPin.Handle(func(config.Overrides) (Report, error) { return Report{}, ErrStopped }),
	}
	named := fmt.Sprintf(". It speaks version %d of the control protocol, and this command version 99. Stop and start it to upgrade it.", Protocol)
	for line, want := range map[string]string{
		`{"op":"stop"}`: `{"interrupted":2}`,
		`{"op":"stop","protocol":99,"gently":true}`:             `{"interrupted":2}`,
		`{"op":"invite","invitation":{"project":"shop"}}`:       `{"token":"shop"}`,
		`{"op":"revoke","node":"mac"}`:                          `{"error":"no mac"}`,
		`{"op":"pin"}`:                                          ``,
		`{"op":"fly","protocol":99}`:                            `{"error":"the running process cannot fly: it has no such operation` + named + `"}`,
		`{"op":"invite","protocol":99,"invitation":{"uses":3}}`: `{"error":"the running process cannot invite: json: unknown field \"uses\"` + named + `"}`,
	} {
		if got := answer(line, handlers, false); got != want {
			t.Errorf("%s got %s, want %s", line, got, want)
		}
	}
}

func TestAnInboxOfVersion1IsReportedOnAndStopped(t *testing.T) {
	p, err := project.Find(sandbox.Enter(t).Project)
	sandbox.Must(t, err)
	sandbox.Must(t, p.Prepare())
	socket, err := Listen(p)
	sandbox.Must(t, err)
	defer socket.Close()
	const build = `"build":{"id":"","installed":"0001-01-01T00:00:00Z"}`
	go func() {
		for _, reply := range []string{
			`{"status":{"running":true,"project":"/p","version":"1.0.0","tasks":{"queued":0,"running":1,"waiting":0,"done":0,"failed":0}},` + build + `}`,
			`{` + build + `,"interrupted":1}`,
		} {
			conn, err := socket.Accept()
			if err != nil {
				return
			}
			_, _ = bufio.NewReader(conn).ReadString('\n')
			fmt.Fprintln(conn, reply)
			conn.Close()
		}
	}()

	status, err := Status(t.Context(), p)
	if err != nil || !status.Running || !strings.Contains(strings.Join(status.Notes, " "), "speaks version 1 ") {
		t.Errorf("the status is %+v, with %v", status, err)
	}
	if stopped, err := Stop(t.Context(), p); err != nil || stopped.Interrupted != 1 {
		t.Errorf("the stop gave %+v, with %v", stopped, err)
	}
}
