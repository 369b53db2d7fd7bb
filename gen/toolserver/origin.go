package toolserver

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// checkOrigin keeps web pages out: both those that call from another origin and those that rebind a name to loopback.
func (s *Server) checkOrigin(next http.Handler) http.Handler {
	if s.opts.SkipOriginChecks {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
		origin := r.Header.Get("Origin")
		switch {
		case local != nil && isLoopback(local.String()) && !isLoopback(r.Host):
			s.fail(w, r, ErrForbidden.Errorf("the Host %.100q is not this machine; use localhost or 127.0.0.1", r.Host))
		case origin != "" && !isOriginOf(origin, r.Host):
			s.fail(w, r, ErrForbidden.Errorf("pages from %.100q may not call this server", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func isOriginOf(origin, host string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Host != "" && strings.EqualFold(u.Host, host)
}
