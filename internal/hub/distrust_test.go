package hub

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/server/certificate"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func request(task string) string {
	return fmt.Sprintf(`{"type":"permission_request","request_id":"req_1","task_id":%q,"tool_use_id":"t","tool_name":"Bash","summary":"ls","expires":1}`, task)
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	sandbox.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// bare returns a plain NATS connection with a member's login.
func bare(t *testing.T, c relay.Credential) *nats.Conn {
	t.Helper()
	conn, err := nats.Connect(c.URL, nats.UserInfo(c.ID, c.Password()), nats.NoReconnect(),
		nats.SetCustomDialer(&tls.Dialer{Config: certificate.Pin(c.Pin)}), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	sandbox.Must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func TestALoginReachesOnlyItsOwnSubjects(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	own, other, invitation := r.node("own").Credential, r.node("other").Credential, r.invitation()
	othersPublish, othersSubscribe := other.Subjects(true)
	orders := relay.Orders.Stream(r.id)

	refused := func(c relay.Credential, subject string, use func(*nats.Conn, string) error) {
		conn := bare(t, c)
		sandbox.Must(t, errors.Join(use(conn, subject), conn.Flush()))
		if err := conn.LastError(); !errors.Is(err, nats.ErrPermissionViolation) {
			t.Errorf("%s: got %v, want a refusal", subject, err)
		}
	}
	publish := func(conn *nats.Conn, subject string) error {
		return conn.Publish(strings.NewReplacer("*", "x", ">", "x").Replace(subject), nil)
	}
	subscribe := func(conn *nats.Conn, subject string) error {
		_, err := conn.SubscribeSync(subject)
		return err
	}
	for _, subject := range append(othersPublish, relay.Orders.Subject(r.id, own.ID), relay.Orders.Subject(r.id, other.ID),
		"$JS.API.CONSUMER.CREATE."+orders+"."+own.ID, "$JS.API.STREAM.MSG.GET."+orders, "$JS.API.STREAM.PURGE."+orders, "$JS.API.STREAM.LIST") {
		refused(own, subject, publish)
	}
	for _, subject := range append(othersSubscribe, ">", "_INBOX.>", relay.Orders.Subject(r.id, other.ID), relay.Reports.Subject(r.id, "*")) {
		refused(own, subject, subscribe)
	}
	refused(invitation, relay.Reports.Subject(r.id, invitation.ID), publish)

	_, err := r.dial(invitation).Ask(t.Context(), relay.Question{Beat: &relay.Beat{}})
	want(t, "a token that beats is forbidden", errors.Is(err, api.ErrForbidden), true)
	own.Secret = other.Secret
	_, err = relay.Dial(t.Context(), own, func() {})
	want(t, "a wrong secret is rejected", errors.Is(err, relay.ErrRejected), true)
}

func TestANodeCannotHaveAReplyStoredInAQueue(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	own := r.node("own").Credential
	subjects, _ := own.Subjects(true)
	for _, subject := range subjects[:4] {
		for _, header := range []nats.Header{nil, {"Any": {"header"}}} {
			conn := bare(t, own)
			sandbox.Must(t, conn.PublishMsg(&nats.Msg{Subject: subject, Header: header, Reply: relay.Orders.Subject(r.id, "unread")}))
			want(t, "it is cut off at "+subject, conn.Flush() != nil, true)
		}
	}
	want(t, "stored", r.waiting(relay.Orders), 0)
}

func TestTheScreenPassesOnlyWhatItHasRead(t *testing.T) {
	t.Parallel()
	const fine = "PING\r\nPUB a 13\r\nPUB a b 0\r\n\r\n\r\nHPUB a ours.1 0 1\r\nx\r\n"
	for sent, passed := range map[string]string{
		"":                         "",
		"PUB\ta\v0\n\r\n":          "PUB a 0\r\n\r\n",
		"PUB a b 0\r\n\r\n":        "",
		"pub a b 0\r\n\r\n":        "",
		"HPUB a b 0 0\r\n\r\n":     "",
		"PUB a ours.1 b 0\r\n\r\n": "",
		"PUB a -2\r\n":             "",
		"PUB\r\n":                  "",
		"\r\nPING\r\n":             "",
	} {
		var server strings.Builder
		_ = screen(&server, strings.NewReader(fine+sent), "ours.")
		want(t, sent, server.String(), fine+passed)
	}
}

func TestAnInvitationThatNobodyCouldUseIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, invitation := range []control.Invitation{{}, {Life: time.Hour, Project: "shop "}} {
		_, err := r.invite(invitation)
		want(t, fmt.Sprint(invitation), errors.Is(err, api.ErrInvalidRequest), true)
	}
}

func TestOfTwoWhoRaceWithOneTokenOneJoins(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	invitation := r.invitation()
	outcomes := make(chan error)
	for _, p := range []*puppet{r.dial(invitation), r.dial(invitation)} {
		go func() {
			_, err := p.Ask(t.Context(), relay.Question{Join: &relay.Profile{Projects: []string{"shop"}}})
			outcomes <- err
		}()
	}
	first, second := <-outcomes, <-outcomes
	want(t, "one failed", (first == nil) != (second == nil), true)
	want(t, "nodes", len(r.Nodes()), 1)
}

func TestANodeSpeaksOnlyForItsOwnTasks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	honest, liar := r.node("honest"), r.node("liar")
	theirs, unclaimed, own := honest.holding(), r.submit(api.TaskCreateArgs{Label: "gpu"}), liar.holding()
	for _, id := range []string{theirs, unclaimed, "task_1_000000001", ""} {
		want(t, "granted", liar.claim(id), false)
		liar.report(id, 0, started, done)
	}
	liar.report(own, 0, started, request(theirs))
	liar.report(own, 2, done)

	r.ended(own)
	want(t, "statuses", []api.Status{r.task(theirs).Status, r.task(unclaimed).Status}, []api.Status{api.StatusQueued, api.StatusQueued})
	misdirected, _, err := r.Store.Request(own, "req_1")
	sandbox.Must(t, err)
	want(t, "a request that points at another task", misdirected, nil)
}

