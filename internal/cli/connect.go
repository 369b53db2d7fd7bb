package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/h2c/h2c/internal/claude"
	"github.com/h2c/h2c/internal/config"
	"github.com/h2c/h2c/internal/project"
	"github.com/h2c/h2c/internal/server/certificate"
	"github.com/h2c/h2c/internal/server/control"
)

// A connection is how to reach an inbox. It holds no key: callers take theirs from H2C_KEY.
type connection struct {
	URL         string `json:"url"`
	MCP         string `json:"mcp"`
	Certificate string `json:"certificate,omitempty"` // a file for the caller to trust
	Text        string `json:"configuration"`

	alias string // tells it from a caller's other inboxes
}

func (a *app) connect() *cobra.Command {
	recipes := map[string]func(connection) string{"hermes": forHermes, "claude": forClaude, "curl": forCurl}
	cmd := &cobra.Command{
		Use:       "connect hermes|claude|curl",
		Short:     "Print how to connect a caller to this inbox",
		ValidArgs: []string{"hermes", "claude", "curl"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
	}
	return a.asOwner(cmd, func(ctx context.Context, p project.Project, args []string) error {
		settings, err := config.Load(p.Home, p.Dir, nil)
		if err != nil {
			return err
		}
		report, err := askRunning(ctx, p, control.OpStatus, control.None{})
		if err != nil {
			return err
		}

		c := connection{URL: report.Status.URL, MCP: report.Status.URL + "/mcp", alias: aliasOf(p)}
		var notes string
		if report.Status.Fingerprint != "" && settings.TLSCert == "" {
			c.Certificate = p.Home.Path(certificate.PublicFile)
			notes = "# On another machine, copy " + certificate.PublicFile + " there and change its path below.\n"
		}
		c.Text = notes + recipes[args[0]](c)
		return a.print(c, c.Text)
	})
}

// aliasOf is short, since it is part of each tool's name, and differs for projects of the same name.
func aliasOf(p project.Project) string {
	words := strings.FieldsFunc(strings.ToLower(p.Name()), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	id := p.ID()
	return strings.TrimPrefix(fmt.Sprintf("%.20s-%s", strings.Join(words, "-"), id[len(id)-4:]), "-")
}

const keyAdvice = "`h2c key add NAME` makes a key that submits while you approve; add --scopes read,submit,approve to let it approve."

func forHermes(c connection) string {
	text := fmt.Sprintf(`# In ~/.hermes/config.yaml, with H2C_KEY=... in ~/.hermes/.env.
# %s
mcp_servers:
  h2c:
    url: %q
    headers:
      Authorization: "Bearer ${H2C_KEY}"`, keyAdvice, c.MCP)
	if c.Certificate != "" {
		text += fmt.Sprintf("\n    ssl_verify: %q", c.Certificate)
	}
	return text
}

const ownKey = `H2C_KEY=${H2C_KEY:-$(cat ~/.h2c/key)}`

func forClaude(c connection) string {
	lines := []string{"# Where the calling Claude Code works.", "# " + keyAdvice, ownKey}
	if c.Certificate != "" {
		lines = append(lines, "export NODE_EXTRA_CA_CERTS="+shellquote.Join(c.Certificate)+" # claude needs this each time")
	}
	lines = append(lines, fmt.Sprintf(`H2C_NAME=%[1]s # unless another inbox has that name:
if claude mcp get %[1]s 2>/dev/null | grep URL: | grep -vqF %[2]s; then H2C_NAME=%[1]s-%[3]s; fi
claude mcp add --transport http "$H2C_NAME" %[4]s --header "Authorization: Bearer $H2C_KEY"`,
		claude.InboxServer, shellquote.Join(c.MCP), c.alias, shellquote.Join(c.MCP+"?"+claude.InboxServer))) // by that ending, tasks are denied it
	return strings.Join(lines, "\n")
}

func forCurl(c connection) string {
	curl := `curl -sS -H "Authorization: Bearer $H2C_KEY"`
	if c.Certificate != "" {
		curl += " --cacert " + shellquote.Join(c.Certificate)
	}
	return fmt.Sprintf(`%[1]s
TASK=$(%[2]s %[3]s -d '{"prompt": "What does this project do?"}' | sed 's/.*"task_id":"\([^"]*\)".*/\1/')
%[2]s %[4]s"$TASK"`, ownKey, curl, shellquote.Join(c.URL+"/v1/task/create"), shellquote.Join(c.URL+"/v1/task/output?wait=300&task_id="))
}
