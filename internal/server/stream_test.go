package server_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/h2c/h2c/gen/tooltest"
	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

func TestTheStreamHasTokensAndToolCallsAndCloses(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Write("notes.txt", "x")
	c := start(u)
	id := c.Create("@@say 2 0 a\n" + u.Reads("notes.txt") + "@@say 3 0 b")
	live := c.Events(id)
	var types []string
	for _, e := range live {
		types = append(types, Decode[Object](t, Encode(e.Event))["type"].(string))
	}
	Want(t, "types", strings.Join(types, " "), "started session chunk chunk tool_use tool_result chunk chunk chunk done")
	Want(t, "text", TextOf(live), "aa\n\nbbb")
	Want(t, "result", *c.Done(id).Result, "bbb")
	Want(t, "a late subscriber's", c.Events(id), live)

	response, err := c.Open("/v1/task/output/stream?task_id="+id, "")
	sandbox.Must(t, err)
	defer response.Body.Close()
	Want(t, "content type", response.Header.Get("Content-Type"), "text/event-stream")
}

// A stalledReader takes a stream up to its first text, and then nothing until its request ends.
type stalledReader struct {
	*httptest.ResponseRecorder
	ctx     context.Context
	stalled func()
}

func (r stalledReader) Write(frame []byte) (int, error) {
	if !strings.Contains(string(frame), `"type":"chunk"`) {
		return len(frame), nil
	}
	r.stalled()
	<-r.ctx.Done()
	return 0, r.ctx.Err()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Not parallel, so that the heap is its own.
func TestSubscribersThatNeverReadHoldUpNobodyAndKeepNoBacklog(t *testing.T) {
	const subscribers, chunks, chunkSize = 100, 100, 8000
	u := newUser(t)
	c := start(u)
	id := c.Create("@@say 1 0 first\n" + u.Writes("gate", "") + fmt.Sprintf("@@say %d 0 %s", chunks, strings.Repeat("x", chunkSize)))
	request := c.Asked(id)

	routes := api.NewServer(c.handlers, tooltest.AllowAll()).RESTHandler()
	var stalling sync.WaitGroup
	stalling.Add(subscribers)
	for range subscribers {
		reader := stalledReader{httptest.NewRecorder(), t.Context(), stalling.Done}
		go routes.ServeHTTP(reader, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/task/output/stream?task_id="+id, nil))
	}
	stalling.Wait()

	before := liveHeap()
	c.Answer(request, "allow")
	Want(t, "what another subscriber gets", strings.Count(TextOf(c.Events(id)), "x"), chunks*chunkSize)
	if grown := (liveHeap() - before) >> 20; grown > 20 { // a buffer for each would take 80 MB
		t.Errorf("memory grew by %d MB", grown)
	}
}
