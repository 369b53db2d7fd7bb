package access

import (
	"strings"
	"testing"

	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestAnInboxsOwnKeyIsGoodThereOnlyAndEndsAloneOrWithTheOwners(t *testing.T) {
	s := newSigner(t)
	must := func(secret string, err error) string {
		t.Helper()
		sandbox.Must(t, err)
		return secret
	}
	here, there := NewKeys(s.home).At("shop"), NewKeys(s.home).At("other")
	own, others := must(here.InboxSecret()), must(there.InboxSecret())
	session, other := s.signIn(own), NewGuard(s.home, "other", config.Settings{})
	wantThere := func(works bool, secrets ...string) {
		t.Helper()
		for _, secret := range secrets {
			if _, err := other.check(t.Context(), secret); (err == nil) != works {
				t.Errorf("%s at another inbox: got %v, and should work: %v", secret, err, works)
			}
		}
	}
	s.want(true, own, session, s.owner)
	wantThere(false, own, session)

	rotated := must(here.RotateInbox())
	if shown := must(here.InboxSecret()); shown != rotated {
		t.Errorf("it was rotated to %s, and %s is shown", rotated, shown)
	}
	s.want(false, own, session)
	s.want(true, rotated, s.owner)
	wantThere(true, others, s.owner)

	must(here.Rotate(Owner))
	s.want(false, rotated, s.owner)
	wantThere(false, others)
}

func TestAKeyNeedsAFreeNameAndKnownScopes(t *testing.T) {
	keys := NewKeys(newSigner(t).home)
	_, err := keys.Add("agent", Scopes())
	sandbox.Must(t, err)
	for _, c := range []struct{ name, scope, words string }{{"agent", Read, "taken"}, {Owner, Read, "taken"}, {"other", "root", "scopes"}} {
		if _, err := keys.Add(c.name, []string{c.scope}); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s with %s: %v", c.name, c.scope, err)
		}
	}
}
