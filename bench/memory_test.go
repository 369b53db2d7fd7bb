package bench

import (
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
)

// BenchmarkMemory looks at processes that have done a little work, and then nothing for a second.
func BenchmarkMemory(b *testing.B) {
	var server, called, inbox series
	for range 5 {
		u := newUser(b)
		in := u.enable("--warm", "0")
		u.expect(*in.run(api.TaskCreateArgs{Prompt: "@@turns"}).Result, "turns=0", 1)
		unused, used := u.connect("h2c", "mcp"), u.connect("h2c", "mcp")
		unused.listTools()
		used.listTools()
		u.expect(used.call("tools/call", `{"name":"h2c_status"}`), `"running":true`, 1)

		time.Sleep(time.Second)
		server.add(u.megabytes(unused.cmd.Process.Pid), "MB")
		called.add(u.megabytes(used.cmd.Process.Pid), "MB")
		inbox.add(u.megabytes(in.pid), "MB")
	}
	bound("Idle memory of the stdio server", &server, 15)
	bound("The same after a call of `h2c_status`", &called, 15)
	bound("Idle memory of the inbox, after a task", &inbox, 25)
}
