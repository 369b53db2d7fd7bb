package hub

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/hub/relay"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// startCluster runs a NATS server that knows nothing of h2c, and lets its users do anything.
func startCluster(t *testing.T, port string) *server.Server {
	t.Helper()
	cluster, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: Decode[int](t, port), NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		Users: []*server.User{{Username: "hub", Password: "hubs-own"}, {Username: "nodes", Password: "shared"}},
	})
	sandbox.Must(t, err)
	cluster.Start()
	t.Cleanup(func() { cluster.Shutdown(); cluster.WaitForShutdown() })
	want(t, "NATS is ready", cluster.ReadyForConnections(time.Minute), true)
	return cluster
}

func TestOnSomebodyElsesClusterNodesStillKeepTheirSecrets(t *testing.T) {
	t.Parallel()
	port := QuietPort()
	cluster := startCluster(t, port)
	forNodes := "nats://nodes:shared@127.0.0.1:" + port
	neighbour, err := nats.Connect(forNodes, nats.NoReconnect())
	sandbox.Must(t, err)
	defer neighbour.Close()
	overheard := make(chan *nats.Msg, 10_000)
	_, err = neighbour.ChanSubscribe(">", overheard)
	sandbox.Must(t, err)

	log := &Printout{T: t}
	r := newRig(t, func(s *site) {
		s.Settings.NATS, s.Log = "nats://hub:hubs-own@127.0.0.1:"+port, slog.New(slog.NewTextHandler(log, nil))
	})
	invitation := r.invitation()
	var status generated.Status
	r.Describe(&status)
	WantNoText(t, invitation.URL+Encode(status), "hubs-own")
	_, err = relay.Dial(t.Context(), invitation, func() {})
	want(t, "a node without the cluster's login is rejected", errors.Is(err, relay.ErrRejected), true)
	invitation.URL, err = r.broker.urlAt(forNodes)
	sandbox.Must(t, err)
	n := r.inboxWith(invitation, "laptop")
	WantNoText(t, n.link.Describe(), "shared")

	far, local := r.caller(t), n.caller(t)
	id := far.create(n.writes("confidential.txt", "x") + n.writes("second.txt", "x"))
	sandbox.Must(t, far.answer(far.asked(id), "allow"))
	waiting := far.asked(id)
	sandbox.Must(t, neighbour.Flush())
	want(t, "the neighbour heard something", len(overheard) > 10, true)
	for range len(overheard) {
		WantNoText(t, string((<-overheard).Data), id, "confidential", "laptop")
	}

	// It comes back with none of its streams.
	cluster.Shutdown()
	far.blocked(id, "connection to NATS")
	queued := far.create("meanwhile")
	startCluster(t, port)
	defer r.Close() // before the cluster goes, or it would wait to clear up there
	sandbox.Must(t, local.answer(waiting, "allow"))
	want(t, "events", far.events(id), local.events(id))
	far.done(queued)

	sandbox.Must(t, r.revoke("laptop"))
	n.beatUntil("the node is shut out", func() bool { return strings.Contains(n.link.Describe(), "does not answer") })
	WantNoText(t, log.String(), "hubs-own")
}
