// Package front serves the task API over HTTP: REST, MCP and the console, behind one guard.
package front

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/h2c/h2c/gen/toolserver"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/certificate"
	"github.com/h2c/h2c/internal/server/console"
)

// Options are what a Front serves.
type Options struct {
	Hub      bool
	Guard    *access.Guard
	Handlers api.Handlers
	Metrics  http.Handler        // if there are any
	Visited  func(access.Caller) // called for each request that is let in
	Log      *slog.Logger
}

// A Front is an HTTP server.
type Front struct {
	Port        int
	Fingerprint string // of its certificate, if it speaks TLS

	listen   netip.Addr
	listener net.Listener
	server   *http.Server
	hangUp   context.CancelFunc
}

// New takes over a listener, and closes it if it fails. Nothing is answered before Serve.
func New(listener net.Listener, h home.Dir, settings config.Settings) (*Front, error) {
	requests, hangUp := context.WithCancel(context.Background())
	f := &Front{
		Port:     listener.Addr().(*net.TCPAddr).Port,
		listen:   settings.Listen,
		listener: listener,
		hangUp:   hangUp,
		server: &http.Server{
			BaseContext:    func(net.Listener) context.Context { return requests },
			ConnContext:    access.ConnContext,
			ReadTimeout:    toolserver.BodyTimeout, // the API's handlers extend it while a body keeps coming
			IdleTimeout:    2 * time.Minute,
			MaxHeaderBytes: 64 << 10,
		},
	}
	if !settings.SpeaksTLS() {
		return f, nil
	}
	own, err := certificateOf(h, settings)
	if err != nil {
		f.Close()
		return nil, err
	}
	f.Fingerprint = certificate.Fingerprint(own.Leaf)
	f.server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{own}}
	return f, nil
}

// Serve answers requests until the Front is closed. It returns at once.
func (f *Front) Serve(options Options) {
	f.server.Handler, f.server.ErrorLog = routes(options), slog.NewLogLogger(options.Log.Handler(), slog.LevelDebug)
	if f.server.TLSConfig == nil {
		go func() { _ = f.server.Serve(f.listener) }() // it ends only when closed
	} else {
		go func() { _ = f.server.ServeTLS(f.listener, "", "") }()
	}
}

// certificateOf returns the one in the settings, or else the self-signed one.
func certificateOf(h home.Dir, settings config.Settings) (tls.Certificate, error) {
	if settings.TLSCert == "" {
		return certificate.Own(h)
	}
	own, err := tls.LoadX509KeyPair(settings.TLSCert, settings.TLSKey)
	if err != nil {
		return own, fmt.Errorf("tls_cert and tls_key: %w", err)
	}
	return own, nil
}

func routes(options Options) http.Handler {
	guard := options.Guard
	adapted := toolserver.Options{
		Authorize:        access.Authorize,
		Logger:           options.Log,
		SkipOriginChecks: true,                      // the guard checks the console's requests too
		BodyMemory:       2 * toolserver.MaxMessage, // the store writes one at a time anyway
	}
	if !options.Hub {
		adapted.Describe = withoutHubs
	}
	server := api.NewServer(options.Handlers, adapted)
	private := func(next http.Handler, overMCP bool) http.Handler {
		return guard.Authenticate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			caller := access.From(r.Context())
			options.Visited(caller)
			if overMCP {
				caller.OverMCP = true
				r = r.WithContext(access.With(r.Context(), caller))
			}
			next.ServeHTTP(w, r)
		}))
	}

	rest := server.RESTHandler()
	mux := http.NewServeMux()
	mux.Handle("/", private(rest, false))
	mux.Handle("/mcp", private(server.StreamableHandler(), true))
	mux.Handle("/sse", private(server.SSEHandler(), true))
	mux.Handle("/health", rest)
	if options.Metrics != nil {
		mux.Handle("/metrics", private(forReaders(options.Metrics), false))
	}
	console.Console{Hub: options.Hub}.Mount(mux)
	if metadata := guard.Metadata(); metadata != nil {
		mux.Handle(toolserver.MetadataPath, metadata)
		mux.Handle(toolserver.MetadataPath+"/", metadata)
	}
	return guard.SameSite(mux)
}

func forReaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := access.Authorize(r.Context(), access.Read); err != nil {
			toolserver.WriteError(w, http.StatusForbidden, api.ErrForbidden, err.Error())
			return
		}
		next.ServeHTTP(w, r)
	})
}

// URL is the Front's address as a caller would write it now: a laptop's changes.
func (f *Front) URL() string {
	address := netip.AddrPortFrom(Reachable(f.listen), uint16(f.Port)).String()
	if f.Fingerprint != "" {
		return "https://" + address
	}
	return "http://" + address
}

// Refuse closes the port. Requests in progress go on.
func (f *Front) Refuse() { f.listener.Close() }

// Close closes the port, gives requests in progress a moment, and ends them.
func (f *Front) Close() {
	f.Refuse()
	hangUp := time.AfterFunc(200*time.Millisecond, f.hangUp)
	defer hangUp.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_ = f.server.Shutdown(ctx)
	f.server.Close()
	f.hangUp()
}
