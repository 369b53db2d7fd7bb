package access

import (
	"crypto/rand"
	"maps"
	"sync"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
)

const (
	codePrefix = "h2c-code."
	codeLife   = 2 * time.Minute
)

// NewCode returns a secret that stands for a key in one request: for the caller's own, or for any if that is the owner's.
func (g *Guard) NewCode(caller Caller, name string) (string, error) {
	if err := caller.maySignIn(); err != nil {
		return "", err
	}
	if name == "" || name == caller.Name {
		return g.codes.issue(caller.key.Digest), nil
	}
	if caller.Name != Owner {
		return "", api.ErrForbidden.Errorf("only the owner may sign a browser in with another key")
	}
	key, _ := g.keys.find(func(key Key) bool { return key.Name == name })
	if key == nil {
		return "", api.ErrNotFound.Errorf("%w", noSuchKey(name))
	}
	return g.codes.issue(key.Digest), nil
}

// codes are the sign-in codes that have not been used.
type codes struct {
	mu     sync.Mutex
	issued map[string]code // by digest
}

type code struct {
	keyDigest string
	expires   time.Time
}

func (c *codes) issue(keyDigest string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.issued, func(_ string, old code) bool { return time.Now().After(old.expires) })
	secret := codePrefix + rand.Text()
	c.issued[digest(secret)] = code{keyDigest, time.Now().Add(codeLife)}
	return secret
}

// redeem uses a code up. It returns its key's digest, or text that is no digest.
func (c *codes) redeem(secret string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.issued[digest(secret)]
	delete(c.issued, digest(secret))
	if time.Now().After(found.expires) {
		return "expired"
	}
	return found.keyDigest
}

func (c *codes) voidAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.issued)
}
