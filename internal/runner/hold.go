package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/backoff"
	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/task"
)

// A hold keeps the queue from failing task after task for one cause. It starts on every model.
// Probes lift it from each model that works, and end it once the one that failed and all that are waited for do.
type hold struct {
	task.Hold
	model string
	local bool      // the trouble is on this machine, so a probe need not call the model
	tried time.Time // when the model last refused, if that was for a usage limit
}

// How long a hold may go without a probe.
const (
	busyRecheck = 30 * time.Second // while a task waits
	idleRecheck = 5 * time.Minute
)

// holdFor starts a hold, or renews the present one, for a failure that would recur.
func (rn *Runner) holdFor(why *task.Failure, model string) {
	reason := strings.TrimSuffix(why.Reason, ".") + ". Tasks wait, and go on by themselves once it works."
	rn.begin(&hold{Hold: task.Hold{Reason: reason}, model: model, local: why.Code == api.FailureWorkerError})
}

// holdUntil is holdFor for a usage limit, which ends at its time without a probe.
func (rn *Runner) holdUntil(limit *api.Paused, model string) {
	reason := "A usage limit has been reached (" + limit.Reason + "). Tasks wait, and go on by themselves once it resets."
	rn.begin(&hold{Hold: task.Hold{Reason: reason, Until: limit.ResumesAt}, model: model, tried: time.Now()})
}

func (rn *Runner) begin(h *hold) {
	rn.pool.Flush() // they have the old login
	model, reason := h.model, h.Reason
	rn.with(func() {
		if rn.hold == nil && rn.alive.Err() == nil {
			rn.goroutines.Go(func() { rn.awaitRecovery(model) })
		}
		rn.hold = h
	})
	rn.Log.Warn("holding the queue", "reason", reason)
	rn.Queue.Changed()
}

// keeps reports whether a hold concerns a model.
func (rn *Runner) keeps(model string) (kept bool) {
	rn.with(func() { kept = rn.hold != nil && rn.hold.Keeps(model) })
	return kept
}

// hasReset reports whether the hold is for a usage limit whose time has come.
func (h *hold) hasReset() bool { return h.Until != 0 && time.Now().UnixMilli() >= h.Until }

// awaitRecovery probes until there is no hold, starting from the model that failed.
func (rn *Runner) awaitRecovery(failed string) {
	waiting := append(rn.heldModels(), failed)
	for held := true; held && rn.awaitProbe(waiting); {
		var h *hold
		rn.with(func() { h = rn.hold })
		waiting = rn.heldModels()
		if !rn.probe(h, waiting) {
			continue
		}
		rn.with(func() {
			if rn.hold == h { // or a task has failed since
				rn.hold, held = nil, false
			}
		})
		rn.Queue.Changed()
	}
}

// probe reports whether a hold may end.
func (rn *Runner) probe(h *hold, waiting []string) bool {
	if h.local {
		return rn.works(h.model, true)
	}
	if h.hasReset() {
		return true
	}
	if h.Until != 0 {
		return rn.probeLimit(h, waiting)
	}
	others := slices.DeleteFunc(slices.Clone(waiting), func(model string) bool { return model == h.model })
	var failing []string
	for _, model := range append(others, h.model) {
		switch {
		case !rn.works(model, false):
			failing = append(failing, model)
		case model != h.model || len(failing) > 0:
			rn.exempt(h, model)
		}
	}
	if len(failing) > 0 {
		h.model = failing[len(failing)-1]
	}
	return len(failing) == 0
}

// probeLimit frees the other models that work, and now and then sees whether the owner has got past the limit early.
func (rn *Runner) probeLimit(h *hold, waiting []string) bool {
	for _, model := range waiting {
		if model != h.model && rn.works(model, false) {
			rn.exempt(h, model)
		}
	}
	if time.Since(h.tried) < idleRecheck {
		return false
	}
	h.tried = time.Now()
	return rn.works(h.model, false)
}

func (rn *Runner) exempt(h *hold, model string) {
	rn.with(func() { h.Exempt = append(slices.Clip(h.Exempt), model) })
	rn.Queue.Changed()
}

// awaitProbe returns when the next probe is due, or false if the runner closes.
// That is sooner while a task waits, and at once for a model that none waited for at the last.
func (rn *Runner) awaitProbe(before []string) bool {
	var delay time.Duration
	rn.with(func() { delay = rn.recheck.Next() })
	for waited := time.Second; backoff.Sleep(rn.alive, time.Second) == nil; waited += time.Second {
		waiting := rn.heldModels()
		isNew := func(model string) bool { return !slices.Contains(before, model) }
		var reset bool
		rn.with(func() { reset = rn.hold.hasReset() })
		if reset || waited >= delay || len(waiting) > 0 && waited >= busyRecheck || slices.ContainsFunc(waiting, isNew) {
			return true
		}
	}
	return false
}

func (rn *Runner) heldModels() []string {
	here := rn.Places()[0]
	rn.with(func() { here.Load.Hold = rn.hold.Hold }) // and not the budget's, which no probe lifts
	return rn.Queue.HeldModels(here)
}

// works tries a worker, and unless onlyStart a model with a prompt of its own.
// Trouble that would not recur is left for a task to report.
func (rn *Runner) works(model string, onlyStart bool) bool {
	ctx, cancel := context.WithTimeout(rn.alive, time.Minute)
	defer cancel()
	launch := rn.launch(task.Job{TaskOptions: api.TaskOptions{Model: model, MaxTurns: 1}})
	launch.Ephemeral = true
	worker, err := claude.Start(ctx, launch)
	if err != nil {
		return ctx.Err() == nil && !failureFrom(err).Recurs
	}
	defer worker.Close()
	if onlyStart {
		return true
	}
	defer context.AfterFunc(ctx, worker.Stop)()

	worker.Send(claude.Text("This only checks that the model answers. Reply with OK."))
	for message := range worker.Messages() {
		switch m := message.(type) {
		case claude.Ask:
			worker.Reply(m, claude.Verdict{Action: claude.Deny})
		case claude.Retry:
			if hopeless(m) || !claude.AuthFailure(m.Cause) {
				return false
			}
		case claude.Result:
			rn.with(func() { rn.probes.Add(m.Usage) })
			return !m.Ending.Recurs()
		}
	}
	return ctx.Err() == nil
}

// exhausted reports whether an error says that the machine is out of space, descriptors or processes.
// It goes by the text, since git and Claude Code give nothing else.
func exhausted(err error) bool {
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc([]string{
		"no space left on device", "not enough space on the disk", "quota exceeded", "too many open files",
		"cannot allocate memory", "resource temporarily unavailable",
	}, func(words string) bool { return strings.Contains(text, words) })
}
