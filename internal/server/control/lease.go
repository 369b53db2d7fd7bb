package control

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/h2c/h2c/internal/project"
)

// keepLease keeps a lease until release is called. If the inbox dies, it starts no
// other, but takes a lease on the next one that somebody does start.
func keepLease(p project.Project, conn net.Conn) (release func()) {
	ctx, release := context.WithCancel(context.Background())
	go func() {
		for {
			if conn != nil {
				AwaitHangUp(ctx, conn)
			}
			select {
			case <-time.After(time.Second): // less than an inbox waits without a lease
				_, conn, _ = OpLease.exchange(ctx, p, nil)
			case <-ctx.Done():
				return
			}
		}
	}()
	return release
}

// AwaitHangUp closes a lease's connection, once the other side has or ctx ends.
func AwaitHangUp(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_ = conn.SetReadDeadline(time.Time{})
	_, _ = io.Copy(io.Discard, conn)
}
