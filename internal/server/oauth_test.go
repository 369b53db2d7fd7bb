package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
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
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	issuer := &oidctest.Server{Algorithms: []string{oidc.RS256}, PublicKeys: []oidctest.PublicKey{
		{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.ES256},
	}}
	login := httptest.NewServer(issuer)
	defer login.Close()
	issuer.SetIssuer(login.URL)

	const audience = "https://h2c.example.com/mcp"
	c := start(newUser(t), "oauth-issuer", login.URL, "oauth-audience", audience)
	bearer := func(changes Object) *Caller {
		claims := Object{"iss": login.URL, "aud": audience, "sub": "agent", "scope": "openid read submit", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(claims, changes)
		return c.As(oidctest.SignIDToken(key, "k", oidc.ES256, Encode(claims)))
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
		[]any{audience, []any{login.URL}, []any{"read", "submit"}})

	good := bearer(nil)
	session := NewAgent(good, "2025-11-25")
	Want(t, "caller", good.Done(session.Create("hello")).SubmittedBy, "oauth:agent")
	bearer(Object{"scope": "", "scp": []string{"read"}}).OK("/v1/tasks", "")
	c.OK("/v1/tasks", "")

	const needsApprove = `error="insufficient_scope", scope="read submit approve"`
	call := func(name string, arguments Object) string {
		return Encode(Object{"jsonrpc": "2.0", "id": name, "method": "tools/call", "params": Object{"name": name, "arguments": arguments}})
	}
	within := inSession(good, session.ID())
	wantChallenge(within, "/mcp", call("task_permission", Object{"task_id": "x", "behavior": "allow"}), 403, needsApprove)
	wantChallenge(within, "/mcp", call("task_create", Object{"prompt": "x", "permission_mode": "bypass"}), 403, needsApprove)
	wantChallenge(good, "/v1/task/create", Body("prompt", "x", "skip_permissions", true), 403, needsApprove)
	wantChallenge(bearer(Object{"scope": "openid"}), "/v1/tasks", "", 403, `error="insufficient_scope", scope="read"`)

	inSession(bearer(Object{"jti": "renewed"}), session.ID()).OK("/mcp", call("task_list", Object{}))
	inSession(bearer(Object{"sub": "another"}), session.ID()).Refused("/mcp", call("task_list", Object{}), 403, "forbidden")

	for _, bad := range []*Caller{
		bearer(Object{"exp": 1}), c.As("nonsense"),
		bearer(Object{"aud": "https://other.example.com"}), bearer(Object{"iss": "https://other.example.com"}),
	} {
		wantChallenge(bad, "/v1/tasks", "", 401, `error="invalid_token", scope="read submit"`)
	}
}
