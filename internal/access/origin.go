package access

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/toolserver"
	api "github.com/h2c/h2c/generated/inbox"
)

// SameSite keeps other web sites from using the inbox through a browser: by
// Origin, and on loopback by Host, which gives away a name rebound to 127.0.0.1.
func (g *Guard) SameSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var why string
		if linkOf(r).local.Addr().IsLoopback() && !g.ownHost(r) {
			why = fmt.Sprintf("the Host %.100q is not this machine; behind a reverse proxy, add it to the hosts setting", r.Host)
		} else if origin, sent := r.Header["Origin"]; sent && !g.ownOrigin(origin[0], r.Host) {
			why = fmt.Sprintf("pages from %.100q may not use this inbox", origin[0])
		}
		if why != "" {
			toolserver.WriteError(w, http.StatusForbidden, api.ErrForbidden, why)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *Guard) ownHost(r *http.Request) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil && ip.IsLoopback() {
		return true
	}
	if strings.EqualFold(name, "localhost") || g.named(name) || g.named(r.Host) {
		return true
	}
	// A machine's own name often leads to loopback, and under TLS no name can be rebound.
	machine, _ := os.Hostname()
	return r.TLS != nil && strings.EqualFold(name, machine)
}

func (g *Guard) ownOrigin(origin, host string) bool {
	page, err := url.Parse(origin)
	return err == nil && page.Host != "" && (strings.EqualFold(page.Host, host) || g.named(page.Host))
}

func (g *Guard) named(host string) bool {
	return slices.ContainsFunc(g.hosts, func(ours string) bool { return strings.EqualFold(ours, host) })
}
