package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/toolserver/oauth"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
)

// A Guard stands before one inbox. Its server's ConnContext must be ConnContext.
type Guard struct {
	home     home.Dir
	keys     *Keys
	realm    string // sessions are good for this inbox only
	hosts    toolserver.Hosts
	keyless  bool
	auth     *toolserver.Auth // without OAuth it has no Issuer, and only refuses
	codes    codes
	throttle throttle
}

// NewGuard returns the guard of the inbox that realm stands for.
func NewGuard(h home.Dir, realm string, settings config.Settings) *Guard {
	g := &Guard{home: h, keys: NewKeys(h).At(realm), realm: realm, hosts: settings.Hosts, keyless: settings.HomeMode}
	g.auth, g.codes.issued = new(toolserver.Auth), map[string]code{}
	if settings.OAuthIssuer != "" {
		g.auth = oauth.New(settings.OAuthIssuer, settings.OAuthAudience, Read, Submit)
	}
	g.auth.Realm = "h2c"
	return g
}

// Metadata returns the handler for toolserver.MetadataPath and the paths below it, or nil without OAuth.
func (g *Guard) Metadata() http.Handler { return g.auth.Metadata() }

// Authenticate lets through only callers whom it knows, and puts each in the request's context.
func (g *Guard) Authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		link := linkOf(r)
		caller, err := g.identify(r, link)
		if err != nil {
			g.refuse(w, r, link.remote.Addr(), err)
			return
		}
		caller.Address, caller.inTask = link.remote.Addr().String(), link.fromOwnTask

		ctx, release := g.whileValid(With(r.Context(), caller), caller)
		defer release()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

var (
	errWrongKey     = api.ErrUnauthorized.Errorf("that key is not known here")
	errEndedSession = api.ErrUnauthorized.Errorf("that session has ended, or is not known here")
)

func (g *Guard) identify(r *http.Request, link *link) (Caller, error) {
	caller, err := g.check(r.Context(), credential(r))
	if err != nil && g.keyless && isProgram(r) && link.fromOwner(g.home) {
		return Caller{Caller: toolserver.Caller{ID: localUser, Scopes: Scopes()}, Name: localUser}, nil
	}
	return caller, err
}

func credential(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return strings.TrimSpace(password)
	}
	return toolserver.BearerToken(r)
}

func (g *Guard) check(ctx context.Context, secret string) (Caller, error) {
	var key *Key
	var session string
	var err error
	switch {
	case secret == "":
		return Caller{}, toolserver.ErrNoToken
	case strings.HasPrefix(secret, sessionPrefix):
		session = secret
		key, err = g.checkSession(secret)
	case strings.HasPrefix(secret, codePrefix):
		key, err = g.keys.byDigest(g.codes.redeem(secret))
	case g.auth.Issuer != "" && !strings.HasPrefix(secret, keyPrefix):
		return g.checkToken(ctx, secret)
	default:
		key, err = g.keys.byDigest(digest(secret))
	}
	if err != nil {
		return Caller{}, api.ErrUnauthorized.Errorf("the inbox cannot read its keys; its owner should run `h2c doctor`")
	}
	if key == nil && session != "" {
		return Caller{}, errEndedSession
	}
	if key == nil {
		return Caller{}, errWrongKey
	}
	return Caller{Caller: toolserver.Caller{ID: key.Digest, Scopes: key.Scopes}, Name: key.Name, key: key, session: session}, nil
}

// stillValid reports whether what let a caller in would still do so.
func (g *Guard) stillValid(c Caller) bool {
	var key *Key
	switch {
	case c.session != "":
		key, _ = g.checkSession(c.session)
	case c.key != nil:
		key, _ = g.keys.byDigest(c.key.Digest)
	default:
		return c.Expires.IsZero() || time.Now().Before(c.Expires)
	}
	return key != nil
}

func (g *Guard) checkToken(ctx context.Context, secret string) (Caller, error) {
	token, err := g.auth.Check(ctx, secret)
	if err != nil {
		return Caller{}, err
	}
	token.ID = "oauth:" + token.ID
	token.Scopes = slices.DeleteFunc(Scopes(), func(scope string) bool { return !token.Has(scope) })
	return Caller{Caller: token, Name: token.ID}, nil
}

// whileValid ends a stream or a long poll when its caller's key is revoked or its session ends.
func (g *Guard) whileValid(ctx context.Context, caller Caller) (context.Context, func()) {
	const interval = 500 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(interval, func() {
		defer cancel()
		for ticks := time.Tick(interval); g.stillValid(caller); {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	})
	return ctx, func() { timer.Stop(); cancel() }
}

func (g *Guard) refuse(w http.ResponseWriter, r *http.Request, from netip.Addr, why error) {
	if !errors.Is(why, toolserver.ErrNoToken) && !g.throttle.slow(r.Context(), from) {
		w.Header().Set("Retry-After", "5")
		toolserver.WriteError(w, http.StatusTooManyRequests, api.ErrTooManyAttempts, "too many wrong keys from this address; the right one still works")
		return
	}

	if isProgram(r) { // a browser would ask for the key itself, and then send it unasked
		w.Header().Set("WWW-Authenticate", `Basic realm="h2c"`)
	}
	if toolserver.CodeOf(why) == api.ErrUnauthorized {
		why = fmt.Errorf("%w. This needs a key: send one as a Bearer token or as the Basic password. The owner's is in ~/.h2c/key", why)
	}
	g.auth.Refuse(w, r, why)
}
