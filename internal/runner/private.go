package runner

import (
	"os"
	"path/filepath"

	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner/workspace"
)

var (
	// claudeFolders are where Claude Code keeps logs and itself, from the home directory.
	claudeFolders = []string{".cache/claude-cli-nodejs", "Library/Caches/claude-cli-nodejs", ".local/share/claude", ".local/state/claude"}
	// claudeSetup is what people write in Claude Code's own folder, so that a task may have.
	claudeSetup = []string{"CLAUDE.md", "settings.json", "agents/", "commands/", "hooks/", "output-styles/", "rules/", "skills/"}
)

// privateZones keeps the state of Claude Code and of h2c out of the patches of
// a repository that has it inside, as one for dotfiles does.
func privateZones(p project.Project, top string) (zones []workspace.Zone) {
	home := filepath.Dir(string(p.Home))
	if len(namesFrom(top, home, "/")) > 0 {
		// What other programs leave around a home directory is as private, and as little a task's.
		zones = append(zones, workspace.Zone{TrackedOnly: true})
	}
	for _, prefix := range namesFrom(top, p.Dir, "/") {
		zones = append(zones, workspace.Zone{Prefix: prefix})
	}
	hide := func(prefixes []string) {
		for _, prefix := range prefixes {
			zones = append(zones, workspace.Zone{Prefix: prefix, TrackedOnly: true, Withheld: true})
		}
	}

	hide(namesFrom(top, filepath.Join(home, ".claude.json"), "")) // with its backups
	hide(namesFrom(top, string(p.Home), "/"))
	hide(namesFrom(top, p.Home.Worktrees(), "/"))
	for _, dir := range claudeFolders {
		hide(namesFrom(top, filepath.Join(home, dir), "/"))
	}
	for _, dir := range claudeHomes(p, home) {
		hide(namesFrom(top, filepath.Join(dir, "projects"), "/")) // the transcripts, which some link elsewhere
		for _, prefix := range namesFrom(top, dir, "/") {
			hide([]string{prefix})
			for _, name := range claudeSetup {
				zones = append(zones, workspace.Zone{Prefix: prefix + name, Withheld: true})
			}
		}
	}
	return zones
}

// worktreeZones are those for a worktree of a checkout. It has copies of
// the private files that are tracked, and only its tasks write in it.
func worktreeZones(p project.Project, checkout string) []workspace.Zone {
	zones := privateZones(p, checkout)
	for i := range zones {
		zones[i].TrackedOnly = false
	}
	return zones
}

// claudeHomes returns the workers' own folder, and the usual one, which the owner's other sessions may use.
func claudeHomes(p project.Project, home string) []string {
	dirs := []string{filepath.Join(home, ".claude")}
	switch dir := os.Getenv("CLAUDE_CONFIG_DIR"); {
	case filepath.IsAbs(dir):
		return append(dirs, dir)
	case dir != "":
		return append(dirs, filepath.Join(p.Dir, dir))
	}
	return dirs
}

// namesFrom returns what a path is called from top, if it is inside: itself, and
// what it links to. Each name gets a suffix, but for top's own, which is empty.
func namesFrom(top, path, suffix string) (names []string) {
	places := []string{filepath.Join(project.Resolve(filepath.Dir(path)), filepath.Base(path))}
	if target := project.Resolve(path); target != places[0] {
		places = append(places, target)
	}
	for _, place := range places {
		switch name, _ := filepath.Rel(top, place); {
		case name == ".":
			names = append(names, "")
		case filepath.IsLocal(name):
			names = append(names, filepath.ToSlash(name)+suffix)
		}
	}
	return names
}
