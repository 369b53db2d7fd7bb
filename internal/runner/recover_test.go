package runner_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/config"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// crash restarts the runner, which gets to store nothing more.
func (r *rig) crash() {
	synctest.Wait()
	sandbox.Must(r.t, r.Store.Close())
	r.Close()
	options := r.Options
	r.openStore(&options)
	r.open(options)
}

func TestUsageSoFarOutlivesACrash(t *testing.T) {
	inBubble(t, func(r *rig) {
		session := r.done(r.create("an earlier task")).SessionID
		id := r.create(r.reads("notes.txt")+r.writes("file"), "sessionId", session)
		r.asked(id)
		soFar := r.peek(id).Usage
		r.crash()
		Want(r.t, "so far", fmt.Sprintf("%d %d %.4f", soFar.InputTokens, soFar.OutputTokens, soFar.TotalCostUSD), "2000 200 0.0120")
		Want(r.t, "in the end", r.failed(id, api.FailureInterrupted).Usage, soFar)
	}, func(s *config.Settings) { s.Warm = 0 })
}

func TestAMessageOutlastsACrashAndAFailure(t *testing.T) {
	inBubble(t, func(r *rig) {
		stuck, queued := r.create(r.writes("file")), r.create("x")
		r.asked(stuck)
		sandbox.Must(r.t, errors.Join(r.say(stuck, "@@say 1 0 passed on", false), r.say(queued, "@@say 1 0 kept", false)))
		r.crash()

		Want(r.t, "answer", *r.done(queued).Result, "kept")
		failed := r.failed(stuck, api.FailureInterrupted)
		id, _, err := r.Queue.Retry(r.t.Context(), owner, stuck)
		sandbox.Must(r.t, err)
		retried := r.done(id)
		Want(r.t, "the retry", []string{strings.TrimSpace(*retried.Result), retried.SessionID, retried.RetryOf}, []string{"passed on", failed.SessionID, stuck})
	})
}
