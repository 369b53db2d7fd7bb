package claude

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var lines = map[string]Message{
	`{"event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"hi"}},"parent_tool_use_id":null,"type":"stream_event"}`:       Delta{"hi"},
	`{"type":"stream_event","event":{"delta":{"type":"text_delta","text":"hi"}},"parent_tool_use_id":"toolu_1"}`:                               Other{},
	`{"type":"user","message":{"content":"a string"}}`:                                                                                         ToolResults(nil),
	`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":[{"type":"image"},{"type":"text","text":"a"}]}]}}`: ToolResults{{ToolUseID: "t", Text: "a"}},
	`{"type":"system","subtype":"permission_denied","message":"no","tool_name":"Bash","tool_use_id":"t"}`:                                      Refused{Call{ToolUseID: "t", Tool: "Bash"}},
	`{"type":"system","subtype":"api_retry","attempt":2,"retry_delay_ms":566.5,"error":"rate_limit"}`:                                          Retry{2, 566, "rate_limit"},
	`{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"n":1.0},"tool_use_id":"t"}}`: Ask{
		ID: "r", Stage: Prompt, Call: Call{"t", "Bash", json.RawMessage(`{"n":1.0}`)},
	},
	`{"type":"control_request","request_id":"r","request":{"subtype":"elicitation"}}`:                unsupported{"r", "elicitation"},
	`{"type":"result","subtype":"success","is_error":true,"api_error_status":401,"result":"denied"}`: Result{Ending: LoginFailed, Text: "denied"},
	`{"type":"result","subtype":"error_unheard_of","errors":["a","b"]}`:                              Result{Ending: Aborted, Text: "a; b"},
	`{"type":"result","subtype":"success","modelUsage":{"a":{"costUSD":9}},"model_usage_since_last_result":{"a":{"costUSD":1},"b":{"costUSD":2}}}`: Result{
		Usage: Usage{TotalCostUSD: 3},
	},
	`{"type":"result","subtype":"success"`: Other{},
	`[1]`:                                  Other{},
}

func TestDecode(t *testing.T) {
	for line, wanted := range lines {
		if diff := cmp.Diff(wanted, new(decoder).decode(parse([]byte(line))), cmp.AllowUnexported(unsupported{})); diff != "" {
			t.Errorf("%s\n%s", line, diff)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		switch m := new(decoder).decode(parse([]byte(line))).(type) {
		case Result:
			if m.Ending == Completed && !json.Valid([]byte(line)) {
				t.Errorf("success from %q", line)
			}
		case Ask:
			m.Subject()
			if m.Input != nil && !json.Valid(m.Input) {
				t.Errorf("input %q from %q", m.Input, line)
			}
		}
	})
}

func FuzzReadLine(f *testing.F) {
	f.Add("short\n"+strings.Repeat("long", 20)+"\n"+strings.Repeat("x", 39)+"\n\nlast", uint8(40))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		reader := bufio.NewReaderSize(strings.NewReader(text), 16)
		for wanted := range strings.Lines(text) {
			line, length, _ := readLine(reader, int(limit))
			if length != len(wanted) || length <= int(limit) && string(line) != wanted || length > int(limit) && line != nil {
				t.Fatalf("got %q of length %d for %q", line, length, wanted)
			}
		}
	})
}
