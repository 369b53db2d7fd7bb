package e2e

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"maps"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	. "github.com/h2c/h2c/internal/testkit/harness"
)

func TestAnIssuersTokensAreAcceptedWithTheirScopes(t *testing.T) {
	t.Parallel()
	// The issuer's metadata names only RS256, which is for its ID tokens.
	idKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	forged, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	issuer := &oidctest.Server{Algorithms: []string{oidc.RS256}, PublicKeys: []oidctest.PublicKey{
		{PublicKey: idKey.Public(), KeyID: "id", Algorithm: oidc.RS256}, {PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.ES256},
	}}
	server := httptest.NewServer(issuer)
	defer server.Close()
	issuer.SetIssuer(server.URL)

	const audience = "https://h2c.example.com/mcp"
	c := NewStandInUser(t).Enable("--oauth-issuer", server.URL, "--oauth-audience", audience)
	bearer := func(signer crypto.PrivateKey, changes Object) *Caller {
		claims := Object{"iss": server.URL, "aud": audience, "sub": "agent", "scope": "openid read submit", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(claims, changes)
		return c.As(oidctest.SignIDToken(signer, "k", oidc.ES256, Encode(claims)))
	}
	wantChallenge := func(c *Caller, path, request string, status int, params string) {
		t.Helper()
		got := c.Send(path, request)
		Want(t, "the answer", []any{got.Status, got.Header.Get("WWW-Authenticate")}, []any{
			status, `Bearer realm="h2c", ` + params + `, resource_metadata="https://h2c.example.com/.well-known/oauth-protected-resource/mcp"`,
		})
	}

	wantChallenge(c.As(""), "/mcp", "{}", 401, `scope="read submit"`)
	metadata := Decode[Object](t, c.As("").OK("/.well-known/oauth-protected-resource/mcp", ""))
	Want(t, "metadata", []any{metadata["resource"], metadata["authorization_servers"], metadata["scopes_supported"]},
		[]any{audience, []any{server.URL}, []any{"read", "submit"}})

	good := bearer(key, nil)
	session := NewAgent(good, "2025-11-25")
	Want(t, "caller", good.Done(session.Create("hello")).SubmittedBy, "oauth:agent")
	bearer(key, Object{"scope": "", "scp": []string{"read"}}).OK("/v1/tasks", "")
	c.OK("/v1/tasks", "")

	const needsApprove = `error="insufficient_scope", scope="read submit approve"`
	call := func(name string, arguments Object) string {
		return Encode(Object{"jsonrpc": "2.0", "id": name, "method": "tools/call", "params": Object{"name": name, "arguments": arguments}})
	}
	within := inSession(good, session.ID())
	wantChallenge(within, "/mcp", call("task_permission", Object{"task_id": "x", "behavior": "allow"}), 403, needsApprove)
	wantChallenge(within, "/mcp", call("task_create", Object{"prompt": "x", "permission_mode": "bypass"}), 403, needsApprove)
	wantChallenge(good, "/v1/task/create", Body("prompt", "x", "skip_permissions", true), 403, needsApprove)
	wantChallenge(bearer(key, Object{"scope": "openid"}), "/v1/tasks", "", 403, `error="insufficient_scope", scope="read"`)

	inSession(bearer(key, Object{"jti": "renewed"}), session.ID()).OK("/mcp", call("task_list", Object{}))
	inSession(bearer(key, Object{"sub": "another"}), session.ID()).Refused("/mcp", call("task_list", Object{}), 403, "forbidden")

	for _, bad := range []*Caller{
		bearer(forged, nil), bearer(key, Object{"exp": 1}), c.As("nonsense"),
		bearer(key, Object{"aud": "https://other.example.com"}), bearer(key, Object{"iss": "https://other.example.com"}),
	} {
		wantChallenge(bad, "/v1/tasks", "", 401, `error="invalid_token", scope="read submit"`)
	}
}
