package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/claude/settings"
)

const claudePatience = time.Minute

// A server is an entry of Claude Code's mcpServers, with every field that it has.
type server map[string]any

// findServer returns the user's server named h2c, or nil. It reads the file,
// because `claude mcp get` starts the server and answers in prose.
func findServer() (found server, _ error) {
	path, err := settings.StateFile()
	if err != nil {
		return nil, err
	}
	state, err := settings.Load(path)
	if err != nil {
		return nil, err
	}
	err = state.Get(&found, "mcpServers", name)
	return found, err
}

func (s server) command() string {
	command, _ := s["command"].(string)
	return command
}

// isOurs recognises `h2c mcp`, under a release's file name too, and a bare `h2c`.
func (s server) isOurs() bool {
	program := strings.TrimSuffix(filepath.Base(s.command()), ".exe")
	args, _ := s["args"].([]any)
	if len(args) == 0 {
		return program == name
	}
	return len(args) == 1 && args[0] == "mcp" && (strings.HasPrefix(program, name) || isThisProgram(s.command()))
}

func register(ctx context.Context, servers registry, executable string, done *report) error {
	old, err := findServer()
	switch {
	case err != nil:
		return err
	case old == nil:
		if err := servers.add(ctx, server{"type": "stdio", "command": executable, "args": []string{"mcp"}}); err != nil {
			return err
		}
		done.add("Registered %s with Claude Code, for all your projects.", executable)
	case !old.isOurs():
		return errors.New("another MCP server is already named h2c, so nothing was changed; " +
			"look at it with `claude mcp get h2c`, and free the name with `claude mcp remove --scope user h2c`")
	case old.command() == executable:
		done.add("%s is already registered with Claude Code.", executable)
	default:
		if err := servers.repoint(ctx, old, executable); err != nil {
			return err
		}
		done.add("Registered %s with Claude Code, in place of %s.", executable, old.command())
	}
	return nil
}

func unregister(ctx context.Context, claudePath string, done *report) error {
	found, err := findServer()
	if err != nil || found == nil {
		return err
	}
	if !found.isOurs() {
		done.add("The MCP server named h2c is another program, so it stays.")
		return nil
	}
	servers, err := findRegistry(claudePath)
	if err != nil {
		return err
	}
	if err := servers.mcp(ctx, "remove"); err != nil {
		return err
	}
	done.add("Removed the h2c MCP server from Claude Code.")
	return nil
}

// A registry is Claude Code's list of servers, which only Claude Code writes. It holds that program's path.
type registry string

func findRegistry(executable string) (registry, error) {
	path, err := claude.Find(cmp.Or(executable, "claude"))
	return registry(path), err
}

// repoint changes a server's command and keeps the rest, such as the user's env.
func (r registry) repoint(ctx context.Context, old server, executable string) error {
	repaired := maps.Clone(old)
	repaired["command"] = executable
	if err := r.mcp(ctx, "remove"); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // stopping halfway would lose the entry
	if err := r.add(ctx, repaired); err != nil {
		return errors.Join(err, r.add(ctx, old))
	}
	return nil
}

func (r registry) add(ctx context.Context, s server) error {
	entry, _ := json.Marshal(s) // it holds only what JSON can
	return r.mcp(ctx, "add-json", string(entry))
}

// mcp runs `claude mcp` on the user's server named h2c.
func (r registry) mcp(ctx context.Context, verb string, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, claudePatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(r), append([]string{"mcp", verb, "--scope", "user", name}, args...)...)
	cmd.WaitDelay = time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("`claude mcp %s` failed (%w): %s", verb, cmp.Or(ctx.Err(), err), bytes.TrimSpace(output))
	}
	return nil
}
