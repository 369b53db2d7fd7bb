// Package settings reads Claude Code's settings files as Claude Code does, and
// edits single keys in them while every other byte stays as it was.
package settings

import (
	"fmt"
	"os"
	"path/filepath"
)

// UserDir returns the folder of the user's settings and skills.
func UserDir() (string, error) {
	return locate(".", ".claude")
}

// UserFile returns the path of the settings that apply in every project.
func UserFile() (string, error) {
	dir, err := UserDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "settings.json"), nil
}

// ProjectFile returns the path of a project's shared settings, which override the user's.
func ProjectFile(project string) string {
	return filepath.Join(project, ".claude", "settings.json")
}

// LocalFile returns the path of a project's private settings, which override its shared ones.
func LocalFile(project string) string {
	return filepath.Join(project, ".claude", "settings.local.json")
}

// StateFile returns the path of the file where Claude Code lists the user's
// MCP servers. Claude Code rewrites it all the time, so it is only for reading.
func StateFile() (string, error) {
	return locate(".claude.json", ".claude.json")
}

func locate(inConfigDir, inHome string) (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return filepath.Abs(filepath.Join(dir, inConfigDir))
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find Claude Code's settings: %w", err)
	}
	return filepath.Abs(filepath.Join(user, inHome))
}
