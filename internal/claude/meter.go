package claude

import (
	"encoding/json"
	"strconv"
	"strings"
)

// costRequest is the id of every request for the cost so far.
const costRequest = "h2c-cost"

// A meter adds up what a turn uses while it runs, for a turn that never gets its Result.
//
// The stream has tokens but no prices, so the cost is asked for. get_usage
// would give it exactly, but with a subscription that one calls a server.
type meter struct {
	messages map[string]tokens // of this turn, by id
	current  string
	before   float64 // the session's cost when the turn began
}

type tokens struct {
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	CacheCreation int64 `json:"cache_creation_input_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
}

// note reports whether a call to the model has just been paid for, and the turn goes on.
func (m *meter) note(f *frame) (paid bool) {
	switch {
	case f.Type == "result":
		*m = meter{before: f.SessionCost}
	case f.Type == "assistant":
		m.count(f.Message.ID, f.Message.Usage)
		if f.Parent != "" {
			return true // a subagent's message comes whole
		}
		m.current = f.Message.ID
	case f.Event.Type == "message_delta" && f.Parent == "":
		m.count(m.current, f.Event.Usage)
		return f.Event.Delta.StopReason != "end_turn"
	}
	return false
}

// count takes the highest figures, since each report on a message includes the earlier ones.
func (m *meter) count(id string, now tokens) {
	if m.messages == nil {
		m.messages = map[string]tokens{}
	}
	was := m.messages[id]
	m.messages[id] = tokens{
		max(was.Input, now.Input), max(was.Output, now.Output), max(was.CacheCreation, now.CacheCreation), max(was.CacheRead, now.CacheRead),
	}
}

// read takes the reply to a costRequest, which is text for a person: "Estimated cost: $0.0120 …".
func (m *meter) read(reply json.RawMessage) Message {
	var summary struct {
		Text string `json:"text"`
	}
	_ = json.Unmarshal(reply, &summary) // without a cost there are still the tokens
	_, amount, _ := strings.Cut(summary.Text, "$")
	amount, _, _ = strings.Cut(amount, "\n")
	amount, _, _ = strings.Cut(amount, " ")
	total, _ := strconv.ParseFloat(amount, 64)
	if m.messages == nil { // between turns
		m.before = max(m.before, total)
		return Other{}
	}

	used := Usage{TotalCostUSD: max(0, total-m.before)}
	for _, t := range m.messages {
		used.Add(Usage{InputTokens: t.Input, OutputTokens: t.Output, CacheCreationInputTokens: t.CacheCreation, CacheReadInputTokens: t.CacheRead})
	}
	return Used{used}
}
