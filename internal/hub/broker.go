package hub

import (
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/server/certificate"
	"github.com/h2c/h2c/internal/server/front"
)

const defaultNodePort = 9191

// A broker is the hub's connection to NATS: to a cluster, or to a server in this process.
type broker struct {
	js  jetstream.JetStream
	url string // that nodes dial

	// Only the built-in server has these.
	server   *server.Server
	listener net.Listener
	port     int
	pin      string
}

func (h *Hub) openBroker(saved roster) (_ *broker, err error) {
	b := &broker{url: relay.WithoutLogins(h.Settings.NATS), port: saved.Port}
	options := []nats.Option{
		nats.Name("h2c hub"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5 * time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { h.complain(err, "using NATS") }),
	}
	if h.Settings.NATS == "" {
		own := relay.NewCredential(h.id)
		if err = b.listen(h, len(saved.Members) > 0); err == nil {
			err = b.embed(h, own)
		}
		options = append(options, nats.InProcessServer(b.server), nats.UserInfo(own.ID, own.Password()))
	} else {
		options = append(options, relay.Login(h.Settings.NATSLogin))
	}
	if err == nil {
		b.js, err = relay.Connect(h.Settings.NATS, options...)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// listen opens the nodes' port, which may move only while no node knows it. It
// speaks TLS even on loopback, so that a node's pin holds wherever the hub listens later.
func (b *broker) listen(h *Hub, known bool) error {
	own, err := certificate.Own(h.Project.Home)
	if err != nil {
		return err
	}
	settings := h.Settings
	port := cmp.Or(settings.NodePort, b.port, defaultNodePort)
	listener, err := front.Listen(settings.Listen, port)
	if err != nil && settings.NodePort == 0 && !known {
		listener, err = front.Listen(settings.Listen, 0)
	}
	if err != nil {
		return fmt.Errorf("port %d, which nodes dial, cannot be opened (%w); free it, or set node_port", port, err)
	}

	b.listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{own}, MinVersion: tls.VersionTLS13})
	b.port, b.pin = listener.Addr().(*net.TCPAddr).Port, certificate.Fingerprint(own.Leaf)
	b.url = "nats://" + netip.AddrPortFrom(front.Reachable(settings.Listen), uint16(b.port)).String()
	return nil
}

// embed starts a server that opens no port of its own, of any kind.
func (b *broker) embed(h *Hub, own relay.Credential) (err error) {
	b.server, err = server.NewServer(&server.Options{
		ServerName: "h2c-hub", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: h.Project.Path(), SyncAlways: true,
		CustomClientAuthentication: authenticator{h, own}, AuthTimeout: relay.Patience.Seconds(),
	})
	if err != nil {
		return err
	}
	b.server.SetLogger(serverLog{h.Log.With("from", "nats")}, false, false)
	b.server.Start()
	if !b.server.ReadyForConnections(time.Minute) {
		return errors.New("the built-in NATS server did not start; the log says why")
	}
	return nil
}

// urlAt returns what a node dials that knows the broker under this address.
func (b *broker) urlAt(address string) (string, error) {
	if address == "" || b.server == nil {
		return cmp.Or(address, b.url), nil
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), strconv.Itoa(b.port)
	}
	dialled := "nats://" + net.JoinHostPort(host, port)
	if parsed, err := url.Parse(dialled); err != nil || host == "" || "nats://"+parsed.Host != dialled {
		return "", fmt.Errorf("%q is not an address such as hub.example.com or 192.168.1.5:%d", address, b.port)
	}
	return dialled, nil
}

// accept lets nodes in, until the listener is closed.
func (b *broker) accept(hub string) {
	if b.listener == nil {
		return
	}
	for {
		conn, err := b.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(50 * time.Millisecond) // out of file descriptors, for now
		default:
			go b.proxy(conn.(*tls.Conn), hub)
		}
	}
}

func (b *broker) proxy(outer *tls.Conn, hub string) {
	defer outer.Close()
	_ = outer.SetDeadline(time.Now().Add(relay.Patience))
	if outer.Handshake() != nil || outer.SetDeadline(time.Time{}) != nil {
		return
	}
	inner, err := b.server.InProcessConn()
	if err != nil {
		return
	}
	defer inner.Close()
	go func() {
		_ = screen(inner, outer, relay.Replies(hub))
		inner.Close()
	}()
	_, _ = io.Copy(outer, inner)
}

// mend replaces a stream of the built-in server that has failed a write, as on a
// full disk, for it would never take another. The Ledger makes up for its contents.
func (b *broker) mend(ctx context.Context, hub string) (err error) {
	for _, lane := range lanes() {
		name := lane.Stream(hub)
		if b.server != nil && isBroken(b.server.Healthz(&server.HealthzOptions{Account: server.DEFAULT_GLOBAL_ACCOUNT, Stream: name})) {
			_ = b.js.DeleteStream(ctx, name) // the last attempt may have got this far
			err = errors.Join(err, lane.Prepare(ctx, b.js, hub))
		}
	}
	return err
}

// isBroken does not count the status "error": the server gives that whenever it takes over a millisecond to find itself ready.
func isBroken(stream *server.HealthStatus) bool { return stream.Status == "unavailable" }

// expel closes the connections that were made with a credential.
func (b *broker) expel(id string) {
	if b.server == nil {
		return
	}
	if found, err := b.server.Connz(&server.ConnzOptions{User: id, Username: true}); err == nil {
		for _, conn := range found.Conns {
			_ = b.server.DisconnectClientByID(conn.Cid) // it may have gone already
		}
	}
}

func (b *broker) close() {
	if b.listener != nil {
		b.listener.Close()
	}
	if b.js != nil {
		b.js.Conn().Close()
	}
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
}

// An authenticator lets the hub do anything on the built-in server, and a member use its own subjects.
type authenticator struct {
	hub *Hub
	own relay.Credential
}

func (a authenticator) Check(client server.ClientAuthentication) bool {
	login := client.GetOpts()
	credential, user := a.own, &server.User{Username: login.Username}
	if login.Username != a.own.ID {
		m := a.hub.member(login.Username)
		if m == nil {
			return false
		}
		publish, subscribe := m.Credential.Subjects(m.joined())
		credential = m.Credential
		user.Permissions = &server.Permissions{
			Publish: &server.SubjectPermission{Allow: publish}, Subscribe: &server.SubjectPermission{Allow: subscribe},
		}
	}
	if subtle.ConstantTimeCompare([]byte(login.Password), []byte(credential.Password())) != 1 {
		return false
	}
	client.RegisterUser(user)
	return true
}

// serverLog passes on the server's warnings and errors.
type serverLog struct{ *slog.Logger }

func (l serverLog) Warnf(format string, args ...any)  { l.Warn(fmt.Sprintf(format, args...)) }
func (l serverLog) Errorf(format string, args ...any) { l.Error(fmt.Sprintf(format, args...)) }
func (l serverLog) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
func (serverLog) Noticef(string, ...any)              {}
func (serverLog) Debugf(string, ...any)               {}
func (serverLog) Tracef(string, ...any)               {}
