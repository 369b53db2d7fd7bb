//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/toolserver"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A proxy is a real nginx. It listens on a socket file, so any URL leads to it.
type proxy struct {
	t         *testing.T
	dir       string
	transport *http.Transport
}

// startNginx runs nginx with upstreams in its http block and locations in its server block.
// All that is set besides is where it keeps its files, and what it logs.
func startNginx(t *testing.T, s *sandbox.Sandbox, upstreams, locations string) *proxy {
	dir, err := os.MkdirTemp("", "nginx") //nolint:usetesting // the test's own is too long for a socket
	sandbox.Must(t, err)
	socket, config := filepath.Join(dir, "socket"), filepath.Join(dir, "nginx.conf")
	sandbox.Must(t, os.WriteFile(config, fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; events {}
		http {
			client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
			log_format calls '$http_mcp_name $upstream_addr'; access_log calls.log calls;
			%s
			server { listen unix:%s; %s }
		}`, upstreams, socket, locations), 0o600))

	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx" // which is not on every user's PATH
	}
	nginx := s.Command(program, "-p", dir, "-c", config, "-e", "error.log")
	sandbox.Must(t, nginx.Start())
	p := &proxy{t, dir, &http.Transport{MaxIdleConnsPerHost: 100, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", socket)
	}}}
	t.Cleanup(func() {
		_ = nginx.Process.Kill()
		_ = nginx.Wait()
		if t.Failed() {
			t.Logf("nginx's errors:\n%s", p.read("error.log"))
		}
		os.RemoveAll(dir)
	})
	sandbox.Eventually(t, "nginx listens", func() bool { return p.read("nginx.pid") != "" })
	return p
}

func (p *proxy) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(text)
}

// upstreamsOf returns where each call of a tool on 2026-07-28 has gone so far.
func (p *proxy) upstreamsOf(tool string) (addresses []string) {
	for line := range strings.Lines(p.read("calls.log")) {
		if address, ok := strings.CutPrefix(strings.TrimSpace(line), tool+" "); ok {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (p *proxy) client(token string) *http.Client {
	return &http.Client{Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+token)
		return p.transport.RoundTrip(request)
	})}
}

// A replica is one process of examples/tracker.
type replica struct {
	*exec.Cmd
	address string
}

func startReplica(t *testing.T, s *sandbox.Sandbox, program, address string) replica {
	cmd := s.Command(program, "-http", address, "-hosts", "tracker")
	stderr, err := cmd.StderrPipe()
	sandbox.Must(t, err)
	sandbox.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, address, listening := strings.Cut(strings.TrimSpace(line), "url=http://")
	if !listening {
		t.Fatalf("the replica said: %s", line)
	}
	return replica{cmd, address}
}

func TestTwoReplicasBehindNginx(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "tracker")
	if output, err := exec.Command("go", "build", "-C", "../examples/tracker", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	for name, settings := range map[string]struct{ upstream, location string }{
		"its defaults":     {},
		"kept connections": {"keepalive 32;", `proxy_http_version 1.1; proxy_set_header Connection "";`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t)
			s.Env["ALICE_TOKEN"], s.Env["STATE_KEY"] = "alices-token", "the same key in both of the replicas"
			// No other test uses this address, so none takes the port during the restart.
			first, second := startReplica(t, s, program, "127.0.0.13:0"), startReplica(t, s, program, "127.0.0.13:0")
			p := startNginx(t, s,
				fmt.Sprintf("upstream tracker { server %s; server %s; %s }", first.address, second.address, settings.upstream),
				fmt.Sprintf("location / { proxy_pass http://tracker; %s }", settings.location))

			answerAFormAcrossReplicas(t, p)
			underLoad(t, p, func() {
				calledSince := func(from int) func() bool {
					return func() bool {
						calls := p.upstreamsOf("issue_list")[from:]
						return len(calls) > 100 && slices.Contains(calls, first.address)
					}
				}
				sandbox.Eventually(t, "the load reaches the replica", calledSince(0))
				sandbox.Must(t, first.Process.Signal(syscall.SIGTERM))
				sandbox.Must(t, first.Wait())
				before := len(p.upstreamsOf("issue_list"))
				startReplica(t, s, program, first.address)
				sandbox.Eventually(t, "nginx goes back to it", calledSince(before)) // after its fail_timeout, of 10 s
			})
		})
	}
}

func connectThrough(t *testing.T, transport mcp.Transport, version string) Agent {
	t.Helper()
	agreeing := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: Object{"sure": true}}, nil
	}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, agreeing).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	sandbox.Must(t, err)
	t.Cleanup(func() { session.Close() })
	return Agent{T: t, ClientSession: session}
}

func (p *proxy) alice(version string) Agent {
	return connectThrough(p.t, &mcp.StreamableClientTransport{Endpoint: "http://nginx.test/mcp", HTTPClient: p.client("alices-token")}, version)
}

func answerAFormAcrossReplicas(t *testing.T, p *proxy) {
	alice := p.alice("2026-07-28")
	WantText(t, alice.OK("issue_create", Object{"title": "doomed"}), `"id":1`, `"author":"alice"`)
	result, err := alice.CallTool(t.Context(), &mcp.CallToolParams{Name: "issue_delete", Arguments: Object{"id": 1}})
	sandbox.Must(t, err)
	Want(t, "the answer", toolserver.Content(result.Content).String(), "Deleted.")
	Want(t, "what is left", alice.OK("issue_list", nil), `{"issues":[]}`)

	sandbox.Eventually(t, "both rounds are logged", func() bool { return len(p.upstreamsOf("issue_delete")) == 2 })
	Want(t, "replicas that took part", len(slices.Compact(p.upstreamsOf("issue_delete"))), 2)
}

// underLoad calls the tracker from several clients of each kind for as long as during runs. No call may fail.
func underLoad(t *testing.T, p *proxy, during func()) {
	overMCP := func(version string) func() error {
		alice := p.alice(version)
		return func() error {
			result, err := alice.CallTool(t.Context(), &mcp.CallToolParams{Name: "issue_list"})
			if err == nil && result.IsError {
				err = fmt.Errorf("%s", toolserver.Content(result.Content))
			}
			return err
		}
	}
	overREST := func() error {
		response, err := p.client("alices-token").Post("http://nginx.test/issues", "", strings.NewReader(`{"title":"load"}`))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if answer, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s: %w", response.Status, answer, err)
		}
		return nil
	}

	var clients sync.WaitGroup
	var over atomic.Bool
	var calls atomic.Int64
	for _, call := range append(slices.Repeat([]func() error{overMCP("2026-07-28"), overMCP("2025-11-25")}, 4), overREST) {
		clients.Go(func() {
			for pace := time.Tick(10 * time.Millisecond); !over.Load(); <-pace { // other tests share the machine
				if err := call(); err != nil {
					t.Errorf("a call failed: %v", err)
					return
				}
				calls.Add(1)
			}
		})
	}
	defer func() { t.Logf("%d calls", calls.Load()) }()
	defer clients.Wait()
	defer over.Store(true)
	during()
}

func TestAnInboxWorksBehindNginxUnderAPrefix(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	client := startNginx(t, u.Sandbox, "", "location /inbox/ { proxy_pass "+c.URL+"/; }").client(c.Key)
	for version, transport := range map[string]mcp.Transport{
		"2024-11-05": &mcp.SSEClientTransport{Endpoint: "http://nginx.test/inbox/sse", HTTPClient: client},
		"2025-11-25": &mcp.StreamableClientTransport{Endpoint: "http://nginx.test/inbox/mcp", HTTPClient: client},
		"2026-07-28": &mcp.StreamableClientTransport{Endpoint: "http://nginx.test/inbox/mcp", HTTPClient: client},
	} {
		a := connectThrough(t, transport, version)
		WantText(t, a.OK("task_output", Object{"task_id": a.Create("hello")}), `"status":"done"`)
	}
}
