package bench

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// A way is one interface to a user's project. Its inbox is what the caller talks to, which may be a hub.
type way struct {
	*inbox
	session *mcp.ClientSession // nil for REST
}

// call calls a tool, or over REST the client's method for it.
func call[Args, Result any](w way, tool string, method func(context.Context, Args) (Result, error), args Args) (result Result) {
	w.b.Helper()
	if w.session == nil {
		result, err := method(w.b.Context(), args)
		w.must(err)
		return result
	}
	reply, err := w.session.CallTool(w.b.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	w.must(err)
	if reply.IsError {
		w.b.Fatal(encode(reply))
	}
	w.must(json.Unmarshal([]byte(encode(reply.StructuredContent)), &result))
	return result
}

func (w way) create(args api.TaskCreateArgs) string {
	return call(w, "task_create", w.TaskCreate, args).TaskID
}

func (w way) await(id string, status api.Status) api.Task {
	task := call(w, "task_output", w.TaskOutput, api.TaskOutputArgs{TaskID: id, Wait: 50, MaxChars: 10_000}).Task
	w.expect(string(task.Status), string(status), 1)
	return task
}

// Each of these opens a way to a project that has had so many tasks.

func overREST(u *user, tasks int) way {
	u.history(u.project(), tasks)
	return way{inbox: u.enable()}
}

func overMCP(u *user, tasks int) way {
	w := overREST(u, tasks)
	transport := &mcp.StreamableClientTransport{Endpoint: "http://bench:" + w.key + "@" + w.address + "/mcp"}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(u.b.Context(), transport, nil)
	u.must(err)
	u.b.Cleanup(func() { session.Close() })
	return way{w.inbox, session}
}

func throughAHub(u *user, tasks int) way {
	owner := newUser(u.b)
	state := home.Dir(owner.Path("~/.h2c"))
	owner.history(project.Project{Dir: state.Hub(), Home: state}, tasks)
	hub := owner.launch(owner.Command(program("h2c-hub"), "--json"))
	u.enable()
	u.h2c("join", strings.TrimSpace(owner.Run(program("h2c-hub"), "invite")))
	sandbox.Eventually(u.b, "the node is online", func() bool { return strings.Contains(owner.Run(program("h2c-hub"), "status"), "1 online") })
	return way{inbox: hub}
}

// BenchmarkInterfaces takes the same steps through each interface, on an input and on one ten times larger.
func BenchmarkInterfaces(b *testing.B) {
	var rows [][]string
	for _, open := range []func(*user, int) way{overREST, overMCP, throughAHub} {
		small, large := &trial{user: newUser(b)}, &trial{user: newUser(b)}
		useFeatures(small, open, 1)
		useFeatures(large, open, 10)
		for i, step := range large.steps {
			if i == len(rows) {
				rows = append(rows, []string{step})
			}
			rows[i] = append(rows[i], small.times[i].String()+" → "+large.times[i].String())
		}
	}
	interfaces = rows
}

// useFeatures names the steps by their sizes.
func useFeatures(t *trial, open func(*user, int) way, scale int) {
	files, tasks, megabytes, messages, links := 1500*scale, 3000*scale, scale, 9*scale, 15*scale
	t.repository(files)
	w := open(t.user, tasks)
	defer t.h2c("disable")

	search := func() {
		found := call(w, "task_list", w.TaskList, api.TaskListArgs{Search: new("clock build"), Limit: 10})
		t.expect(encode(found.Tasks), `"id"`, 10)
	}
	search() // which waits for the index
	t.often(fmt.Sprintf("A search among %d tasks", tasks), search)
	t.often("The report on them", func() {
		t.expect(fmt.Sprint(call(w, "task_report", w.TaskReport, api.TaskReportArgs{Limit: 5}).Counts), fmt.Sprint("done:", tasks), 1)
	})

	attached := api.Attachments{{Name: "server.log", Data: base64.StdEncoding.EncodeToString([]byte(strings.Repeat("some line\n", megabytes*100_000)))}}
	t.often(fmt.Sprintf("A task with %d MB attached", megabytes), func() {
		id := w.create(api.TaskCreateArgs{Prompt: "@@seen server.log", Attachments: attached, PermissionMode: api.ModeReadOnly})
		t.expect(*w.await(id, api.StatusDone).Result, "server.log", 1)
	})

	var id string
	t.once(fmt.Sprintf("A checked worktree task in %d files, which edits one in 100", files), func() {
		const prompt = `@@tool Bash {"command":"for f in src/*/*00.txt src/0/0.txt; do echo more >> $f; done"}`
		id = w.create(api.TaskCreateArgs{Prompt: prompt, Isolation: api.IsolationWorktree, PermissionMode: api.ModeBypass, Check: "true"})
		t.expect(fmt.Sprint(w.await(id, api.StatusDone).Changes.FilesChanged), fmt.Sprint(files/100), 1)
	})
	t.often("Its whole diff", func() {
		t.expect(call(w, "task_diff", w.TaskDiff, api.TaskDiffArgs{TaskID: id, Whole: new(true), MaxChars: 100_000}).Patch, "+more", files/100)
	})
	for _, action := range []api.TaskWorktreeArgsAction{api.TaskWorktreeArgsActionCommit, api.TaskWorktreeArgsActionApply, api.TaskWorktreeArgsActionDiscard} {
		t.once("`"+string(action)+"`", func() { call(w, "task_worktree", w.TaskWorktree, api.TaskWorktreeArgs{TaskID: id, Action: action}) })
	}

	chain := []string{w.create(api.TaskCreateArgs{Prompt: "@@hang", PermissionMode: api.ModeReadOnly})}
	t.once(fmt.Sprintf("Creating a chain of %d tasks", links), func() {
		for len(chain) < links {
			chain = append(chain, w.create(api.TaskCreateArgs{Prompt: "hello", PermissionMode: api.ModeReadOnly, After: chain[len(chain)-1:]}))
		}
	})
	t.once(fmt.Sprintf("Sending the first %d messages", messages), func() {
		for i := range messages {
			call(w, "task_message", w.TaskMessage, api.TaskMessageArgs{TaskID: chain[0], Text: fmt.Sprint("note ", i)})
		}
	})
	w.cancel(chain[0])
	w.await(chain[links-1], api.StatusFailed)
	t.once("Retrying it after a cancel, until the last is done", func() {
		call(w, "task_retry", w.TaskRetry, api.TaskRetryArgs{TaskID: chain[0]})
		w.await(w.glance(chain[links-1], 0).RetriedBy, api.StatusDone)
	})
}
