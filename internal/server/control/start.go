package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
)

// Ready is what `h2c serve --background` prints once an inbox answers. Anything else is why none does.
const Ready = "ready"

// Pin is OpPin, and starts an inbox first if there is none.
func Pin(ctx context.Context, p project.Project, settings config.Overrides) (Report, error) {
	report, conn, err := startAndAsk(ctx, p, OpPin, settings)
	if err != nil {
		return report, err
	}
	return report, conn.Close()
}

// Lease is like Pin, but holds the inbox only until release is called or this process ends.
func Lease(ctx context.Context, p project.Project, settings config.Overrides) (_ Report, release func(), _ error) {
	report, conn, err := startAndAsk(ctx, p, OpLease, settings)
	if err != nil {
		return report, nil, err
	}
	return report, keepLease(project.Project{Dir: p.Dir, Home: p.Home}, conn), nil // it has no former place now
}

func startAndAsk(ctx context.Context, p project.Project, op Op[config.Overrides, Report], settings config.Overrides) (Report, net.Conn, error) {
	p, err := FollowMove(ctx, p)
	if err != nil {
		return Report{}, nil, err
	}
	for range 3 { // an inbox that is there may be just leaving
		report, conn, err := op.exchange(ctx, p, settings)
		if !errors.Is(err, ErrStopped) {
			return report, conn, err
		}
		if err := spawn(ctx, p, settings); err != nil {
			return report, nil, err
		}
	}
	return Report{}, nil, fmt.Errorf("the inbox stopped as soon as it had started; its log is %s", p.Log())
}

func spawn(ctx context.Context, p project.Project, settings config.Overrides) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := openLog(p)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(self, "serve", "--background", "-C", p.Dir)
	for name, value := range settings {
		cmd.Args = append(cmd.Args, "--"+name+"="+value)
	}
	cmd.Stderr, cmd.SysProcAttr = log, detached()
	report, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("starting the inbox: %w", err)
	}

	defer context.AfterFunc(ctx, func() { report.Close() })()
	said, _ := io.ReadAll(report)
	go func() { _ = cmd.Wait() }() // so that it leaves no zombie
	switch text := strings.TrimSpace(string(said)); text {
	case Ready:
		return nil
	case "":
		return fmt.Errorf("the inbox did not start; its log is %s", p.Log())
	default:
		return errors.New(text)
	}
}

func openLog(p project.Project) (*os.File, error) {
	if err := p.Prepare(); err != nil {
		return nil, err
	}
	const large = 10 << 20
	if info, err := os.Stat(p.Log()); err == nil && info.Size() > large {
		_ = os.Rename(p.Log(), p.Log()+".old")
	}
	return os.OpenFile(p.Log(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, home.FileMode)
}
