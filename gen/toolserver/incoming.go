package toolserver

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// incoming is the half of an mcp.Connection that hands the SDK what a transport has read.
type incoming struct {
	messages chan jsonrpc.Message
	closed   chan struct{}
	close    sync.Once
	why      error // set before closed is closed
}

func newIncoming() *incoming {
	return &incoming{messages: make(chan jsonrpc.Message), closed: make(chan struct{})}
}

func (in *incoming) SessionID() string { return "" }

func (in *incoming) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-in.messages:
		return message, nil
	case <-in.closed:
		return nil, in.why
	}
}

// deliver reports whether the SDK took a message before the connection closed.
func (in *incoming) deliver(message jsonrpc.Message) bool {
	select {
	case in.messages <- message:
		return true
	case <-in.closed:
		return false
	}
}

func (in *incoming) closeWith(why error) {
	in.close.Do(func() {
		in.why = why
		close(in.closed)
	})
}
