// h2c-hub gives the inboxes of many projects and machines one address. It is a
// binary of its own so that h2c links no NATS server.
package main

import (
	"os"

	"github.com/h2c/h2c/internal/cli"
	"github.com/h2c/h2c/internal/hub"
)

func main() { os.Exit(cli.HubMain(hub.Open)) }
