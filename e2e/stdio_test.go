package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/server/control"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A window is Claude Code's end of the stdio server.
type window struct {
	t     *testing.T
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	hello json.RawMessage // the result of initialize
	// consent answers the server's elicitations.
	consent string
}

func openWindow(u *User, version string, capabilities Object) *window {
	u.T.Helper()
	w := &window{t: u.T, cmd: u.H2CCommand()}
	w.in, _ = w.cmd.StdinPipe()
	out, _ := w.cmd.StdoutPipe()
	w.out = bufio.NewReader(out)
	sandbox.Must(u.T, w.cmd.Start())
	u.T.Cleanup(w.close)

	w.hello = w.call("initialize", Object{"protocolVersion": version, "capabilities": capabilities, "clientInfo": Object{"name": "test", "version": "1"}})
	fmt.Fprintln(w.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

func newWindow(u *User) *window { return openWindow(u, "2024-11-05", Object{}) }

// close is how Claude Code ends a server: with a signal and no goodbye.
func (w *window) close() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
}

// call returns the result, or else the error.
func (w *window) call(method string, params Object) json.RawMessage {
	w.t.Helper()
	fmt.Fprintln(w.in, Encode(Object{"jsonrpc": "2.0", "id": "mine", "method": method, "params": params}))
	for {
		line, err := w.out.ReadString('\n')
		sandbox.Must(w.t, err)
		message := Decode[map[string]json.RawMessage](w.t, line)
		switch {
		case string(message["method"]) == `"elicitation/create"`:
			fmt.Fprintln(w.in, Encode(Object{"jsonrpc": "2.0", "id": message["id"], "result": Object{"action": w.consent, "content": Object{}}}))
		case string(message["id"]) != `"mine"`:
			w.t.Fatalf("unexpected: %s", line)
		case message["error"] != nil:
			return message["error"]
		default:
			return message["result"]
		}
	}
}

type toolResult struct {
	Content           []struct{ Type, Text string }
	StructuredContent json.RawMessage
	IsError           bool
}

func (r toolResult) text() string { return r.Content[0].Text }

func (w *window) tool(name string, arguments Object) toolResult {
	w.t.Helper()
	result := Decode[toolResult](w.t, string(w.call("tools/call", Object{"name": name, "arguments": arguments})))
	if len(result.Content) != 1 || result.Content[0].Type != "text" {
		w.t.Fatalf("%s returned %+v, not one text", name, result)
	}
	return result
}

func (w *window) enable() *Caller {
	w.t.Helper()
	enabled := Decode[generated.H2CEnableResult](w.t, string(w.tool("h2c_enable", Object{}).StructuredContent))
	return NewCaller(w.t, enabled.Inbox, enabled.Key)
}

// declaredTools returns the names in tools.yaml, sorted.
func declaredTools(t *testing.T) (names []string) {
	schema, err := os.ReadFile("../generated/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range Decode[struct{ Tools []struct{ Name string } }](t, string(schema)).Tools {
		names = append(names, tool.Name)
	}
	return slices.Sorted(slices.Values(names))
}

func TestHandshakeAndOnlyTheDeclaredTools(t *testing.T) {
	t.Parallel()
	u := NewBareUser(t)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		w := openWindow(u, version, Object{})
		hello := Decode[struct {
			ProtocolVersion string
			ServerInfo      Object
			Capabilities    struct{ Tools Object }
		}](t, string(w.hello))
		Want(t, "version", hello.ProtocolVersion, version)
		Want(t, "server", hello.ServerInfo, Object{"name": "h2c", "version": control.Version})
		Want(t, "tools capability", hello.Capabilities.Tools, Object{"listChanged": true})

		var names []string
		for _, tool := range Decode[struct{ Tools []Object }](t, string(w.call("tools/list", Object{}))).Tools {
			names = append(names, tool["name"].(string))
			if tool["description"] == nil || tool["inputSchema"] == nil || tool["annotations"] == nil {
				t.Errorf("incomplete: %v", tool)
			}
		}
		slices.Sort(names)
		Want(t, "tools", names, declaredTools(t))
	}
	Want(t, "the version in status", u.Status().Version, control.Version)
	Want(t, "state was written", u.Exists("~/.h2c"), false)
}

func TestTheFourTools(t *testing.T) {
	t.Parallel()
	u := newColdUser(t)
	w := newWindow(u)
	WantText(t, w.tool("h2c_status", Object{}).text(), "h2c stopped", u.Project)

	c := w.enable()
	enabled := w.tool("h2c_enable", Object{})
	WantText(t, enabled.text(), "h2c enabled", u.Project, c.URL, c.Key, control.Version, "Only this machine", "close Claude Code")
	WantNoText(t, enabled.text()+string(enabled.StructuredContent), u.Read("~/.h2c/key"))
	c.Done(c.Create("hello"))
	status := w.tool("h2c_status", Object{})
	WantText(t, status.text(), "h2c running", c.URL, "1 done", "Last client: 127.0.0.1 at 2", "API key")
	WantNoText(t, status.text()+string(status.StructuredContent), c.Key)

	wrong := w.tool("h2c_status_bar", Object{"action": "maybe"})
	Want(t, "a wrong argument is an error", wrong.IsError, true)
	WantText(t, wrong.text(), "action", "on", "off")

	const theirs = "{\n\t\"statusLine\": {\"type\": \"command\", \"command\": \"cat\"}\n}"
	u.Write("~/.claude/settings.json", theirs)
	WantText(t, w.tool("h2c_status_bar", Object{"action": "on"}).text(), "status bar ON")
	c.Asked(c.Create(u.Writes("new.txt", "")))
	bar := u.Command("sh", "-c", Decode[struct{ StatusLine struct{ Command string } }](t, u.Read("~/.claude/settings.json")).StatusLine.Command)
	input := Encode(Object{"workspace": Object{"project_dir": u.Project}})
	bar.Stdin, bar.Dir = strings.NewReader(input), u.Home
	shown := u.RunCommand(bar).Stdout
	Want(t, "their output comes first", strings.HasPrefix(shown, input), true)
	WantText(t, shown, "h2c: on", c.URL[strings.LastIndex(c.URL, ":"):], "1 waiting")
	WantText(t, w.tool("h2c_status_bar", Object{"action": "off"}).text(), "status bar OFF")
	Want(t, "settings", u.Read("~/.claude/settings.json"), theirs)

	WantText(t, w.tool("h2c_disable", Object{}).text(), "disabled", "1 interrupted")
	Want(t, "listening", c.Listening(), false)
	WantText(t, w.tool("h2c_disable", Object{}).text(), "not running")
	WantText(t, u.H2C("statusline"), "h2c: off")
}

func TestOpeningToTheNetworkNeedsThePersonsConsent(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	refusal := newWindow(u).tool("h2c_enable", Object{"lan": true})
	Want(t, "an error", refusal.IsError, true)
	WantText(t, refusal.text(), "h2c enable --lan")

	w := openWindow(u, "2025-11-25", Object{"elicitation": Object{}})
	w.consent = "decline"
	WantText(t, w.tool("h2c_enable", Object{"lan": true}).text(), "declined")
	Want(t, "running", u.Status().Running, false)
}
