package claude

import (
	"bufio"
	"strings"
	"testing"
)

func TestALineOverTheLimitIsReadPast(t *testing.T) {
	const limit = 100
	lines := []string{"short\n", strings.Repeat("x", limit-1) + "\n", strings.Repeat("y", limit) + "\n", "last"}
	reader := bufio.NewReaderSize(strings.NewReader(strings.Join(lines, "")), 16)
	for _, whole := range lines {
		want := whole
		if len(whole) > limit {
			want = ""
		}
		if line, length, _ := readLine(reader, limit); string(line) != want || length != len(whole) {
			t.Errorf("got %q and the length %d, want %q and %d", line, length, want, len(whole))
		}
	}
}
