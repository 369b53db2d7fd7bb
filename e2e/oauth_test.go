package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"maps"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

func TestAnIssuersTokensAreAcceptedWithTheirScopes(t *testing.T) {
	t.Parallel()
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	forged, _ := rsa.GenerateKey(rand.Reader, 2048)
	issuer := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	server := httptest.NewServer(issuer)
	defer server.Close()
	issuer.SetIssuer(server.URL)

	const audience = "https://h2c.example.com/mcp"
	c := newStandInUser(t).enable("--oauth-issuer", server.URL, "--oauth-audience", audience)
	bearer := func(signer *rsa.PrivateKey, changes object) *caller {
		claims := object{"iss": server.URL, "aud": audience, "sub": "agent", "scope": "openid read submit", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(claims, changes)
		return c.as(oidctest.SignIDToken(signer, "k", oidc.RS256, encode(claims)))
	}

	wantText(t, c.as("").send("/mcp", "{}").header.Get("WWW-Authenticate"),
		`resource_metadata="https://h2c.example.com/.well-known/oauth-protected-resource/mcp"`)
	metadata := decode[object](t, c.as("").ok("/.well-known/oauth-protected-resource/mcp", ""))
	want(t, "metadata", []any{metadata["resource"], metadata["authorization_servers"]}, []any{audience, []any{server.URL}})

	good := bearer(key, nil)
	want(t, "caller", good.done(good.agent("2025-11-25").create("hello")).SubmittedBy, "oauth:agent")
	good.refused("/v1/task/create", body("prompt", "x", "skip_permissions", true), 403, "forbidden")
	bearer(key, object{"scope": "", "scp": []string{"read"}}).ok("/v1/tasks", "")
	bearer(key, object{"scope": "openid"}).refused("/v1/tasks", "", 403, "forbidden")
	c.ok("/v1/tasks", "")

	bearer(forged, nil).refused("/v1/tasks", "", 401, "unauthorized")
	for _, changes := range []object{{"aud": "https://other.example.com"}, {"iss": "https://other.example.com"}, {"exp": 1}} {
		bearer(key, changes).refused("/v1/tasks", "", 401, "unauthorized")
	}
}
