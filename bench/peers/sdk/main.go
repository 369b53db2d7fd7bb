// Sdk serves h2c_status_bar through the official SDK's generic AddTool.
package main

import (
	"context"
	"errors"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/bench/peers/shapes"
)

type args struct {
	Action string `json:"action" jsonschema:"Whether to show it."`
}

func main() {
	s := mcp.NewServer(&mcp.Implementation{Name: "h2c", Version: "1.0.0"}, nil)
	mcp.AddTool(s, &mcp.Tool{Name: "h2c_status_bar", Description: "Show or hide h2c in the Claude Code status bar."}, statusBar)
	if err := s.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func statusBar(_ context.Context, _ *mcp.CallToolRequest, in args) (*mcp.CallToolResult, shapes.Bar, error) {
	if in.Action != "on" && in.Action != "off" {
		return nil, shapes.Bar{}, errors.New("action must be on or off")
	}
	return nil, shapes.Bar{Enabled: in.Action == "on", Settings: shapes.Settings}, nil
}
