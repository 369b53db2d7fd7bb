// Package warm keeps workers ready, so that a task does not wait for Claude Code to start.
//
// A spare has never seen a prompt, so nothing of one conversation reaches
// another. A kept worker has finished a task and serves only its follow-up.
// Either is used only while all that it read at its start is unchanged.
package warm

import (
	"reflect"

	"github.com/h2c/h2c/internal/claude"
)

// A Worker came from a Pool, and can go back with Keep.
type Worker struct {
	*claude.Worker
	origin origin
}

// An origin is how a worker was launched, and what it found then.
type origin struct {
	launch claude.Launch
	stamp  stamp
	tag    string
}

func (o origin) equal(other origin) bool {
	return reflect.DeepEqual(o.launch, other.launch) && o.stamp.equal(other.stamp) && o.tag == other.tag
}
