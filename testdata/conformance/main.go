// The conformance fixture serves MCP on a free loopback port, and prints its URL.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/testdata/conformance/generated"
	"github.com/h2c/h2c/testdata/conformance/handlers"
)

//go:generate go tool gen -docs .

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	log.Fatal(http.Serve(listener, generated.NewServer(&handlers.Handlers{}, toolserver.Options{}).StreamableHandler()))
}
