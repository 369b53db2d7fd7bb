//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// megabytes returns a field of a process's status, such as RssAnon.
func megabytes(u *User, pid int, field string) int {
	found := regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(u.Read(fmt.Sprintf("/proc/%d/status", pid)))
	kilobytes, _ := strconv.Atoi(found[1])
	return kilobytes >> 10
}

// subscribeAndStall opens a stream and reads only its start. Its small window keeps the kernel from taking megabytes in its place.
func subscribeAndStall(c *Caller, id string) {
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096)
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1400) // the sender's buffer grows with it
		})
	}}
	client := http.Client{Transport: &http.Transport{DialContext: dialer.DialContext}}
	request, err := http.NewRequest(http.MethodGet, c.URL+"/v1/task/output/stream?task_id="+id, nil)
	sandbox.Must(c.T, err)
	request.SetBasicAuth("", c.Key)
	response, err := client.Do(request)
	sandbox.Must(c.T, err)
	c.T.Cleanup(func() { response.Body.Close() })
	Want(c.T, "status", response.StatusCode, http.StatusOK)
}

func TestMemoryIsFlatWithAThousandSubscribersOfWhichAHundredNeverRead(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	u.Env["GORACE"] += " history_size=1"
	c := u.Enable()
	const chunks, chunkSize = 750, 8000 // more than a socket's buffers hold
	say := func(chunks int) string { return fmt.Sprintf("@@say %d 0 %s\n", chunks, strings.Repeat("x", chunkSize)) }
	id := c.Create(u.Writes("gate", "") + say(2) + u.Writes("second gate", "") + say(chunks))
	request := c.Asked(id)

	var early, all sync.WaitGroup
	read := func(readers *sync.WaitGroup, bytes int64) {
		response, err := c.Open("/v1/task/output/stream?task_id="+id, "")
		sandbox.Must(t, err)
		readers.Go(func() {
			defer response.Body.Close()
			if _, err := io.CopyN(io.Discard, response.Body, bytes); err != nil {
				t.Error(err)
			}
		})
	}
	for range 100 {
		subscribeAndStall(c, id)
	}
	for range 898 { // which leave at the second gate, to keep the test quick
		read(&early, 2*chunkSize)
	}
	for range 2 {
		read(&all, chunks*chunkSize)
	}
	before := megabytes(u, c.PID, "VmHWM")
	c.Answer(request, "allow")
	early.Wait()
	c.Answer(c.Asked(id), "allow")
	all.Wait()
	c.OK("/v1/task/output?max_chars=1&wait=90&task_id="+id, "")

	// A buffer for each stalled reader would take 600 MB.
	grown := megabytes(u, c.PID, "VmHWM") - before
	t.Logf("with the subscribers %d MB; the peak was %d MB more", before, grown)
	if grown > max(200, 3*before) {
		t.Errorf("memory grew by %d MB from %d", grown, before)
	}
	Want(t, "length", len(*c.Done(id).Result), chunks*chunkSize)
}
