package oauth_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/toolserver/oauth"
)

const resource = "https://notes.test/mcp"

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() crypto.Signer { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// An issuer answers for http.DefaultClient, so that no request leaves the process and the clock can be fake.
type issuer struct {
	url, metadataPath string
	keys              map[string]crypto.Signer
	down              bool
	fetches           int
}

func newIssuer(t *testing.T, url, metadataPath string) *issuer {
	i := &issuer{url: url, metadataPath: metadataPath, keys: map[string]crypto.Signer{"k": newKey()}}
	http.DefaultClient.Transport = i
	t.Cleanup(func() { http.DefaultClient.Transport = nil })
	return i
}

func (i *issuer) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	switch {
	case i.down:
		w.WriteHeader(http.StatusBadGateway)
	case r.URL.Path == i.metadataPath:
		must(w.Write(must(json.Marshal(object{"issuer": i.url, "jwks_uri": "https://login.test/keys"}))))
	case r.URL.Path == "/keys":
		i.fetches++
		keys := []any{object{"kty": "from the future"}, jose.JSONWebKey{KeyID: "shared", Key: sharedSecret}}
		for id, key := range i.keys {
			keys = append(keys, jose.JSONWebKey{KeyID: id, Key: key.Public()})
		}
		must(w.Write(must(json.Marshal(object{"keys": keys}))))
	default:
		w.WriteHeader(http.StatusNotFound)
	}
	return w.Result(), nil
}

var sharedSecret = []byte(strings.Repeat("x", 32))

func (i *issuer) sign(algorithm jose.SignatureAlgorithm, id string, key any, changes object) string {
	claims := object{"iss": i.url, "aud": resource, "sub": "alice", "scope": "read write", "exp": time.Now().Add(24 * time.Hour).Unix()}
	maps.Copy(claims, changes)
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: jose.JSONWebKey{KeyID: id, Key: key}}, nil))
	return must(must(signer.Sign(must(json.Marshal(claims)))).CompactSerialize())
}

func (i *issuer) token(changes object) string { return i.sign(jose.ES256, "k", i.keys["k"], changes) }

const accepted = "alice [read write]"

func wantCheck(t *testing.T, auth *toolserver.Auth, token, want string) {
	t.Helper()
	caller, err := auth.Check(t.Context(), token)
	got := fmt.Sprint(caller.ID, " ", caller.Scopes)
	if err != nil {
		got = fmt.Sprintf("(%s) %v", toolserver.CodeOf(err), err)
	}
	if !strings.HasPrefix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, "https://login.test/", "/.well-known/openid-configuration")
		i.keys["rsa"], i.keys["ed"] = must(rsa.GenerateKey(rand.Reader, 1024)), ed25519.NewKeyFromSeed(sharedSecret)
		auth, now := oauth.New("https://login.test", resource), time.Now().Unix()
		const invalid, forged, noJWT = "(unauthorized) the token is not valid: ", "(unauthorized) the token was not signed", "(unauthorized) the token is not a JWT"
		for token, want := range map[string]string{
			i.token(nil): accepted,
			i.sign(jose.RS256, "rsa", i.keys["rsa"], nil):                   accepted,
			i.sign(jose.PS384, "rsa", i.keys["rsa"], nil):                   accepted,
			i.sign(jose.EdDSA, "", i.keys["ed"], nil):                       accepted,
			i.token(object{"aud": []string{"other", resource + "/"}}):       accepted,
			i.token(object{"nbf": now + 60}):                                accepted,
			i.token(object{"scope": "", "scp": []string{"read", "write"}}):  accepted,
			i.token(object{"scope": []string{"read"}, "scp": "write"}):      accepted,
			i.token(object{"scope": nil, "scp": nil}):                       "alice []",
			i.token(object{"sub": nil, "client_id": "robot", "Sub": "bob"}): "robot",

			i.token(object{"sub": ""}):                      invalid + "it has no sub",
			i.token(object{"exp": nil}):                     invalid + "it has no exp",
			i.token(object{"exp": now - 1}):                 "(unauthorized) the token has expired",
			i.token(object{"nbf": now + 3600}):              invalid + "its nbf",
			i.token(object{"aud": "https://notes.test"}):    invalid + "it is for",
			i.token(object{"aud": nil}):                     invalid,
			i.token(object{"iss": "https://other.test"}):    invalid + "it is from",
			i.sign(jose.ES256, "k", newKey(), nil):          forged,
			i.sign(jose.ES256, "rsa", i.keys["k"], nil):     forged,
			i.sign(jose.HS256, "shared", sharedSecret, nil): noJWT,
			"eyJhbGciOiJub25lIn0.e30.":                      noJWT, // its alg is none
			"opaque":                                        noJWT,
		} {
			wantCheck(t, auth, token, want)
		}
		if caller := must(auth.Check(t.Context(), i.token(object{"tenant": "a"}))); caller.Claims["tenant"] != "a" {
			t.Errorf("the claims are %v", caller.Claims)
		}
	})
}

