package worker

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A system is what a process gets from the machine.
type system struct {
	dir            string
	env            []string
	stdin          io.Reader
	stdout, stderr io.WriteCloser
	terminate      chan os.Signal
	alive          context.Context // until exit
	exit           func(code int)  // does not return
}

func (s *system) getenv(name string) string {
	for _, entry := range slices.Backward(s.env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (s *system) inHome(name string) string {
	return filepath.Join(cmp.Or(s.getenv("HOME"), s.getenv("USERPROFILE")), strings.TrimPrefix(name, "~/"))
}

func (s *system) switchedOn(name string) bool {
	_, err := os.Stat(s.inHome(name))
	return err == nil
}

func (s *system) version() string {
	text, _ := os.ReadFile(s.inHome(VersionFile)) // usually absent
	return cmp.Or(strings.TrimSpace(string(text)), Version)
}

// account says which credentials the environment holds.
func (s *system) account() (sources object, loggedIn bool) {
	sources = object{"tokenSource": "none", "apiProvider": "firstParty"}
	for name, field := range map[string]string{"ANTHROPIC_API_KEY": "apiKeySource", "CLAUDE_CODE_OAUTH_TOKEN": "tokenSource"} {
		if s.getenv(name) != "" && !s.switchedOn(LoggedOutFile) {
			sources[field], loggedIn = name, true
		}
	}
	return sources, loggedIn
}