func TestRepeatsAndGapsLeaveTheLogExact(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	id := p.holding()
	p.report(id, 0, started, chunk("a"))
	p.report(id, 0, started, chunk("a"))
	p.report(id, 4, chunk("d"), done)
	p.report(id, -1<<63, chunk("?"))
	p.report(id, 1, chunk("a"), chunk("b"), chunk("c"))
	p.report(id, 4, chunk("d"), failed, chunk("after the end"), done)
	want(t, "text", *r.ended(id).Partial, "abcd")
	sandbox.Eventually(t, "JetStream keeps nothing", func() bool { return r.waiting(relay.Orders)+r.waiting(relay.Reports) == 0 })
}

func TestNonsenseFromANodeHarmsNoListing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	id := p.holding()
	conn := bare(t, p.Credential)
	subjects, _ := p.Subjects(true)
	for _, subject := range subjects[:2] {
		for _, size := range []int{0, 5, 100, relay.PieceSize + 2<<10} {
			sandbox.Must(t, conn.Publish(subject, make([]byte, size)))
		}
	}
	sandbox.Must(t, conn.Flush())
	for _, message := range []any{nil, 7, "text", map[string]any{"task": id, "events": 1}} {
		sandbox.Must(t, p.Send(t.Context(), relay.Reports, message))
	}

	long := strings.Repeat("x", 32<<10)
	report := reportOf(id, 0, `{"type":"started","time":-5,"branch":"`+long+`"}`, `null`, `{"type":"from_the_future"}`, chunk(long),
		`{"type":"connected","taskId":"x"}`, `{"type":"session","model":"m","sessionId":"`+long+`"}`,
		`{"type":"error","failure":"timeout","reason":"x","time":9000000000000000,"stderr":"`+long+`","usage":{"total_cost_usd":-1,
			"input_tokens":0,"output_tokens":0,"cache_creation_input_tokens":0,"cache_read_input_tokens":0}}`)
	report.Texts = map[store.Part][]byte{store.Prompt: []byte("rewritten"), store.Changes: []byte("{"), store.Result: {0xff}}
	sandbox.Must(t, p.Send(t.Context(), relay.Reports, report))

	got := r.ended(id)
	listed, err := got.MarshalJSON()
	sandbox.Must(t, err)
	want(t, "small", len(listed) < 20<<10, true)
	want(t, "times in order", got.Created <= got.Started && got.Ended <= time.Now().UnixMilli(), true)
	want(t, "result", *got.Result, "\uFFFD")
	prompt, _, _ := r.Store.Text(id, store.Prompt, store.Span{})
	want(t, "prompt", prompt, "a prompt")
}

