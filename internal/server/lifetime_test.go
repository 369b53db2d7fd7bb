package server

import (
	"testing"
	"testing/synctest"
	"time"
)

type fakeWork struct {
	Work
	busy, draining bool
}

func (w *fakeWork) Busy() bool    { return w.busy }
func (w *fakeWork) Drain(on bool) { w.draining = on }

// lasts returns how many seconds pass until a lifetime is over, or 100 if it goes on.
func lasts(l *lifetime) (seconds int) {
	for time.Sleep(time.Millisecond); seconds < 100 && !l.over(); seconds++ {
		time.Sleep(time.Second)
	}
	return seconds
}

func TestAnInboxLivesWhileItIsHeldOrBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		work := new(fakeWork)
		l := newLifetime(work, false)
		want := func(when string, seconds int, draining bool) {
			t.Helper()
			if got := lasts(l); got != seconds || work.draining != draining {
				t.Errorf("%s it lasts %d s, not %d, or draining is wrongly %v", when, got, seconds, work.draining)
			}
		}
		want("before anybody has asked for it", 3, false)

		first, second := l.lease(), l.lease()
		first()
		want("with one of two leases", 100, false)
		second()
		want("with none", 3, true)

		work.busy = true
		want("with a task", 100, true)
		work.busy = false
		want("after that task", 29, true)

		l.pin()
		l.lease()()
		want("once pinned", 100, false)
	})
}
