package toolserver_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/h2c/h2c/gen/internal/fixture"
	"github.com/h2c/h2c/gen/internal/fixture/generated"
	"github.com/h2c/h2c/gen/internal/golden"
	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/wire"
)

const (
	serveVariable = "TOOLSERVER_TEST_SERVE"

	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{}}}` + "\n"
	ping       = `{"jsonrpc":"2.0","id":"last","method":"ping"}` + "\n"
	pong       = `{"jsonrpc":"2.0","id":"last","result":{}}` + "\n"
)

func TestMain(m *testing.M) {
	if os.Getenv(serveVariable) == "" {
		os.Exit(m.Run())
	}
	if err := newServer(toolserver.Options{}).ServeStdio(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func newServer(opts toolserver.Options) *toolserver.Server {
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	return generated.NewServer(fixture.Handlers{}, opts)
}

func callLine(tool, args string) string {
	return `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + "}}\n"
}

// A transcript collects the lines of both sides.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) add(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text.WriteString(line)
}

func (t *transcript) Write(line []byte) (int, error) {
	t.add("< " + string(line))
	return len(line), nil
}

// TestTranscripts replays the files in testdata/wire. The client's lines start with ">", and
// the server's with "<". The clock is fake, and moves only on a line such as "wait 2s".
func TestTranscripts(t *testing.T) {
	for _, path := range golden.Files(t, "../../testdata/wire/*.txt") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { golden.Check(t, path, replay(t, golden.Read(t, path))) })
		})
	}
}

func replay(t *testing.T, script string) string {
	var got transcript
	server := newServer(toolserver.Options{})
	in, client := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- server.Serve(t.Context(), in, &got) }()
	for line := range strings.Lines(script) {
		verb, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if verb != "<" {
			got.add(line)
		}
		switch verb {
		case ">":
			if _, err := io.WriteString(client, rest+"\n"); err != nil {
				t.Fatal(err)
			}
		case "wait":
			d, _ := time.ParseDuration(rest)
			time.Sleep(d)
		case "updated":
			server.ResourceUpdated(t.Context(), rest)
		case "eof":
			client.Close()
		}
		synctest.Wait()
	}
	client.Close()
	if err := <-served; err != nil {
		t.Error(err)
	}
	time.Sleep(time.Hour) // for handlers that outlived their timeout
	return got.text.String()
}

func serve(t testing.TB, input string) string {
	var out bytes.Buffer
	if err := newServer(toolserver.Options{}).Serve(t.Context(), strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLinesAtTheLimits(t *testing.T) {
	padded := func(size int) string {
		line := strings.TrimSuffix(callLine("misbehave", `{"how":"fail"}`), "\n")
		return line + strings.Repeat(" ", size-len(line)) + "\r\n"
	}
	nested := func(depth int) string {
		return callLine("put_note", `{"id":"a","data":`+strings.Repeat(`{"a":`, depth)+"1"+strings.Repeat("}", depth+1))
	}
	for name, c := range map[string]struct{ line, want string }{
		"16 MB":          {padded(toolserver.MaxMessage), "on fire"},
		"a byte more":    {padded(toolserver.MaxMessage + 1), `"code":-32600,"message":"invalid request: the message is larger than 16 MB"`},
		"100 deep":       {nested(wire.MaxDepth - 3), `"structuredContent"`},
		"101 deep":       {nested(wire.MaxDepth - 2), `"id":2,"error":{"code":-32700`},
		"a million deep": {nested(1e6), "nested more than 100 deep"},
		"not UTF-8":      {callLine("put_note", "{\"id\":\"\xff\"}"), `"id":2,"error":{"code":-32700`},
		"a BOM":          {"\ufeff" + callLine("put_note", `{"id":"a"}`), `"structuredContent"`},
	} {
		t.Run(name, func(t *testing.T) {
			got := serve(t, initialize+c.line+"\n"+strings.TrimSpace(ping))
			if !strings.Contains(got, c.want) || !strings.Contains(got, pong) || strings.Count(got, "\n") != 3 {
				t.Errorf("got %.1000s\nwant three lines, with %s and a pong", got, c.want)
			}
		})
	}
}

func TestStdoutIsGuarded(t *testing.T) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), serveVariable+"=1")
	cmd.Stdin = strings.NewReader(initialize + callLine("misbehave", `{"how":"print"}`))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatal(err, &stderr)
	}
	if want := "from the handler\n" + runtime.GOARCH + "\n"; stderr.String() != want {
		t.Errorf("stderr has %q, want %q", &stderr, want)
	}
	if bytes.Count(stdout, []byte("\n")) != 2 || !bytes.Contains(stdout, []byte("survived")) {
		t.Errorf("stdout has %s, want two replies", stdout)
	}
}

func TestServeEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, client := io.Pipe()
		defer client.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		err := newServer(toolserver.Options{}).Serve(ctx, io.MultiReader(strings.NewReader(initialize+callLine("misbehave", `{"how":"wait"}`)), in), io.Discard)
		if took := time.Since(start); err != nil || took != time.Second {
			t.Errorf("Serve returned %v after %v, want nil as soon as the context ended", err, took)
		}
	})
}

func TestAClientMaySendAllBeforeItReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, requests := io.Pipe()
		replies, out := io.Pipe()
		go func() { out.CloseWithError(newServer(toolserver.Options{}).Serve(t.Context(), in, out)) }()
		const pings = 500
		for id := range pings {
			fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":"ping"}`+"\n", id)
		}
		requests.Close()
		if got, err := io.ReadAll(replies); err != nil || bytes.Count(got, []byte("\n")) != pings {
			t.Errorf("got %d replies and %v, want %d", bytes.Count(got, []byte("\n")), err, pings)
		}
	})
}

func TestServeReportsABrokenOutput(t *testing.T) {
	client, out := io.Pipe()
	client.Close()
	err := newServer(toolserver.Options{}).Serve(t.Context(), strings.NewReader(initialize+ping), out)
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want %v", err, io.ErrClosedPipe)
	}
}

// FuzzServe holds that no line stops the server or gets anything but JSON back.
func FuzzServe(f *testing.F) {
	for _, path := range golden.Files(f, "../../testdata/wire/*.txt") {
		for line := range strings.Lines(golden.Read(f, path)) {
			if sent, ok := strings.CutPrefix(line, "> "); ok {
				f.Add(sent)
			}
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "last") || strings.Contains(line, "print") {
			return // it could cancel the ping, or start a process
		}
		synctest.Test(t, func(t *testing.T) {
			got := serve(t, initialize+line+"\n"+ping)
			for reply := range strings.Lines(got) {
				if err := wire.Check([]byte(reply)); err != nil {
					t.Errorf("%q: %v", reply, err)
				}
			}
			if !strings.Contains(got, pong) {
				t.Errorf("no pong in %s", got)
			}
			time.Sleep(time.Hour)
		})
	})
}
