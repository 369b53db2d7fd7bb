package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A signer signs in at an inbox that restarts before each request.
type signer struct {
	t     *testing.T
	home  home.Dir
	owner string
}

func newSigner(t *testing.T) signer {
	s := signer{t: t, home: home.Dir(t.TempDir())}
	owner, err := NewKeys(s.home).OwnerSecret()
	sandbox.Must(t, err)
	s.owner = owner
	return s
}

func (s signer) guard() *Guard { return NewGuard(s.home, "shop", config.Settings{}) }

func (s signer) caller(secret string) Caller {
	s.t.Helper()
	caller, err := s.guard().check(s.t.Context(), secret)
	sandbox.Must(s.t, err)
	return caller
}

func (s signer) signIn(key string) string {
	s.t.Helper()
	session, err := s.guard().NewSession(s.caller(key))
	sandbox.Must(s.t, err)
	return session
}

// released signs a session as h2c 1.0 did.
func (s signer) released(life time.Duration) string {
	claim := fmt.Sprintf("h2c-session.%d.", time.Now().Add(life).Unix())
	mac := hmac.New(sha256.New, []byte(digest(s.owner)))
	mac.Write([]byte(claim + "shop"))
	return claim + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (s signer) want(works bool, secrets ...string) {
	s.t.Helper()
	for _, secret := range secrets {
		if _, err := s.guard().check(s.t.Context(), secret); (err == nil) != works {
			s.t.Errorf("%s: got %v, and should work: %v", secret, err, works)
		}
	}
}

func TestSigningOutEndsThatSessionAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // so all of them begin in the same second
		s := newSigner(t)
		kept := []string{s.signIn(s.owner), s.released(time.Hour), s.owner}
		for _, session := range []string{s.signIn(s.owner), s.released(2 * time.Hour)} {
			caller := s.caller(session)
			sandbox.Must(t, s.guard().EndSession(caller))
			s.want(false, session, session+"=", session+".", "h2c-session.+"+session[len(sessionPrefix):])
			if s.guard().stillValid(caller) {
				t.Error("its streams stay open")
			}
		}
		s.want(true, append(kept, s.signIn(s.owner))...)

		time.Sleep(sessionLife)
		s.want(false, kept[:2]...)
		sandbox.Must(t, s.guard().EndSession(s.caller(s.signIn(s.owner))))
		if endings, _ := os.ReadDir(s.guard().endings()); len(endings) != 1 {
			t.Errorf("the endings of expired sessions are kept: %v", endings)
		}
	})
}

func TestOnlyTheOwnerEndsAllSessions(t *testing.T) {
	s := newSigner(t)
	key, err := NewKeys(s.home).Add("phone", Scopes())
	sandbox.Must(t, err)
	if err := s.guard().EndAllSessions(s.caller(key)); !errors.Is(err, api.ErrForbidden) {
		t.Errorf("another key: %v", err)
	}

	ended := []string{s.released(time.Hour)}
	for range 2 {
		ended = append(ended, s.signIn(key), s.signIn(s.owner))
		g := s.guard()
		code, err := g.NewCode(s.caller(key), "")
		sandbox.Must(t, err)
		sandbox.Must(t, g.EndAllSessions(s.caller(s.signIn(s.owner))))
		if _, err := g.check(t.Context(), code); err == nil {
			t.Error("an unused code still works")
		}
		s.want(false, ended...)
		s.want(true, key, s.owner, s.signIn(key))
	}
}

func TestASessionCannotRenewItself(t *testing.T) {
	s := newSigner(t)
	for _, session := range []string{s.signIn(s.owner), s.released(time.Hour)} {
		_, another := s.guard().NewSession(s.caller(session))
		_, code := s.guard().NewCode(s.caller(session), "")
		if !errors.Is(another, api.ErrForbidden) || !errors.Is(code, api.ErrForbidden) {
			t.Errorf("%s: got %v and %v", session, another, code)
		}
	}
}

func TestSessionsAsReleasedIn1_1AreStillRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock is before their expiry
		s := signer{t: t, home: home.Dir(t.TempDir())}
		sandbox.Must(t, os.CopyFS(string(s.home), fstest.MapFS{
			"key":                      {Data: []byte("h2c_" + strings.Repeat("0123456789abcdef", 4))},
			"ended-sessions/shop/salt": {Data: []byte("SALT")},
			"ended-sessions/shop/949276800.77352b6b007175d2675ebe1d36959a85e55f6b4b72987bbcce4c6093ec70fbe7": {},
		}))
		s.want(true, "h2c-session.949276800.KEPT.GLtUgzA4UottbHXbHT9WEDNF5Rhat3RLj3qPVPRsjyY")
		s.want(false, "h2c-session.949276800.ENDED.fDZ2hWfEuoSJGTT0-DYXWY0BIeeQRStuO7k0Kv0cBrQ")
	})
}
