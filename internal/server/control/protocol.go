// Package control is how h2c's commands and tools find, start and stop a
// project's inbox. They talk to it on a socket in its private state folder, one
// line of JSON each way. An inbox that answers there is running; no file says so.
package control

import (
	"time"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/config"
)

// Version is this h2c's.
const Version = "1.1.0"

// Protocol is the version of the operations below. Raise it with any addition. Nothing that exists
// may change, since an inbox outlives the upgrade of its commands. Version 1 sent no number.
const Protocol = 2

// An Op is an operation that takes an In and returns an Out, which is a struct.
type Op[In, Out any] struct {
	name string
	key  string // the member of a request that holds the In
}

// The operations. An inbox or a hub refuses those that are for the other.
var (
	OpStatus = Op[None, Report]{name: "status"}
	// OpPin applies the settings, and makes the inbox run until it is stopped.
	OpPin = Op[config.Overrides, Report]{name: "pin", key: "settings"}
	// OpLease applies the settings, and makes the inbox run at least until the connection closes.
	OpLease = Op[config.Overrides, Report]{name: "lease", key: "settings"}
	// OpStop replies once the inbox has stopped.
	OpStop = Op[None, Stopped]{name: "stop"}
	// OpRelink tells an inbox that its project has joined or left a hub.
	OpRelink = Op[None, None]{name: "relink"}
	// OpDismiss replies once an inbox keeps no idle worker for this conversation.
	OpDismiss = Op[string, None]{name: "dismiss", key: "session"}
	// OpInvite has a hub make a join token.
	OpInvite = Op[Invitation, Invited]{name: "invite", key: "invitation"}
	// OpRevoke has a hub remove the node of this name.
	OpRevoke = Op[string, None]{name: "revoke", key: "node"}
)

// None is no argument, or no result.
type None struct{}

// A Report is what a running inbox says of itself.
type Report struct {
	Status   generated.Status `json:"status"`
	Build    Build            `json:"build"`
	Protocol int              `json:"protocol"` // 0 means version 1
}

// Stopped says how many tasks a stop has cut short.
type Stopped struct {
	Interrupted int64 `json:"interrupted"`
}

// An Invitation says what a join token is good for.
type Invitation struct {
	Address string        `json:"address"` // that the node dials, if not the hub's own
	Project string        `json:"project"` // the only one that it may serve, if any
	Life    time.Duration `json:"life"`
}

// Invited holds a join token.
type Invited struct {
	Token string `json:"token"`
}
