// Package tooltest supports the tests of generated servers and of their handlers.
package tooltest

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

// TempHome gives the test an empty home directory, so that a real handler cannot touch the user's files.
func TempHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	return home
}

// Decode reads JSON into v, with the spec's defaults applied.
func Decode(t testing.TB, data string, v any) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), v); err != nil {
		t.Fatalf("decoding %s: %v", data, err)
	}
}
