package access

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// MetadataPath is where OAuth clients look for a protected resource's issuer (RFC 9728).
const MetadataPath = "/.well-known/oauth-protected-resource"

// An issuer is an authorization server whose access tokens, signed JWTs, are accepted.
type issuer struct {
	url, audience string

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
}

// Metadata returns the handler for MetadataPath and the paths below it, or nil without OAuth.
func (g *Guard) Metadata() http.Handler {
	if g.issuer == nil {
		return nil
	}
	return auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:               g.issuer.audience,
		AuthorizationServers:   []string{g.issuer.url},
		ScopesSupported:        Scopes(),
		BearerMethodsSupported: []string{"header"},
	})
}

func (i *issuer) metadataURL() string {
	resource, err := url.Parse(i.audience)
	if err != nil {
		return MetadataPath
	}
	resource.Path = MetadataPath + strings.TrimSuffix(resource.Path, "/")
	return resource.String()
}

func (i *issuer) check(ctx context.Context, raw string) (Caller, error) {
	verifier, err := i.discover(ctx)
	if err != nil {
		return Caller{}, fmt.Errorf("the OAuth issuer cannot be reached (%w), so this needs a key", err)
	}
	token, err := verifier.Verify(ctx, raw)
	var claims struct {
		Scope string `json:"scope"`
		SCP   any    `json:"scp"` // the same, from some issuers, as text or as a list
	}
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return Caller{}, fmt.Errorf("the token is not valid (%w), so this needs a key", err)
	}

	granted := strings.Fields(claims.Scope + " " + strings.Trim(fmt.Sprint(claims.SCP), "[]"))
	scopes := slices.DeleteFunc(Scopes(), func(scope string) bool { return !slices.Contains(granted, scope) })
	return Caller{Name: "oauth:" + token.Subject, Scopes: scopes, valid: func() bool { return time.Now().Before(token.Expiry) }}, nil
}

// discover asks the issuer for its keys on first need, so that the inbox starts without it.
func (i *issuer) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.verifier == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}), i.url)
		if err != nil {
			return nil, err
		}
		i.verifier = provider.Verifier(&oidc.Config{ClientID: i.audience})
	}
	return i.verifier, nil
}
