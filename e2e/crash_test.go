package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

var (
	kills = flag.Int("kills", 3, "how often the crash test kills the inbox")
	seed  = flag.Uint64("seed", 1, "the seed of the crash tests")
)

// A ledger is what a crash test's clients were told.
type ledger struct {
	mu        sync.Mutex
	tasks     map[string]string // the name of each acknowledged task, by id
	approved  map[string]bool
	cancelled map[string]bool
}

func (l *ledger) note(write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	write()
}

func TestKillingTheInboxAtRandomLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t).Repository()
	u.Write("~/marks/.keep", "")
	random := rand.New(rand.NewPCG(*seed, 0))
	book := &ledger{tasks: map[string]string{}, approved: map[string]bool{}, cancelled: map[string]bool{}}
	clients := make([]*crashClient, 4)
	for i := range clients {
		clients[i] = &crashClient{User: u, book: book, number: i, random: rand.New(rand.NewPCG(*seed, uint64(i+1)))}
	}

	for round := range *kills {
		c := u.Enable()
		var working sync.WaitGroup
		for _, client := range clients {
			working.Go(func() { client.work(c) })
		}
		sandbox.Eventually(t, "some task is acknowledged", func() (some bool) {
			book.note(func() { some = len(book.tasks) > 0 })
			return some
		})
		longest := min(time.Duration(round+1)*150*time.Millisecond, 700*time.Millisecond) // so a short run is cheap
		time.Sleep(time.Duration(random.Int64N(int64(longest))))                          // the moment of the crash
		c.Kill()
		working.Wait()
	}
	sandbox.Eventually(t, "no process is left", func() bool { return len(u.Processes()) == 0 })

	c := u.Enable("--approval-timeout", "1ms")
	outcomes := map[string]int{}
	for id, name := range book.tasks {
		events := c.Events(id)
		task := c.Peek(id)
		outcomes[string(task.Status)+" "+string(task.Failure)]++
		WantOneEnding(t, events)
		if u.Exists("~/marks/" + name) {
			WantRuns(t, u.Read("~/marks/"+name), map[bool]int{true: 1}[events[0].Started != nil])
		}
		switch {
		case task.Status == api.StatusDone && !u.Exists("~/marks/"+name),
			task.Failure == api.FailureWorkerError,
			book.cancelled[id] && task.Failure != api.FailureCancelled,
			book.approved[id] && len(task.Approved) == 0,
			u.Exists("~/marks/"+name+".written") && len(task.Approved) == 0:
			t.Errorf("%s does not agree with what its client was told: %s: %s", name, *task.Result, Encode(task))
		}
	}
	// A create whose reply was lost is sent again, so only each client's last can be unknown to it.
	counts := u.Status().Tasks
	if extra := int(counts.Done+counts.Failed+counts.Queued+counts.Running+counts.Waiting) - len(book.tasks); extra > len(clients) {
		t.Errorf("%d tasks were acknowledged, and there are %d more", len(book.tasks), extra)
	}
	t.Logf("%d kills, %d tasks: %v", *kills, len(book.tasks), outcomes)
}

type crashClient struct {
	*User
	book           *ledger
	random         *rand.Rand
	number, serial int
	unanswered     string // the request to send again
}

// work creates, approves and cancels until the inbox is gone.
func (k *crashClient) work(c *Caller) {
	for {
		name := fmt.Sprintf("%d-%d", k.number, k.serial)
		if k.unanswered == "" {
			prompt := "@@mark " + k.Path("~/marks/"+name) + "\n@@say 5 2 x\n" + k.Writes("~/marks/"+name+".written", "x")
			isolation := []string{"none", "shared", "shared", "shared", "worktree"}[k.random.IntN(5)]
			k.unanswered = Body("prompt", prompt, "idempotency_key", name, "isolation", isolation)
		}
		created, err := c.Try("/v1/task/create", k.unanswered)
		if err != nil {
			return
		}
		id := Decode[api.TaskCreateResult](k.T, created.Body).TaskID
		k.book.note(func() { k.book.tasks[id] = name })
		k.serial, k.unanswered = k.serial+1, ""
		if k.drive(c, id) != nil {
			return
		}
	}
}

// drive cancels a task or answers whichever tasks wait, until it has ended.
func (k *crashClient) drive(c *Caller, id string) error {
	for {
		output, err := c.Try("/v1/task/output?wait=0.02&task_id="+id, "")
		if err != nil || strings.Contains(output.Body, `"retrieval_status":"success"`) {
			return err
		}
		path, target, record := "/v1/task/cancel", id, k.book.cancelled
		request := Body("task_id", id)
		if k.random.IntN(40) > 0 {
			waiting, err := c.Try("/v1/tasks?status=waiting", "")
			if err != nil {
				return err
			}
			tasks := Decode[api.TaskListResult](k.T, waiting.Body).Tasks
			if len(tasks) == 0 {
				continue
			}
			path, target, record = "/v1/task/permission", tasks[0].ID, k.book.approved
			request = Body("task_id", target, "behavior", "allow")
		}
		got, err := c.Try(path, request)
		if err != nil {
			return err
		}
		if got.Status == http.StatusOK {
			k.book.note(func() { record[target] = true })
		}
	}
}