func TestAReportThatCanNeverBeStoredEndsItsTask(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.maxLog = 100 << 10
	p := r.node("laptop")
	flooded, restarted, confused := p.holding(), p.holding(), p.holding()
	for i := range int64(20) {
		p.report(flooded, i, chunk(strings.Repeat("x", 10<<10)))
	}
	p.report(restarted, 0, started)
	p.report(restarted, 1, started)
	p.report(confused, 0, started, request(confused), request(confused))

	got := r.ended(flooded)
	want(t, "kept", len(*got.Partial), 90<<10)
	for _, id := range []string{flooded, restarted, confused} {
		want(t, "failure", r.ended(id).Failure, api.FailureWorkerError)
	}
	want(t, "owed, without which the node stops them", len(p.beat(relay.Beat{}).Owed), 0)
}

func TestANodeThatOutrunsTheHubHoldsUpOnlyItself(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	loud, quiet := r.node("loud"), r.node("quiet")
	flooded, small := loud.holding(), quiet.holding()

	stuck := r.lock(r.member(loud.ID), flooded) // as if the hub were slow with this task
	const reports = 100
	sent := make(chan error, 1)
	go func() {
		var err error
		for i := range int64(reports) {
			err = errors.Join(err, loud.Send(t.Context(), relay.Reports, reportOf(flooded, i, chunk("x"))))
		}
		sent <- err
	}()
	sandbox.Eventually(t, "its share is full", func() bool { return r.waiting(relay.Reports) >= 64 })
	quiet.report(small, 0, started, done)
	r.ended(small)
	want(t, "it is held back", len(sent) == 0 && r.waiting(relay.Reports) <= 65, true)

	stuck.writing.Unlock()
	sandbox.Must(t, <-sent)
	loud.report(flooded, reports, failed)
	want(t, "text", len(*r.ended(flooded).Partial), reports)
}

func TestACancelOutlivesItsStreamAndItsHub(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	id := p.holding()
	p.beat(relay.Beat{Last: true})
	want(t, "unreachable", errors.Is(r.Cancel(t.Context(), id), api.ErrNodeUnreachable), true)

	sandbox.Must(t, r.broker.js.DeleteStream(t.Context(), relay.Orders.Stream(r.id)))
	want(t, "cancelled", p.beat(relay.Beat{First: true}).Cancelled, []string{id})

	want(t, "after a restart", r.restart(p)[0].beat(relay.Beat{}).Cancelled, []string{id})
	shown := r.task(id)
	r.Explain(&shown)
	want(t, "shown as cancelling", shown.Cancelling, new(true))
}

func TestARevokedNodeIsCutOffAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.node("laptop")
	id := p.holding()
	conn := bare(t, p.Credential)
	p.beat(relay.Beat{Last: true})
	p.Close()
	want(t, "an order waits", errors.Is(r.Cancel(t.Context(), id), api.ErrNodeUnreachable), true)

	sandbox.Must(t, r.revoke("laptop"))
	want(t, "failure", r.task(id).Failure, api.FailureLost)
	sandbox.Eventually(t, "its connection is closed", conn.IsClosed)
	sandbox.Eventually(t, "its orders are gone", func() bool { return r.waiting(relay.Orders) == 0 })
	held, err := r.Store.Held()
	sandbox.Must(t, err)
	want(t, "held", len(held), 0)
}
