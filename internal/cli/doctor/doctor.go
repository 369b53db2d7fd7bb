// Package doctor looks over a user's set-up, and names the fix for each thing that is wrong.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/install"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/runner/workspace"
	"github.com/h2c/h2c/internal/server"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/control"
	"github.com/h2c/h2c/internal/server/front"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// A Level is how much a Finding matters.
type Level string

const (
	OK      Level = "ok"
	Warning Level = "warning" // tasks still run
	Problem Level = "problem"
)

func ok(detail string) Finding           { return Finding{Level: OK, Detail: detail} }
func warning(detail, fix string) Finding { return Finding{Level: Warning, Detail: detail, Fix: fix} }
func problem(why any, fix string) Finding {
	return Finding{Level: Problem, Detail: fmt.Sprint(why), Fix: fix}
}

type checker struct {
	project  project.Project
	settings config.Settings
	keys     *access.Keys
}

// Examine runs every check. It starts Claude Code, but sends the model nothing.
func Examine(ctx context.Context, p project.Project) (findings []Finding) {
	add := func(check string, finding Finding) Level {
		finding.Check = check
		findings = append(findings, finding)
		return finding.Level
	}
	settings, err := config.Load(p.Home, p.Dir, nil)
	c := checker{project: p, settings: settings, keys: access.NewKeys(p.Home)}
	if err != nil {
		add("settings", problem(err, "correct that"))
	} else {
		add("settings", ok("they are valid"))
	}
	add("file modes", c.modes())
	add("keys", c.key())
	if add("claude", c.claude(ctx)) == OK {
		add("login", c.login(ctx))
	}
	add("registration", registration())
	add("port", c.port(ctx))
	add("git", c.git(ctx))
	return findings
}

func (c checker) modes() Finding {
	exposed, err := c.project.Home.Exposed()
	if err != nil {
		return problem(err, "make ~/.h2c a directory of your own")
	}
	if len(exposed) > 0 {
		return problem("others have access to "+strings.Join(slices.Sorted(maps.Keys(exposed)), ", "), "chmod -R go-rwx ~/.h2c")
	}
	return ok("~/.h2c is private")
}

func (c checker) key() Finding {
	keys, err := c.keys.List()
	if err != nil {
		return problem(err, "repair or delete that file")
	}
	if len(keys) == 0 {
		return ok("the first is made when an inbox starts")
	}
	if secret, _ := c.keys.OwnerSecret(); access.Weak(secret) {
		return warning("the owner's key, from the original h2c, is short", "h2c key rotate")
	}
	return ok(fmt.Sprint(len(keys), " in use"))
}

func (c checker) claude(ctx context.Context) Finding {
	path, err := claude.Find(c.settings.Claude)
	if err != nil {
		return problem(err, "npm install -g @anthropic-ai/claude-code")
	}
	version, err := claude.Version(ctx, path, server.WorkerEnv(c.settings, c.keys))
	if err == nil {
		err = claude.CheckVersion(version)
	}
	if err != nil {
		return problem(err, "claude update")
	}
	return ok(version + " at " + path)
}

func (c checker) login(ctx context.Context) Finding {
	scratch, err := os.MkdirTemp("", "h2c-doctor-") // so that no project's hooks run
	if err != nil {
		return problem(err, "set TMPDIR to a directory that you can write to")
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	worker, err := claude.Start(ctx, claude.Launch{
		Executable: c.settings.Claude, Dir: scratch, Env: server.WorkerEnv(c.settings, c.keys),
		Lock: filepath.Join(scratch, "lock"), Patience: time.Minute, Ephemeral: true,
	})
	if err != nil {
		return problem(err, "run claude by hand, and see what it says")
	}
	defer worker.Close()

	switch login := worker.Account.Login(); {
	case login == "":
		return problem("Claude Code is logged out", "run claude, then /login")
	case worker.Account.APIKeySource == "ANTHROPIC_API_KEY":
		return ok("tasks are billed to " + login + "; to use a subscription instead, set use_api_key: off")
	default:
		return ok("tasks are billed to " + login)
	}
}

func registration() Finding {
	switch found, err := install.Registered(); {
	case err != nil:
		return problem(err, "repair that file, then h2c install")
	case found.Unrelated:
		return warning("another MCP server is named h2c", "claude mcp remove --scope user h2c, then h2c install")
	case found.Command == "":
		return warning("Claude Code has h2c's tools only if you use the plugin", "h2c install")
	case found.Stale:
		return warning("Claude Code runs "+found.Command+", which is not this h2c", "h2c install")
	case !found.Skill:
		return warning("the /h2c command is missing", "h2c install")
	default:
		return ok("Claude Code runs " + found.Command)
	}
}

func (c checker) port(ctx context.Context) Finding {
	status, err := control.Status(ctx, c.project)
	switch {
	case err != nil:
		return problem(err, "end the inbox's process, then h2c enable")
	case status.Paused != "" && status.Tasks.Queued+status.Tasks.Running > 0: // else the cause may be long gone
		return problem(status.Paused, "see to that; the inbox goes on by itself")
	case len(status.Notes) > 0:
		return warning(strings.Join(status.Notes, " "), "see to that, then h2c disable and h2c enable")
	case status.Running:
		return ok("the inbox listens at " + status.URL)
	}

	port := cmp.Or(c.settings.Port, c.project.RememberedPort(), c.project.DerivedPort())
	listener, err := front.Listen(c.settings.Listen, port)
	switch {
	case err == nil:
		listener.Close()
		return ok(fmt.Sprintf("port %d is free", port))
	case c.settings.Port != 0:
		return problem(err, "free that port, or set another")
	}
	return warning(fmt.Sprintf("port %d is taken, so the inbox will move to another", port), "free it, or set port")
}

func (c checker) git(ctx context.Context) Finding {
	repo, err := workspace.Open(ctx, c.project.Dir)
	if err != nil {
		return warning(fmt.Sprintf("tasks get no diffs and no worktrees: %v", err), gitFix(err))
	}
	if leftovers := repo.Leftovers(); len(leftovers) > 0 {
		return warning("an apply has not finished, and files of yours may be in "+filepath.Join(repo.Top, leftovers[0]),
			"run h2c apply again; if that folder stays, take what you need from it and delete it")
	}
	if err := repo.CheckBase(ctx, ""); err != nil {
		return warning(fmt.Sprintf("tasks get no worktrees: %v", err), "see to that, or do without isolation worktree")
	}
	return ok("the repository is " + repo.Top)
}

func gitFix(err error) string {
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "install git"
	case errors.Is(err, workspace.ErrNoGit):
		return "git init"
	case strings.Contains(err.Error(), "safe.directory"):
		return "make the repository yours; or if you trust its owner, add it to git's safe.directory"
	}
	return "see to that; git status should then work there"
}
