package hub

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestASlowServersStreamIsKeptAndAMissingOneReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(s *site) { s.Settings.LostAfter = time.Second })
	_, err := r.broker.js.Publish(t.Context(), relay.Orders.Subject(r.id, "nobody"), []byte("an order"))
	sandbox.Must(t, err)

	// One that has not started says of itself what a busy one sometimes does.
	slow, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true})
	sandbox.Must(t, err)
	sandbox.Must(t, (&broker{js: r.broker.js, server: slow}).mend(t.Context(), r.id))
	want(t, "orders", r.waiting(relay.Orders), 1)

	sandbox.Must(t, r.broker.js.DeleteStream(t.Context(), relay.Orders.Stream(r.id)))
	sandbox.Eventually(t, "the hub has made it again", func() bool {
		_, err := r.broker.js.Stream(t.Context(), relay.Orders.Stream(r.id))
		return err == nil
	})
}
