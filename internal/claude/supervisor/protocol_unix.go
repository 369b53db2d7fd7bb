//go:build unix

package supervisor

import (
	"bufio"
	"fmt"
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
// `pkill -f claude` would find the supervisor too. Its form must stay: outside Linux,
// an inbox that outlives an upgrade starts the new program as its supervisor.
func sendOrder(lifeline io.Writer, spec Spec) {
	order := fmt.Appendf(nil, "%q %q %d", spec.Dir, spec.Path, len(spec.Args))
	for _, arg := range spec.Args {
		order = fmt.Appendf(order, " %q", arg)
	}
	_, _ = lifeline.Write(append(order, '\n')) // a supervisor that gets no order says so
}

func readOrder(order *bufio.Reader) (Spec, error) {
	var spec Spec
	var count int
	if _, err := fmt.Fscanf(order, "%q %q %d", &spec.Dir, &spec.Path, &count); err != nil {
		return Spec{}, err
	}
	spec.Args = make([]string, count)
	for i := range spec.Args {
		if _, err := fmt.Fscanf(order, " %q", &spec.Args[i]); err != nil {
			return Spec{}, err
		}
	}
	return spec, nil
}
