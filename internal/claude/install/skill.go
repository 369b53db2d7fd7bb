package install

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/claude/settings"
	"github.com/h2c/h2c/plugin"
)

const checksumStart = "\n<!-- Written by `h2c install`, which leaves an edited copy alone: "

// withChecksum adds a checksum to a skill, so that any version of h2c can tell its own
// untouched text from the user's.
func withChecksum(text string) string {
	text = unixLines(text)
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%s%x -->\n", text, checksumStart, sum[:8])
}

func unixLines(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// A skill is whatever answers to /h2c now.
type skill struct {
	path    string
	present bool
	text    string // only of a regular SKILL.md; a link or a command is the user's doing
}

func findSkill() (skill, error) {
	dir, err := settings.UserDir()
	if err != nil {
		return skill{}, err
	}
	path := filepath.Join(dir, "skills", name, "SKILL.md")
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if command := filepath.Join(dir, "commands", name+".md"); exists(command) {
			return skill{path: command, present: true}, nil // a skill would hide it
		}
		return skill{path: path}, nil
	case err != nil:
		return skill{}, err
	case !info.Mode().IsRegular():
		return skill{path: path, present: true}, nil
	}
	text, err := os.ReadFile(path)
	return skill{path: path, present: true, text: unixLines(string(text))}, err
}

func (s skill) isOurs() bool {
	text, _, _ := strings.Cut(s.text, checksumStart)
	return s.text == withChecksum(text)
}

// isOriginal recognises the skill of the original h2c, Hermes to Claude.
func (s skill) isOriginal() bool {
	text := strings.ToLower(s.text)
	return strings.Contains(text, "hermes") && strings.Contains(text, "h2c enable") && !strings.Contains(s.text, checksumStart)
}

func (s skill) backup() string {
	return s.path + ".original"
}

func addSkill(done *report) error {
	found, err := findSkill()
	wanted := withChecksum(plugin.Skill)
	switch {
	case err != nil:
		return err
	case found.text == wanted:
		done.add("The /h2c skill is up to date.")
		return nil
	case found.isOriginal() && (!exists(found.backup()) || sameContent(found.path, found.backup())):
		if err := os.Rename(found.path, found.backup()); err != nil {
			return err
		}
		done.add("Kept the original h2c's skill as %s.", found.backup())
	case found.present && !found.isOurs():
		done.add("%s is your own, so /h2c stays as it is. Move it away and install again to get h2c's.", found.path)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(found.path), 0o755); err != nil {
		return err
	}
	if err := atomicfile.Write(found.path, []byte(wanted), 0o644); err != nil {
		return err
	}
	done.add("Wrote the /h2c skill to %s.", found.path)
	return nil
}

func removeSkill(done *report) error {
	found, err := findSkill()
	switch {
	case err != nil || !found.present:
		return err
	case !found.isOurs():
		done.add("%s is your own, so it stays.", found.path)
	case exists(found.backup()):
		if err := os.Rename(found.backup(), found.path); err != nil {
			return err
		}
		done.add("Put the original h2c's skill back at %s.", found.path)
	default:
		if err := os.Remove(found.path); err != nil {
			return err
		}
		_ = syscall.Rmdir(filepath.Dir(found.path)) // stays if it is a link, or holds files of theirs
		done.add("Removed the /h2c skill.")
	}
	return nil
}
