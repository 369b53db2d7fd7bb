package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/h2c/h2c/gen/internal/diff"
	"github.com/h2c/h2c/gen/internal/listing"
)

const serverUsage = `  --header 'NAME: VALUE'   sent to a server's URL, for its login; may be repeated
  --timeout DURATION       how long a server may take (default 30s)
`

const defaultTimeout = 30 * time.Second

func newFlags() *flag.FlagSet {
	flags := flag.NewFlagSet("gen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseOperands parses flags wherever they stand, and returns the other arguments.
func parseOperands(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		operands = append(operands, flags.Arg(0))
	}
	return operands, err
}

// parseWithServer is parseOperands for a command that can ask a live server:
// a command after --, or a URL as the last operand. Without either, server is nil.
func parseWithServer(flags *flag.FlagSet, args []string) (operands []string, server *listing.Server, err error) {
	server = &listing.Server{Header: http.Header{}}
	var headers []string
	listFlag(flags, &headers, "header", "H")
	flags.DurationVar(&server.Timeout, "timeout", defaultTimeout, "")
	if i := slices.Index(args, "--"); i >= 0 {
		args, server.Command = args[:i], args[i+1:]
	}
	if operands, err = parseOperands(flags, args); err != nil {
		return nil, nil, err
	}
	if last := len(operands) - 1; last >= 0 && server.Command == nil && isURL(operands[last]) {
		operands, server.URL = operands[:last], operands[last]
	}
	for _, header := range headers {
		name, value, found := strings.Cut(header, ":")
		if !found || name == "" || strings.ContainsAny(name, " =") {
			return nil, nil, errors.New("--header must be like 'Authorization: Bearer TOKEN'") // the value may be a secret
		}
		server.Header.Add(name, strings.TrimSpace(value))
	}
	switch {
	case server.Command != nil && len(server.Command) == 0:
		err = errors.New("give the server's command after --")
	case server.URL == "" && headers != nil:
		err = errors.New("--header is for a server's URL")
	case server.Timeout <= 0:
		err = errors.New("--timeout must be more than 0")
	case server.URL == "" && server.Command == nil:
		server = nil
	}
	return operands, server, err
}

func isURL(operand string) bool {
	return strings.HasPrefix(operand, "http://") || strings.HasPrefix(operand, "https://")
}

// stringFlag is like flags.StringVar, but refuses a second value, where that would drop the first.
func stringFlag(flags *flag.FlagSet, target *string, name, fallback string) {
	given := false
	*target = fallback
	flags.Func(name, "", func(value string) error {
		switch {
		case given && name == "spec":
			return errors.New("it is given twice; to join specs, list one under the other's include")
		case given:
			return errors.New("it is given twice")
		}
		*target, given = value, true
		return nil
	})
}

// listFlag collects every value of a flag.
func listFlag(flags *flag.FlagSet, target *[]string, names ...string) {
	for _, name := range names {
		flags.Func(name, "", func(value string) error {
			*target = append(*target, value)
			return nil
		})
	}
}

// explain answers a request for help, or wrong arguments, with a command's usage.
func explain(command, usage string, err error, stdout, stderr io.Writer) int {
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return succeeded
	}
	say(stderr, fmt.Sprintf("%s: %v\n\n%s", command, err, strings.TrimSpace(usage)))
	return misused
}

// say prints lines that may hold a server's or a document's text, which a terminal must not obey.
func say(w io.Writer, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(w, diff.Printable(line))
	}
}

// fetch lists a live server, and ends it even on an interrupt.
func fetch(server *listing.Server) (listing.Listing, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return listing.Fetch(ctx, *server)
}
