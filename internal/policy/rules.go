package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/settings"
)

// ownersRules returns the owner's deny and ask rules with absolute paths, which cover both the project and root.
func ownersRules(projectDir, root string) (claude.Rules, error) {
	userFile, err := settings.UserFile()
	if err != nil {
		return claude.Rules{}, err
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return claude.Rules{}, err
	}

	var rules claude.Rules
	for _, source := range []struct{ file, base string }{
		{userFile, filepath.Dir(userFile)},
		{settings.ProjectFile(projectDir), projectDir},
		{settings.LocalFile(projectDir), projectDir},
	} {
		permissions, err := settings.ReadPermissions(source.file)
		if err != nil {
			return claude.Rules{}, err
		}
		m := move{project: pattern(projectDir), root: pattern(root), home: pattern(user), base: pattern(source.base)}
		rules.Deny = append(rules.Deny, m.rules(permissions.Deny)...)
		rules.Ask = append(rules.Ask, m.rules(permissions.Ask)...)
	}
	return rules, nil
}

// A move rewrites the rules of one settings file. Its directories are patterns.
type move struct {
	project, root, home string
	base                string // where the file's rules take "/x" from
}

func (m move) rules(rules []string) (moved []string) {
	for _, rule := range rules {
		tool, rest, _ := strings.Cut(rule, "(")
		target, hasTarget := strings.CutSuffix(rest, ")")
		if !hasTarget || !slices.Contains([]string{"Read", "Edit", "Write", "NotebookEdit", "Grep", "Glob"}, tool) {
			moved = append(moved, rule)
			continue
		}
		for _, absolute := range m.targets(target) {
			moved = append(moved, tool+"(/"+absolute+")") // an absolute path has two slashes
		}
	}
	return moved
}

func (m move) targets(target string) []string {
	var absolute string
	switch {
	case strings.HasPrefix(target, "!"):
		return nil // an exception; without it, more is refused
	case strings.HasPrefix(target, "//"):
		absolute = target[1:]
	case strings.HasPrefix(target, "~/"):
		absolute = m.home + target[1:]
	case strings.HasPrefix(target, "/"):
		absolute = m.base + target
	case strings.HasPrefix(target, "../"):
		absolute = path.Join(m.project, target)
	default:
		absolute = m.project + "/**/" + strings.TrimPrefix(target, "./") // as in .gitignore, at any depth
	}

	if rest, inProject := strings.CutPrefix(absolute+"/", m.project+"/"); inProject && m.root != m.project {
		return []string{absolute, strings.TrimSuffix(m.root+"/"+rest, "/")}
	}
	return []string{absolute}
}

// pattern returns a pattern that matches dir, in the POSIX form that rules have on every system.
func pattern(dir string) string {
	if drive := filepath.VolumeName(dir); len(drive) == 2 {
		dir = "/" + strings.ToLower(drive[:1]) + dir[2:]
	}
	// A character that rules or patterns treat specially stands as "any one character".
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`*[]()\`, r) {
			return '?'
		}
		return r
	}, filepath.ToSlash(dir))
}
