package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/h2c/h2c/generated"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/store"
)

// visits remembers the last client, on disk too, without a write for each request.
type visits struct {
	last    atomic.Pointer[generated.Visit] // nil before the first
	unsaved chan struct{}
}

func (v *visits) load(tasks *store.Store) {
	v.unsaved = make(chan struct{}, 1)
	var saved *generated.Visit
	if tasks.Note(control.LastVisit, &saved) == nil {
		v.last.Store(saved)
	}
}

func (v *visits) record(caller access.Caller) {
	v.last.Store(&generated.Visit{Address: caller.Address, Time: time.Now().Format(time.RFC3339)})
	select {
	case v.unsaved <- struct{}{}:
	default:
	}
}

// save writes the last visit at most once a second, until ctx ends.
func (v *visits) save(ctx context.Context, tasks *store.Store) {
	for ctx.Err() == nil || len(v.unsaved) > 0 {
		select {
		case <-v.unsaved:
			_ = tasks.SetNote(control.LastVisit, v.last.Load()) // a full disk is reported where it matters
			rest, cancel := context.WithTimeout(ctx, time.Second)
			<-rest.Done()
			cancel()
		case <-ctx.Done():
		}
	}
}
