package bench

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"strings"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
	api "github.com/h2c/h2c/generated/inbox"
)

// An inbox is a user's running one, with a client that has the key.
type inbox struct {
	*user
	*api.Client
	address, key string
	pid          int
}

// enable runs the inbox as a child, so that Ctrl-C stops it with the benchmark.
func (u *user) enable(flags ...string) *inbox {
	in := u.launch(u.Command(program("h2c"), append([]string{"serve", "--json"}, flags...)...))
	u.b.Cleanup(func() { u.h2c("disable") })
	return in
}

// launch starts an inbox or a hub that prints its status.
func (u *user) launch(server *exec.Cmd) *inbox {
	var status generated.Status
	u.must(json.NewDecoder(u.start(server)).Decode(&status))
	address, key := strings.TrimPrefix(status.URL, "http://"), strings.TrimSpace(u.Read("~/.h2c/key"))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	return &inbox{u, api.NewClient("http://bench:"+key+"@"+address, client), address, key, int(status.PID)}
}

func (in *inbox) create(args api.TaskCreateArgs) string {
	in.b.Helper()
	created, err := in.TaskCreate(in.b.Context(), args)
	in.must(err)
	return created.TaskID
}

// done waits for a task that must succeed, and returns all of it.
func (in *inbox) done(id string) api.Task {
	in.b.Helper()
	output, err := in.TaskOutput(in.b.Context(), api.TaskOutputArgs{TaskID: id, Wait: 300})
	in.must(err)
	if output.Task.Status != api.StatusDone {
		in.b.Fatalf("the task is not done: %.2000s", encode(&output.Task))
	}
	return output.Task
}

func (in *inbox) run(args api.TaskCreateArgs) api.Task {
	in.b.Helper()
	return in.done(in.create(args))
}

// glance polls as a model does, for an answer of bounded size.
func (in *inbox) glance(id string, seconds float64) api.Task {
	output, err := in.TaskOutput(in.b.Context(), api.TaskOutputArgs{TaskID: id, Wait: seconds, MaxChars: 10_000})
	in.must(err)
	return output.Task
}

func (in *inbox) stream(id string) toolserver.Stream[api.Event] {
	stream, err := in.TaskStream(in.b.Context(), api.TaskStreamArgs{TaskID: id, Follow: true})
	in.must(err)
	return stream
}

func (in *inbox) cancel(id string) {
	_, err := in.TaskCancel(in.b.Context(), api.TaskCancelArgs{TaskID: id})
	in.must(err)
}

// text returns all that a task's stream says.
func (in *inbox) text(id string) string {
	var text strings.Builder
	for event, err := range in.stream(id) {
		in.must(err)
		if event.Data.Chunk != nil {
			text.WriteString(event.Data.Chunk.Text)
		}
	}
	return text.String()
}

// pages reads one of a task's texts a page at a time.
func (in *inbox) pages(id string, part api.TaskTextArgsPart) string {
	var text strings.Builder
	for args := (api.TaskTextArgs{TaskID: id, Part: part, MaxChars: 100_000}); ; {
		page, err := in.TaskText(in.b.Context(), args)
		in.must(err)
		text.WriteString(page.Text)
		args.Offset = page.NextOffset
		if args.Offset == 0 {
			return text.String()
		}
	}
}

// list returns the ids of all tasks, newest first. There must be so many.
func (in *inbox) list(tasks int) (ids []string) {
	for cursor := new(""); cursor != nil; {
		page, err := in.TaskList(in.b.Context(), api.TaskListArgs{Limit: 100, Cursor: *cursor})
		in.must(err)
		for _, task := range page.Tasks {
			ids = append(ids, task.ID)
		}
		cursor = page.NextCursor
	}
	if len(ids) != tasks {
		in.b.Fatalf("%d of %d tasks were listed", len(ids), tasks)
	}
	return ids
}

// search must find so many tasks on its first page.
func (in *inbox) search(words string, tasks int) {
	page, err := in.TaskList(in.b.Context(), api.TaskListArgs{Search: &words, Limit: 20})
	in.must(err)
	if len(page.Tasks) != tasks {
		in.b.Fatalf("%q found %d tasks, and should find %d", words, len(page.Tasks), tasks)
	}
}
