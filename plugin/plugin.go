// Package plugin is h2c's Claude Code plugin. It is also a Go package, so that
// `h2c install` writes the same skill.
package plugin

import _ "embed"

// Skill is the text of the /h2c skill.
//
//go:embed skills/h2c/SKILL.md
var Skill string