func TestMetadataIsFoundWhereClientsFindIt(t *testing.T) {
	for _, path := range []string{
		"/a/.well-known/openid-configuration", "/.well-known/openid-configuration/a", "/.well-known/oauth-authorization-server/a",
	} {
		i := newIssuer(t, "https://login.test/a", path)
		wantCheck(t, oauth.New(i.url, resource), i.token(nil), accepted)
		i.url = "https://login.test/b"
		wantCheck(t, oauth.New("https://login.test/a", resource), i.token(nil), "() getting the keys")
	}
}

func TestKeysFollowTheIssuerAndOutlastItsOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, "https://login.test", "/.well-known/oauth-authorization-server")
		auth, first := oauth.New(i.url, resource), i.token(nil)
		i.down = true
		wantCheck(t, auth, first, "() getting the keys")
		i.down = false
		wantCheck(t, auth, first, accepted)

		i.down = true
		time.Sleep(time.Hour)
		wantCheck(t, auth, first, accepted)

		i.down, i.keys["next"] = false, newKey()
		wantCheck(t, auth, i.sign(jose.ES256, "next", i.keys["next"], nil), accepted)
		delete(i.keys, "k")
		time.Sleep(10 * time.Minute)
		wantCheck(t, auth, first, "(unauthorized)")
	})
}

func TestForgedTokensDoNotFloodTheIssuer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, "https://login.test", "/.well-known/openid-configuration")
		auth, forged, start := oauth.New(i.url, resource), i.sign(jose.ES256, "unknown", newKey(), nil), time.Now()
		var senders sync.WaitGroup
		for range 20 {
			senders.Go(func() {
				for range 5 {
					wantCheck(t, auth, forged, "(unauthorized)")
				}
			})
		}
		senders.Wait()
		if took := time.Since(start); i.fetches > 1+int(took/time.Second) || i.fetches > 20 {
			t.Errorf("%d fetches in %v", i.fetches, took)
		}
	})
}

func TestAServerWithoutOAuthLinksNoneOfIt(t *testing.T) {
	linked := string(must(exec.Command("go", "list", "-deps", "..").Output()))
	if !strings.Contains(linked, "gen/toolserver\n") || strings.Contains(linked, "go-jose") {
		t.Errorf("package toolserver links:\n%s", linked)
	}
}

func ExampleNew() {
	auth := oauth.New("https://login.example.com", "https://notes.example.com/mcp", "read")
	handler := auth.Protect(http.NotFoundHandler()) // in a program, a server's Handler

	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/mcp", nil))
	fmt.Println(w.Code, w.Header().Get("WWW-Authenticate"))
	// Output:
	// 401 Bearer realm="mcp", scope="read", resource_metadata="https://notes.example.com/.well-known/oauth-protected-resource/mcp"
}
