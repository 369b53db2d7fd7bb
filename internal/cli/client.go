package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"golang.org/x/oauth2"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/cli/terminal"
	"github.com/h2c/h2c/internal/server/access"
	"github.com/h2c/h2c/internal/server/certificate"
	"github.com/h2c/h2c/internal/server/control"
)

// A remote is the inbox that a client command talks to: this project's, or the one at --url.
type remote struct {
	*app
	*api.Client
	url, pin string
	address  string // where Client points

	older bool // the project's inbox was started by an older h2c

	answered bool      // it is the right address, so silence is worth waiting out
	lost     time.Time // since when it has been silent
}

// mayDial makes cmd one that may talk to an inbox, with the flags that say which. run has to dial it first.
func (a *app) mayDial(cmd *cobra.Command, run func(ctx context.Context, r *remote, args []string) error) *cobra.Command {
	r := &remote{app: a}
	cmd.Flags().StringVar(&r.url, "url", "", "talk to this inbox or hub, with the key in H2C_KEY (also H2C_URL)")
	cmd.Flags().StringVar(&r.pin, "pin", "", "trust only the certificate with this fingerprint (also H2C_PIN)")
	if strings.Contains(cmd.Use, " ID") || strings.Contains(cmd.Use, " [ID") {
		cmd.ValidArgsFunction = r.completeTask
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd.Context(), r, args)
		if untrusted(err) {
			err = fmt.Errorf("%w\nFor h2c's own certificate, give --pin the fingerprint that `h2c status` shows on that machine", err)
		}
		if r.older && (errors.Is(err, api.ErrInvalidRequest) || errors.Is(err, api.ErrNotFound)) {
			err = fmt.Errorf("%w\nThe inbox runs an older h2c, which may not know this. `h2c disable` and `h2c enable` restart it", err)
		}
		return err
	}
	return cmd
}

// client makes cmd a command that talks to an inbox.
func (a *app) client(cmd *cobra.Command, run func(ctx context.Context, r *remote, args []string) error) *cobra.Command {
	return a.mayDial(cmd, func(ctx context.Context, r *remote, args []string) error {
		if err := r.dial(ctx); err != nil {
			return err
		}
		return run(ctx, r, args)
	})
}

// suggest quotes a command line that reaches the same inbox.
func (r *remote) suggest(command string, args ...string) string {
	program := "h2c"
	if r.hub {
		program = "h2c-hub"
	}
	for _, flag := range [][]string{{"-C", r.dir}, {"--url", r.url}, {"--pin", r.pin}} {
		if flag[1] != "" {
			args = append(args, flag...)
		}
	}
	return "`" + strings.TrimSpace(program+" "+command+" "+shellquote.Join(args...)) + "`"
}

// typedAddress is empty if the project's own inbox is meant.
func (r *remote) typedAddress() string { return cmp.Or(r.url, os.Getenv("H2C_URL")) }

func (r *remote) dial(ctx context.Context) (err error) {
	address, pin := r.typedAddress(), cmp.Or(r.pin, os.Getenv("H2C_PIN"))
	key := strings.TrimSpace(os.Getenv("H2C_KEY"))
	transport := http.DefaultTransport.(*http.Transport).Clone()

	// The owner's key goes to this project's inbox only, never to an address that was typed.
	if address == "" {
		transport.Proxy = nil
		address, pin, key, err = r.local(ctx, key)
		if err != nil {
			return err
		}
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return fmt.Errorf("%q is not an address such as https://192.168.1.5:9455", address)
	}
	if pin != "" {
		if parsed.Scheme != "https" {
			return fmt.Errorf("a pin needs an https address, and %s is not one", address)
		}
		transport.TLSClientConfig = certificate.Pin(pin)
	}

	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if key != "" {
		client.Transport = &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: key}), Base: transport}
	}
	r.address = strings.TrimSuffix(address, "/")
	r.Client = api.NewClient(r.address, client)
	return nil
}

func (r *remote) local(ctx context.Context, key string) (address, pin, _ string, err error) {
	p, err := r.owned()
	if err != nil {
		return "", "", "", err
	}
	report, err := askRunning(ctx, p, control.OpStatus, control.None{})
	r.older = report.Protocol < control.Protocol
	if err == nil && key == "" {
		key, err = access.NewKeys(p.Home).OwnerSecret()
	}
	return report.Status.URL, report.Status.Fingerprint, key, err
}

func untrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}

func (r *remote) completeTask(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if (len(args) == 0 || strings.Contains(cmd.Use, "ID...")) && r.dial(cmd.Context()) == nil {
		page, _ := r.TaskList(cmd.Context(), api.TaskListArgs{Limit: 50})
		for _, task := range page.Tasks {
			ids = append(ids, cobra.CompletionWithDesc(terminal.Line(task.ID), terminal.Line(task.Title)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
