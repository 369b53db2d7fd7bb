// Generated is the server that gen makes of tools.yaml, with an h2c_status_bar that does as little as the peers'.
package main

import (
	"context"
	"log"

	"github.com/h2c/h2c/bench/peers/shapes"
	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
)

// handlers has only the method that the benchmark calls.
type handlers struct{ generated.Handlers }

func main() {
	if err := generated.NewServer(handlers{}, toolserver.Options{}).ServeStdio(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func (handlers) H2CStatusBar(_ context.Context, args generated.H2CStatusBarArgs) (generated.H2CStatusBarResult, toolserver.Content, error) {
	return generated.H2CStatusBarResult{Enabled: args.Action == "on", Settings: shapes.Settings}, nil, nil
}
