package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/home"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/store"
	"github.com/h2c/h2c/internal/task"
	"github.com/h2c/h2c/internal/testkit/sandbox"
	"github.com/h2c/h2c/internal/testkit/scripted/worker"
)

// A user has a throwaway home and project. Their Claude Code is the stand-in, unless a benchmark says otherwise.
type user struct {
	*sandbox.Sandbox
	b *testing.B
}

func newUser(b *testing.B) *user {
	u := &user{sandbox.New(b), b}
	u.Env["H2C_CLAUDE"] = worker.Install(b)
	return u
}

func (u *user) h2c(args ...string) string {
	u.b.Helper()
	return u.Run(program("h2c"), args...)
}

func (u *user) must(err error) {
	u.b.Helper()
	sandbox.Must(u.b, err)
}

// expect ends the benchmark unless an answer holds this text so many times.
func (u *user) expect(answer, text string, times int) {
	u.b.Helper()
	if got := strings.Count(answer, text); got != times {
		u.b.Fatalf("%.100q is %d times in the answer, and should be %d times:\n%.2000s", text, got, times, answer)
	}
}

// repository makes the project a git repository of so many files.
func (u *user) repository(files int) {
	for i := range files {
		u.Write(fmt.Sprintf("src/%d/%d.txt", i/50, i), fmt.Sprintln("file", i))
	}
	u.Git("init", "-q")
	u.Git("config", "user.name", "Bench")
	u.Git("config", "user.email", "bench@example.com")
	u.Git("add", "-A")
	u.Git("-c", "gc.auto=0", "commit", "-qm", "start")
}

func (u *user) project() project.Project {
	return project.Project{Dir: u.Project, Home: home.Dir(u.Path("~/.h2c"))}
}

// history gives a project so many finished tasks, all of the same length.
func (u *user) history(p project.Project, tasks int) {
	u.must(p.Prepare())
	s, err := store.Open(p.Database())
	u.must(err)
	defer s.Close()

	u.inParallel(256, tasks, func(i int) error {
		request, err := task.NewRequest(task.Caller{Name: "owner", Approver: true}, api.TaskCreateArgs{Prompt: "Find out why the build fails, and mend it."})
		if err != nil {
			return err
		}
		record := queue.NewRecord(request)
		if _, err := s.Create(record, request); err != nil {
			return err
		}
		const answer = "A test read the clock twice. It now reads it once, and the build passes."
		now := record.Task.Created
		return s.Append(request.ID, store.Update{
			Events: []api.Event{
				{Started: &api.Started{Time: now}},
				{Session: &api.Session{SessionID: fmt.Sprintf("%036d", i)}},
				{Chunk: &api.Chunk{Text: answer}},
				{Done: &api.Done{Time: now, Usage: &api.Usage{TotalCostUSD: 0.25, InputTokens: 1200, OutputTokens: 300}}},
			},
			Texts: store.Texts{store.Result: answer, store.Patch: "", store.Changes: encode(&api.Changes{})},
		})
	})
}

// inParallel does so many jobs, width at a time.
func (u *user) inParallel(width, jobs int, do func(job int) error) {
	u.b.Helper()
	var group errgroup.Group
	for first := range width {
		group.Go(func() (err error) {
			for job := first; job < jobs && err == nil; job += width {
				err = do(job)
			}
			return err
		})
	}
	u.must(group.Wait())
}

// serve starts a peer that prints its address, and returns that.
func (u *user) serve(peer string, args ...string) string {
	cmd := u.Command(program(peer), args...)
	address, err := u.start(cmd).ReadString('\n')
	u.must(err)
	return strings.TrimSpace(address)
}

// start returns the output of a program that lasts no longer than the benchmark.
func (u *user) start(cmd *exec.Cmd) *bufio.Reader {
	stdout, err := cmd.StdoutPipe()
	u.must(err)
	u.must(cmd.Start())
	u.b.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
	return bufio.NewReader(stdout)
}

// megabytes returns the resident memory of a process.
func (u *user) megabytes(pid int) float64 {
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(u.Run("ps", "-o", "rss=", "-p", strconv.Itoa(pid))), 64)
	u.must(err)
	return kilobytes / 1024
}

// expectCount ends the benchmark unless so many tasks have this status.
func (u *user) expectCount(status api.Status, tasks int) {
	u.b.Helper()
	var reply struct{ Tasks map[api.Status]int }
	u.must(json.Unmarshal([]byte(u.h2c("status", "--json")), &reply))
	if reply.Tasks[status] != tasks {
		u.b.Fatalf("%d tasks should be %s: %v", tasks, status, reply.Tasks)
	}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
