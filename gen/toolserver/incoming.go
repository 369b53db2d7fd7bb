package toolserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// incoming is the half of an mcp.Connection that hands the SDK what a transport has read.
type incoming struct {
	messages  chan jsonrpc.Message
	alive     context.Context // until closeWith is called, whose first cause counts
	closeWith context.CancelCauseFunc
}

func newIncoming() *incoming {
	alive, closeWith := context.WithCancelCause(context.Background())
	return &incoming{make(chan jsonrpc.Message), alive, closeWith}
}

func (in *incoming) SessionID() string { return "" }

func (in *incoming) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-in.messages:
		return message, nil
	case <-in.alive.Done():
		return nil, context.Cause(in.alive)
	}
}

// deliver reports whether the SDK took a message before the connection closed.
func (in *incoming) deliver(message jsonrpc.Message) bool {
	select {
	case in.messages <- message:
		return true
	case <-in.alive.Done():
		return false
	}
}
