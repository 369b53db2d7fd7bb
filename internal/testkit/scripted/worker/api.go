package worker

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// retryDelay stands for waits that grow from half a second to half a minute.
const retryDelay = 20 * time.Millisecond

// An apiError is how Claude Code treats one HTTP status.
type apiError struct {
	retries      int
	retrying     string // its name in api_retry
	final, words string // its name and text once it gives up
}

func (s *system) classify(status int) apiError {
	words := fmt.Sprintf("API Error: %d %s", status, scripted.FailureText(status))
	switch {
	case status == 401:
		return apiError{s.maxRetries(), "authentication_failed", "authentication_failed", "Failed to authenticate. " + words}
	case status == 429:
		return apiError{s.maxRetries(), "rate_limit", "rate_limit", "API Error: Request rejected (429) · " + scripted.FailureText(status)}
	case status == 529:
		return apiError{min(2, s.maxRetries()), "overloaded", "server_error", words + "."}
	case status >= 500:
		return apiError{s.maxRetries(), "server_error", "server_error", words + "."}
	}
	return apiError{final: "unknown", words: words}
}

func (s *system) maxRetries() int {
	if n, err := strconv.Atoi(s.getenv("CLAUDE_CODE_MAX_RETRIES")); err == nil {
		return n
	}
	return 10
}

// request plays the failures that come before a message. It returns the
// turn's outcome if the message never comes.
func (t *turn) request(steps []scripted.Step) object {
	if _, loggedIn := t.account(); !loggedIn {
		return t.giveUp(apiError{final: "authentication_failed", words: "Not logged in · Please run /login"}, object{"api_error": "no_credential"})
	}
	for failed := 0; t.ctx.Err() == nil; failed++ {
		status := scripted.Failure(steps, failed)
		if t.switchedOn(ExpiredFile) {
			status = 401
		}
		text, _ := os.ReadFile(t.inHome(OutageFile)) // usually absent
		if outage, model, _ := strings.Cut(string(text), " "); outage != "" && strings.Contains(t.state().model, model) {
			status, _ = strconv.Atoi(outage)
		}
		if status == 0 {
			return nil
		}
		e := t.classify(status)
		if failed >= e.retries {
			return t.giveUp(e, object{"api_error_status": status, "api_error_type": scripted.FailureType(status)})
		}
		t.emit(object{
			"type": "system", "subtype": "api_retry", "attempt": failed + 1, "max_retries": t.maxRetries(),
			"retry_delay_ms": retryDelay.Milliseconds(), "error_status": status, "error": e.retrying,
		})
		time.Sleep(retryDelay)
	}
	return t.interrupted("aborted_streaming", "[Request interrupted by user]")
}

// giveUp reports an error as Claude Code does: as the assistant's words, and a success.
func (t *turn) giveUp(e apiError, details object) object {
	t.stopReason = "stop_sequence"
	said := object{"type": "assistant", "error": e.final, "is_api_error_message": true, "parent_tool_use_id": nil, "message": object{
		"id": newID(), "type": "message", "role": "assistant", "model": "<synthetic>", "stop_reason": t.stopReason,
		"content": []scripted.Block{{Type: "text", Text: e.words}}, "usage": scripted.Usage(0),
	}}
	outcome := object{"subtype": "success", "is_error": true, "terminal_reason": "api_error", "api_error_status": nil, "result": e.words}
	maps.Copy(said, details)
	maps.Copy(outcome, details)
	t.emit(said)
	return outcome
}
