//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/h2c/h2c/internal/hub/relay"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted"
)

func TestLargeTextsCrossTheHub(t *testing.T) {
	t.Parallel()
	f := NewFleet(t)
	u := f.Join(NewStandInUser(t).Repository(), "laptop")
	const size = 1200 << 10 // more than one message of NATS may have
	prompt := "@@echo\n" + strings.Repeat("提示 \"é\"\n", size/12)
	Want(t, "digest", *f.Done(f.Create(prompt)).Result, scripted.Digest(prompt))

	theirs, ours := strings.Repeat("theirs\n", size/7), strings.Repeat("ours\n", size/5)
	id := f.Create(u.Writes("big.txt", theirs))
	request := f.Asked(id)
	Want(t, "the input is whole", Decode[Object](t, string(request.Input))["content"] == theirs, true)
	f.Answer(request, "allow", "updatedInput", Object{"file_path": u.Path("big.txt"), "content": ours})
	f.Done(id)
	Want(t, "the file is ours", u.Read("big.txt") == ours, true)
	Want(t, "lines in the patch", strings.Count(f.Patch(id), "+ours\n"), size/5)
}

// startCluster runs a NATS server that knows nothing of h2c, and lets its users do anything.
func startCluster(t *testing.T, port int) *server.Server {
	t.Helper()
	cluster, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: port, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		Users: []*server.User{{Username: "hub", Password: "hubs-own"}, {Username: "nodes", Password: "shared"}},
	})
	sandbox.Must(t, err)
	cluster.Start()
	t.Cleanup(func() { cluster.Shutdown(); cluster.WaitForShutdown() })
	Want(t, "NATS is ready", cluster.ReadyForConnections(time.Minute), true)
	return cluster
}

func TestOnSomebodyElsesClusterNodesStillKeepTheirSecrets(t *testing.T) {
	t.Parallel()
	port := QuietPort()
	cluster := startCluster(t, Decode[int](t, port))
	forNodes := "nats://nodes:shared@127.0.0.1:" + port
	neighbour, err := nats.Connect(forNodes, nats.NoReconnect())
	sandbox.Must(t, err)
	defer neighbour.Close()
	overheard := make(chan *nats.Msg, 10_000)
	_, err = neighbour.ChanSubscribe(">", overheard)
	sandbox.Must(t, err)

	owner := NewBareUser(t)
	owner.Env["H2C_NATS"] = "nats://hub:hubs-own@127.0.0.1:" + port
	f := FleetOf(owner)
	plain, err := relay.ParseToken(f.Invite())
	sandbox.Must(t, err)
	WantNoText(t, plain.URL+f.Run("status")+f.Log.String(), "hubs-own")
	u := NewStandInUser(t)
	u.Refused("rejected", "join", plain.Token())
	f.JoinWith(f.Invite("--address", forNodes), u, "laptop")
	WantNoText(t, u.H2C("status"), "shared")

	id := f.Create(u.Writes("confidential.txt", "x"))
	f.Answer(f.Asked(id), "allow")
	f.Done(id)
	sandbox.Must(t, neighbour.Flush())
	Want(t, "the neighbour heard something", len(overheard) > 10, true)
	for range len(overheard) {
		WantNoText(t, string((<-overheard).Data), id, "confidential", "laptop")
	}

	// It comes back with none of its streams.
	waiting := f.Asked(f.Create(u.Writes("second.txt", "x")))
	cluster.Shutdown()
	f.Blocked(waiting.TaskID, "connection to NATS")
	queued := f.Create("meanwhile")
	startCluster(t, Decode[int](t, port))
	local := u.Enable()
	local.Answer(waiting, "allow")
	Want(t, "events", f.Events(waiting.TaskID), local.Events(waiting.TaskID))
	f.Done(queued)

	f.Run("revoke", "laptop")
	sandbox.Eventually(t, "the node is shut out", func() bool { return strings.Contains(u.H2C("status"), "does not answer") })
}
