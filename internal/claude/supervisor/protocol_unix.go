//go:build unix

package supervisor

import (
	"bytes"
	"encoding/gob"
	"io"
)

// The names that this executable is started under. The only argument is the lock.
const (
	guardName      = "h2c-guard"
	supervisorName = "h2c-supervisor"
)

func startedAsSupervisor(args []string) bool {
	return len(args) == 2 && (args[0] == guardName || args[0] == supervisorName)
}

// What a supervisor inherits after the worker's three streams.
const (
	lifelineFD = 3 + iota // carries the order, and closes to say stop
	reportFD              // takes endedReport, or why the worker did not start
	lockFD
)

const (
	killOrder   = "kill" // may follow the order
	endedReport = "wait status %d"
)

// sendOrder says what to run. It is kept off the command line, where
// `pkill -f claude` would find the supervisor too.
func sendOrder(lifeline io.Writer, spec Spec) {
	var order bytes.Buffer // in one write, so that no killOrder comes in between
	_ = gob.NewEncoder(&order).Encode(spec)
	_, _ = order.WriteTo(lifeline) // a supervisor that gets no order says so
}
